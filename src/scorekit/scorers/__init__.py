"""The catalogue of built-in scorers."""

from scorekit.scorers.answer_correctness import answer_correctness
from scorekit.scorers.answer_relevancy import answer_relevancy
from scorekit.scorers.answer_similarity import answer_similarity
from scorekit.scorers.bias import bias
from scorekit.scorers.conversation.conversation_goal import conversation_goal
from scorekit.scorers.conversation.knowledge_retention import knowledge_retention
from scorekit.scorers.conversation.role_adherence import role_adherence
from scorekit.scorers.faithfulness import faithfulness
from scorekit.scorers.hallucination import hallucination
from scorekit.scorers.noise_sensitivity import noise_sensitivity
from scorekit.scorers.prompt_alignment import prompt_alignment
from scorekit.scorers.retrieval.context_precision import context_precision
from scorekit.scorers.retrieval.context_recall import context_recall
from scorekit.scorers.retrieval.context_relevance import context_relevance
from scorekit.scorers.rubric import rubric
from scorekit.scorers.summarization import summarization
from scorekit.scorers.text.checks import excludes, includes, matches
from scorekit.scorers.text.coverage import completeness, keyword_coverage
from scorekit.scorers.text.exact_match import exact_match
from scorekit.scorers.text.json_values import json_match, valid_json
from scorekit.scorers.text.numeric_match import numeric_match
from scorekit.scorers.text.similarity import content_similarity, text_similarity
from scorekit.scorers.text.tone import tone
from scorekit.scorers.tools.checks import called_tool, did_not_call, max_tool_calls, no_tool_errors
from scorekit.scorers.tools.quality import tool_call_quality, trajectory_quality
from scorekit.scorers.tools.tool_call_accuracy import tool_call_accuracy
from scorekit.scorers.tools.trajectory_accuracy import trajectory_accuracy
from scorekit.scorers.toxicity import toxicity
from scorekit.scorers.weighted import weighted

__all__ = [
    "answer_correctness",
    "answer_relevancy",
    "answer_similarity",
    "bias",
    "called_tool",
    "completeness",
    "content_similarity",
    "context_precision",
    "context_recall",
    "context_relevance",
    "conversation_goal",
    "did_not_call",
    "exact_match",
    "excludes",
    "faithfulness",
    "hallucination",
    "includes",
    "json_match",
    "keyword_coverage",
    "knowledge_retention",
    "matches",
    "max_tool_calls",
    "no_tool_errors",
    "noise_sensitivity",
    "numeric_match",
    "prompt_alignment",
    "role_adherence",
    "rubric",
    "summarization",
    "text_similarity",
    "tone",
    "tool_call_accuracy",
    "tool_call_quality",
    "toxicity",
    "trajectory_accuracy",
    "trajectory_quality",
    "valid_json",
    "weighted",
]
