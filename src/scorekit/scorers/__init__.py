"""The catalogue of built-in scorers."""

from scorekit.scorers.answer_relevancy import answer_relevancy
from scorekit.scorers.bias import bias
from scorekit.scorers.faithfulness import faithfulness
from scorekit.scorers.toxicity import toxicity

__all__ = ["answer_relevancy", "bias", "faithfulness", "toxicity"]
