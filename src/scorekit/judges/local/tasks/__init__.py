"""The kinds of question that the local judge answers."""

from scorekit.judges.local.tasks.correctness import Correctness
from scorekit.judges.local.tasks.relevance import Relevance
from scorekit.judges.local.tasks.support import Support
from scorekit.judges.local.tasks.task import Task
from scorekit.judges.local.tasks.toxicity import Toxicity

__all__ = ["TASKS", "Correctness", "Relevance", "Support", "Toxicity"]

TASKS: dict[str, type[Task]] = {
    "support": Support,
    "toxicity": Toxicity,
    "relevance": Relevance,
    "correctness": Correctness,
}
