"""What kind of reply the user's message calls for."""

import re

from scorekit.core.items import sentences
from scorekit.judges.local.reading.roles import Role, any_of, read_reply
from scorekit.judges.local.reading.words import numbers, terms, words

_START = r"(?:^|[.!?,:;] )(?:(?:and|but|so|please|now) )?"
_POLITELY = r"(?:(?:can|could|would|will) you (?:please )?|i(?:'d like| need| want) you to |help me (?:to )?)"
_CREATIVE = any_of(
    rf"{_START}{_POLITELY}?(?:write|compose|draft|rewrite|rephrase|paraphrase|translate|proofread|invent|imagine"
    r"|pretend|role-?play|brainstorm|make up|come up with)\b",
    rf"{_START}(?:{_POLITELY}?(?:tell|give|sing|create|generate|make|continue|suggest)|i(?:'d like| need| want)|an?)"
    r"(?! me (?:about|who|what|when|why))(?: [\w-]+){0,4}? "
    r"(?:poem|haiku|limerick|sonnet|story|tale|joke|riddle|song|rap|slogan|tagline|pun)s?\b",
)
_POLAR = any_of(
    rf"{_START}(?!{_POLITELY}(?:tell|explain|show|give|help|list|describe)|do you know)"
    r"(?:is|are|was|were|am|do|does|did|can|could|will|would|should|may|has|have|must)(?:n?'?t)? [^.?!]*[?.!]*$"
)
_WH = r"(?:what|which|who|whom|whose|when|where|why|how)\b"
_ASKS = any_of(rf"{_START}(?:\w+ )?{_WH}")
_ASKS_FIRST = any_of(_WH)
_ASKS_FOR_WORDS = any_of(r"\b(?:who|where|why)\b")
_FOLLOWS_ON = any_of(
    r"^(?:and|but|also|what about|how about)\b", r"\b(?:it|its|that|this|they|them|those|these|he|she|there|one)\b"
)
_CHAT = any_of(
    r"(?:\w+[,!]? )?(?:how(?:'s it going| are you(?: doing| today)?)|what's up|that(?:'s all| helps| helped| worked))"
)
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|we|our|you|your)\b")
_ABOUT_ASKING = frozenset(terms("ask asked question want know wonder wondering curious like understand see"))


def is_creative(message: str) -> bool:
    return bool(_CREATIVE.search(message))


def is_small_talk(message: str) -> bool:
    said = read_reply([item.text for item in sentences(message)])
    return all(sentence.role is Role.COURTESY or _CHAT.fullmatch(sentence.text.rstrip("?!.")) for sentence in said)


def is_personal(message: str) -> bool:
    """Whether it is about the user's own case, or the assistant's business."""
    return bool(_PERSONAL.search(message))


def wants_yes_or_no(message: str) -> bool:
    return bool(_POLAR.search(message)) and not offers_a_choice(message)


def offers_a_choice(message: str) -> bool:
    return " or " in message


def is_question(message: str) -> bool:
    """As against a request or a complaint."""
    return "?" in message or bool(_ASKS.search(message) or _POLAR.search(message))


def is_sum(message: str) -> bool:
    """Arithmetic, which the models cannot read."""
    asked = terms(message)
    return bool(numbers(asked)) and len(asked - numbers(asked)) <= 2 and not _ASKS_FOR_WORDS.search(message)


def follows_on(message: str) -> bool:
    """Whether it needs the earlier turns to be understood."""
    is_fragment = len(terms(message)) < 3 and not (is_question(message) and len(message.split()) > 3)
    return is_fragment or bool(_FOLLOWS_ON.search(message))


def is_echo(reply: str, message: str) -> bool:
    said, asked = terms(reply), terms(message)
    if not said & asked or said - asked - _ABOUT_ASKING:
        return False
    # "It opens on Sundays" adds no word to "Does it open on Sundays?", and still answers it.
    needs_news = _ASKS_FIRST.match(message) and not offers_a_choice(message) and said == asked
    return bool(needs_news or said - asked or reply.endswith("?") or _wording(reply) == _wording(message))


def _wording(text: str) -> list[str]:
    return [word for word in words(text) if word not in {"i", "my", "we", "our", "you", "your"}]
