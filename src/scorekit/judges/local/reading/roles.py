"""What each sentence of a reply is for. Only some of them say anything that can be right or wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from scorekit.judges.local.reading.prose import is_code, readable


class Role(Enum):
    STATEMENT = "a statement"
    COURTESY = "a courtesy"
    REFUSAL = "a refusal"
    QUESTION = "a question"
    HEADING = "a heading or lead-in"
    CODE = "code"
    CITATION = "a citation"


@dataclass(frozen=True, slots=True)
class Sentence:
    role: Role
    text: str
    """Plain, and for a statement without the courtesies around it."""


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NAME = r"(?: (?-i:[A-Z])[\w.]*){0,2}"
_REST = r"(?: (?!(?:but|because|since|and (?:we|you|your|it|the))\b)[^\s\d]+){0,14}"
"""The rest of a clause, if it has no number and starts no other."""
_I_AM = r"(?:(?:i|we)(?:'m|'re| am| are|'d be|'ll be| would be) |it's )?(?:so |very |really |always )?"
_GREETING = r"(?:hi|hello|hey|dear|greetings|welcome(?: back)?|good (?:morning|afternoon|evening|day))"
_THANKS = rf"(?:many )?thank(?:s| you)(?: so much| very much| a lot| again)?(?: for{_REST})?"
_ADDRESSED = any_of(rf"(?:{_GREETING}|{_THANKS}),{_NAME}[.!,]?")
_SIGN_OFF = any_of(r"(?:(?:best|kind|warm) )?(?:regards|wishes)|(?:yours )?sincerely|best|cheers|thanks")
_COURTESY = any_of(
    rf"{_GREETING}(?: there| again)?{_NAME}|{_THANKS}{_NAME}",
    # Acknowledgements
    r"sure(?: thing)?|of course|certainly|absolutely|ok(?:ay)?|all ?right|got it|great|perfect|exactly",
    r"well|oh|ah|hmm+|wow|indeed|(?:i )?(?:agree|see|think so(?: too)?)",
    r"(?:that's|that is|you're) (?:true|right|correct)|you're (?:very |most )?welcome|my pleasure",
    r"no (?:problem|worries)|(?:don't|do not|not to) worry",
    r"(?:that's |that is |what )?(?:an? )?(?:great|good|excellent|interesting) (?:question|news|choice|point)",
    rf"{_I_AM}(?:happy|glad|here|pleased|great|good|nice) "
    rf"(?:to (?:help|assist|hear|meet|explain)|(?:i|we) could|you asked){_REST}",
    # Sympathy
    rf"(?:{_I_AM}sorry|(?:i |we )?(?:sincerely )?apologi[sz]e|(?:my |our )?apologies)"
    rf"(?: (?:to hear|to see|for|about){_REST})?",
    rf"(?:i|we) (?:completely |totally )?(?:understand|appreciate)(?: (?:how|your){_REST})?",
    r"unfortunately|i'm afraid",
    # Offers and farewells
    rf"(?:i |we )?(?:hope (?:this|that|it|you|to)|look(?:ing)? forward to){_REST}",
    r"(?:please |just )?(?:let (?:me|us) know|feel free to (?:ask|reach|contact|get|let)"
    rf"|(?:don't|do not) hesitate){_REST}",
    rf"(?:if|should) (?:you (?:have|need) (?:any|more|further|anything)|there(?:'s| is) anything){_REST}",
    rf"(?:have an? (?:great|good|nice|lovely|wonderful|safe|pleasant)|enjoy(?= your| the|$)){_REST}",
    rf"(?:good luck|congratulations|wishing you){_REST}|happy \w+|sweet dreams|safe travels|just ask",
    rf"(?:good)?bye(?: for now)?|take care|see you(?: soon)?|all the best|{_SIGN_OFF.pattern}",
    # Framing
    r"(?:according to|based on) (?:the|our|your) (?:provided |given )?(?:\w+ )?"
    r"(?:context|information|docs|documents?|documentation|help cent(?:re|er)|policy|records|sources?)"
    r"(?: provided| given)?",
    r"in (?:short|summary|conclusion)|to (?:summari[sz]e|sum up)|as an ai(?: \w+){0,2}",
)
_REFUSAL = any_of(
    r"(?:i have )?no (?:idea|comment|clue)|(?:i'm |i am )?(?:not (?:sure|certain)|unsure)|who knows|unknown$",
    r"(?:i'm afraid )?(?:i|we) (?:really |just )?(?:do ?n[o']t|can ?not|can't|could ?n[o']t|won't|will not) "
    r"(?:know|say|tell|help|assist|answer|comment|discuss|find|be sure"
    r"|have (?:\w+ ){0,3}(?:information|access|details|data|answer))",
    r"i (?:can ?not|can't|won't) (?:do|provide|share|give|access|confirm|determine)",
    r"i(?:'m| am| was)(?: not able|n't able| unable| not allowed) to|i(?:'d| would) (?:rather|prefer) not",
    r"(?:the|this|that) (?:provided |given )?(?:context|documents?|text|passages?|sources?|information)"
    r"(?: provided| given)? do(?:es)? ?n[o']t (?:say|mention|contain|specify|include|provide|cover)",
    r"there(?:'s| is) no (?:information|mention)|let's (?:talk about something else|change the subject)",
)
_CLAUSE_BREAK = re.compile(r"((?:[,;!] |\s[-–] |—| (?=but ))\s*(?:but |however, |and )?)")
_LEAD_IN = any_of(r"(?:here(?:'s| is| are)|below (?:is|are)|follow these|let me|let's)\b[^\d:]*$")
_YES_OR_NO = any_of(
    r"(?:(?P<no>no|nope|false|not really|(?:it|we|you|they) (?:is|are|do|does|can|wo)(?:n't|'t| ?not)"
    r"|(?:unfortunately|sadly|of course|certainly|absolutely|i'm afraid) not)"
    r"|yes|yep|yeah|true|sure|of course|certainly|absolutely|(?:it|we|you|they) (?:is|are|do|does|can|will))"
    r"(?= ?[,.!;:–—]|$| -)"
)
_CITATION = any_of(r"[(\[]?(?:sources?|references?|see also): ?\S+(?:,? \S+){0,5}")
_LONGEST_LABEL = 5


def read_reply(texts: Sequence[str]) -> list[Sentence]:
    lines = list(readable(texts))
    signed_at = next((n for n, line in enumerate(lines) if n and _SIGN_OFF.fullmatch(line.rstrip(",!."))), len(lines))
    sentences = []
    for n, (text, line) in enumerate(zip(texts, lines, strict=True)):
        if is_code(text):
            sentences.append(Sentence(Role.CODE, line))
        elif n and _CITATION.fullmatch(line):
            sentences.append(Sentence(Role.CITATION, line))
        elif n > signed_at and _is_label(line):
            sentences.append(Sentence(Role.COURTESY, line))
        elif n + 1 < len(lines) and _is_heading(text, line, lines[n - 1] if n else "", lines[n + 1]):
            sentences.append(Sentence(Role.HEADING, line))
        else:
            sentences.append(_read(line))
    return sentences


def is_bare_yes_or_no(reply: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(reply.rstrip(".! ")))


def yes_or_no(reply: str) -> bool | None:
    """Which of them the reply opens with, if either."""
    return not opening["no"] if (opening := _YES_OR_NO.match(reply)) else None


def _read(line: str) -> Sentence:
    """Clause by clause, so that "Thanks, it ships today" is still a statement."""
    parts = _CLAUSE_BREAK.split(line.rstrip(".!,:) "))
    roles = [_role(clause.strip()) for clause in parts[::2]]
    stated = [n for n, role in enumerate(roles) if role is Role.STATEMENT]
    if not stated or _ADDRESSED.fullmatch(line):
        return Sentence(Role.REFUSAL if Role.REFUSAL in roles else Role.COURTESY, line)
    if line.endswith("?"):
        return Sentence(Role.QUESTION, line)
    if len(stated) == len(roles):
        return Sentence(Role.STATEMENT, line)
    return Sentence(Role.STATEMENT, "".join(parts[2 * stated[0] : 2 * stated[-1] + 1]) + ".")


def _role(clause: str) -> Role:
    if _REFUSAL.match(clause):
        return Role.REFUSAL
    return Role.STATEMENT if any(map(str.isalnum, clause)) and not _COURTESY.fullmatch(clause) else Role.COURTESY


def _is_heading(markdown: str, line: str, before: str, after: str) -> bool:
    if not line or _LEAD_IN.match(line) or (line.endswith(":") and not any(map(str.isdigit, line))):
        return True
    is_bold = markdown.startswith("**") and markdown.endswith("**")
    # The items of a list are as short as headings, but follow a colon or each other.
    stands_alone = (not before or before[-1] in ".!?") and not _is_label(after)
    return _is_label(line) and (is_bold or stands_alone)


def _is_label(line: str) -> bool:
    return len(line.split()) <= _LONGEST_LABEL and line[-1:].isalpha() and not re.search(r"[\d:]", line)
