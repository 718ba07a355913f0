"""A run as a conversation: its history, then its input and its answer."""

from scorekit.core.items import Item
from scorekit.core.messages import Message
from scorekit.core.run import Run


def replies(run: Run) -> list[Item]:
    """The assistant's turns. Only the last has offsets, since only it is the run's answer."""
    earlier = [Item(turn.content) for turn in run.history if turn.role == "assistant" and turn.content.strip()]
    return [*earlier, Item(run.output_text, 0, len(run.output_text))]


def transcript(run: Run) -> list[str]:
    turns = [*run.history, Message("user", run.input_text), Message("assistant", run.output_text)]
    return [f"{turn.role}: {turn.content}" for turn in turns if turn.content.strip()]
