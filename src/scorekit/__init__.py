"""Scorers for LLM agents: live scoring, golden answers and honest comparisons."""

from typing import TYPE_CHECKING

from scorekit.core.lazy import lazy_exports

if TYPE_CHECKING:
    from scorekit.checks.baselines import save_baseline
    from scorekit.checks.compare import compare
    from scorekit.checks.gates import check
    from scorekit.core.errors import ScorekitError, Skip, UsageError
    from scorekit.core.items import Item
    from scorekit.core.messages import ToolCall
    from scorekit.core.recording import annotate
    from scorekit.core.run import Run
    from scorekit.core.score import Evidence, Score
    from scorekit.core.usage import Usage
    from scorekit.integrations.metrics import from_metric
    from scorekit.judges.cascade import Cascade
    from scorekit.judges.llm import LLMJudge
    from scorekit.judges.local import LocalJudge
    from scorekit.kit import Scorekit
    from scorekit.pipeline.definition import Prompt
    from scorekit.pipeline.scorer import Scorer, create_scorer, scorer
    from scorekit.pipeline.step import Grade, Step
    from scorekit.pipeline.verdicts import verdict_scorer
    from scorekit.store.labels import Label
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "core.errors": ["ScorekitError", "Skip", "UsageError"],
            "core.items": ["Item"],
            "core.messages": ["ToolCall"],
            "core.recording": ["annotate"],
            "core.run": ["Run"],
            "core.score": ["Evidence", "Score"],
            "core.usage": ["Usage"],
            "checks.baselines": ["save_baseline"],
            "checks.compare": ["compare"],
            "checks.gates": ["check"],
            "integrations.metrics": ["from_metric"],
            "judges.cascade": ["Cascade"],
            "judges.llm": ["LLMJudge"],
            "judges.local": ["LocalJudge"],
            "kit": ["Scorekit"],
            "pipeline.definition": ["Prompt"],
            "pipeline.scorer": ["Scorer", "create_scorer", "scorer"],
            "pipeline.step": ["Grade", "Step"],
            "pipeline.verdicts": ["verdict_scorer"],
            "store.labels": ["Label"],
        },
    )

__all__ = [
    "Cascade",
    "Evidence",
    "Grade",
    "Item",
    "LLMJudge",
    "Label",
    "LocalJudge",
    "Prompt",
    "Run",
    "Score",
    "Scorekit",
    "ScorekitError",
    "Scorer",
    "Skip",
    "Step",
    "ToolCall",
    "Usage",
    "UsageError",
    "annotate",
    "check",
    "compare",
    "create_scorer",
    "from_metric",
    "save_baseline",
    "scorer",
    "verdict_scorer",
]
