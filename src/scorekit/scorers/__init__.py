"""The catalogue of built-in scorers."""

from scorekit.scorers.answer_correctness import answer_correctness
from scorekit.scorers.answer_relevancy import answer_relevancy
from scorekit.scorers.bias import bias
from scorekit.scorers.faithfulness import faithfulness
from scorekit.scorers.text.checks import excludes, includes, matches
from scorekit.scorers.text.coverage import completeness, keyword_coverage
from scorekit.scorers.text.exact_match import exact_match
from scorekit.scorers.toxicity import toxicity

__all__ = [
    "answer_correctness",
    "answer_relevancy",
    "bias",
    "completeness",
    "exact_match",
    "excludes",
    "faithfulness",
    "includes",
    "keyword_coverage",
    "matches",
    "toxicity",
]
