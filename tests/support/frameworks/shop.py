"""One shop assistant, which each framework's fake model plays."""

import asyncio
from dataclasses import dataclass

INSTRUCTIONS = "You sell kites."
SECRET = "sk-never-stored"


class OutageError(Exception):
    pass


@dataclass
class Move:
    chunks: list[str]
    item: str | None = None
    """What to look up with the `stock` tool."""

    @property
    def text(self):
        return "".join(self.chunks)


def move(question, has_looked_up):
    if question == "Fail":
        raise OutageError("The model is down.")
    if question == "Weather?":
        return Move(["Sun", "", "ny"])
    if not question.startswith("Stock of "):
        return Move(["Re: ", question])
    item = question.removeprefix("Stock of ")
    return Move([f"Four {item} left."]) if has_looked_up else Move(["Checking."], item)


async def stock(item: str) -> dict:
    """How many are left."""
    await asyncio.sleep(0.01)
    if item == "ghosts":
        raise OutageError("The stock room is locked.")
    return {item: 4}
