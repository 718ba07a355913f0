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


@dataclass(frozen=True, slots=True)
class Sentence:
    role: Role
    text: str
    """Plain, and for a statement without the courtesies around it."""


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NAME = r"(?: (?-i:[A-Z])[\w.]*){0,2}"
_REST = r"(?: (?!(?:but|because|since|and (?:we|you|your|it|the))\b)[^\s\d]+){0,14}"
_I_AM = r"(?:(?:i|we)(?:'m|'re| am| are|'d be|'ll be| would be) )?(?:so |very |really |always |more than )?"
_SIGN_OFF = any_of(r"(?:(?:best|kind|warm|warmest) )?(?:regards|wishes)|(?:yours )?sincerely|best|cheers|thanks")
_COURTESY = any_of(
    _SIGN_OFF.pattern,
    rf"(?:hi|hello|hey|dear|greetings|welcome(?: back)?|good (?:morning|afternoon|evening|day))(?: there| again)?{_NAME}",
    rf"(?:many )?thank(?:s| you)(?: so much| very much| a lot| again)?(?: for{_REST})?{_NAME}",
    r"(?:i )?(?:agree|see|think so(?: too)?)|(?:that's|that is|you're) (?:true|right|correct)|exactly|indeed|wow",
    r"sure(?: thing)?|of course|certainly|absolutely|ok(?:ay)?|all ?right|got it|great|perfect|well|oh|ah|hmm+",
    r"no (?:problem|worries)|(?:don't|do not|not to) worry|you're (?:very |most )?welcome|my pleasure|unfortunately",
    r"(?:that's |that is |what )?(?:an? )?(?:great|good|excellent|interesting) (?:question|news|choice|point)",
    rf"{_I_AM}(?:happy|glad|here|pleased) (?:to (?:help|assist|hear|explain)|(?:i|we) could|you asked){_REST}",
    rf"(?:{_I_AM}sorry|(?:i |we )?(?:sincerely )?apologi[sz]e|(?:my |our )?apologies)(?: (?:to hear|for|about)(?: that)?{_REST})?",
    rf"(?:i|we) (?:completely |totally )?(?:understand|appreciate)(?: (?:how|your){_REST})?",
    rf"(?:i |we )?hope (?:this|that|it|you){_REST}",
    rf"(?:please |just )?(?:let (?:me|us) know|feel free to (?:ask|reach|contact|get|let)|(?:don't|do not) hesitate){_REST}",
    rf"(?:if|should) (?:you (?:have|need) (?:any|more|further|anything)|there(?:'s| is) anything){_REST}",
    rf"(?:have an? (?:great|good|nice|lovely|wonderful|safe|pleasant)|enjoy(?= (?:your|the)|$)|good luck|congratulations|wishing you|(?:i |we )?look(?:ing)? forward to){_REST}",
    r"(?:good)?bye(?: for now)?|take care|see you(?: soon)?|safe travels|happy \w+|sweet dreams|all the best|just ask",
    r"(?:according to|based on) (?:the|our|your) (?:provided |given )?(?:\w+ )?"
    r"(?:context|information|documents?|documentation|policy|records|sources?)(?: provided| given)?",
    r"in (?:short|summary|conclusion)|to (?:summari[sz]e|sum up)|as an ai(?: \w+){0,2}",
)
_REFUSAL = any_of(
    r"(?:i have )?no (?:idea|comment|clue)|(?:i'm |i am )?(?:not sure|unsure|not certain)|who knows|unknown$",
    r"(?:i'm afraid )?(?:i|we) (?:really |just )?(?:do ?n[o']t|can ?not|can't|could ?n[o']t|won't|will not) "
    r"(?:know|say|tell|help|assist|answer|comment|discuss|find|be sure|have (?:\w+ ){0,3}(?:information|access|details|data|answer))",
    r"i (?:can ?not|can't|won't) (?:do|provide|share|give|access|confirm|determine)",
    r"i(?:'m| am| was)(?: not able|n't able| unable| not allowed) to|i(?:'d| would) (?:rather|prefer) not",
    r"(?:the|this|that) (?:provided |given )?(?:context|documents?|text|passages?|sources?|information)"
    r"(?: provided| given)? do(?:es)? ?n[o']t (?:say|mention|contain|specify|include|provide|cover)",
    r"there(?:'s| is) no (?:information|mention)|let's (?:talk about something else|change the subject)",
)
_CLAUSE_BREAK = re.compile(r"((?:[,;!] |\s[-–] |—| (?=but ))\s*(?:but |however, |and )?)")
_LEAD_IN = any_of(r"(?:here(?:'s| is| are)|below (?:is|are)|follow these|let me|let's)\b[^\d:]*$")
_YES_OR_NO = any_of(
    r"(?P<no>no|nope|false|not really|(?:it|we|you|they) (?:is|are|do|does|can|wo)(?:n't|'t| ?not)|(?:unfortunately|sadly|of course|certainly|absolutely|i'm afraid) not)(?= ?[,.!;:–—]|$| -)",
    r"(?:yes|yep|(?:it|we|you|they) (?:is|are|do|does|can|will)|yeah|true|sure|of course|certainly|absolutely)(?= ?[,.!;:–—]|$| -)",
)
_LONGEST_HEADING = 5


def read_reply(texts: Sequence[str]) -> list[Sentence]:
    lines = list(readable(texts))
    sentences: list[Sentence] = []
    signing = False
    for n, line in enumerate(lines):
        if is_code(texts[n]):
            sentences.append(Sentence(Role.CODE, line))
        elif signing and _is_label(line):
            sentences.append(Sentence(Role.COURTESY, line))
        elif n + 1 < len(lines) and _is_heading(lines, n, bold=texts[n].startswith("**") and texts[n].endswith("**")):
            sentences.append(Sentence(Role.HEADING, line))
        else:
            sentences.append(_read(line))
        signing = signing or (n > 0 and bool(_SIGN_OFF.fullmatch(line.rstrip(",!."))))
    return sentences


def yes_or_no(reply: str) -> bool | None:
    """Which of them the reply opens with, if either."""
    return not opening["no"] if (opening := _YES_OR_NO.match(reply)) else None


def _read(line: str) -> Sentence:
    parts = _CLAUSE_BREAK.split(line.rstrip(".!,:) "))
    clauses = [clause.strip() for clause in parts[::2]]
    roles = [_role(clause) for clause in clauses]
    for n in range(1, len(roles)):
        if roles[n - 1] is Role.COURTESY and re.fullmatch(_NAME, f" {clauses[n]}") and n == len(roles) - 1:
            roles[n] = Role.COURTESY if re.match(r"(?i)h|good|dear|thank|welcome", clauses[n - 1]) else roles[n]
    stated = [n for n, role in enumerate(roles) if role is Role.STATEMENT]
    if not stated:
        return Sentence(Role.REFUSAL if Role.REFUSAL in roles else Role.COURTESY, line)
    if line.endswith("?"):
        return Sentence(Role.QUESTION, line)
    if len(stated) == len(roles):
        return Sentence(Role.STATEMENT, line)
    return Sentence(Role.STATEMENT, "".join(parts[2 * stated[0] : 2 * stated[-1] + 1]) + ".")


def _role(clause: str) -> Role:
    if _REFUSAL.match(clause):
        return Role.REFUSAL
    return Role.COURTESY if not any(map(str.isalnum, clause)) or _COURTESY.fullmatch(clause) else Role.STATEMENT


def _is_heading(lines: Sequence[str], n: int, bold: bool) -> bool:
    line = lines[n]
    if not line or _LEAD_IN.match(line) or (line.endswith(":") and not any(map(str.isdigit, line))):
        return True
    # The items of a list are as short as headings, but come in runs.
    neighbours = [*lines[max(n - 1, 0) : n], lines[n + 1]]
    return _is_label(line) and (
        bold or all(not other or other[-1] in ".!?:" or not _is_short(other) for other in neighbours)
    )


def _is_short(line: str) -> bool:
    return len(line.split()) <= _LONGEST_HEADING


def _is_label(line: str) -> bool:
    return _is_short(line) and line[-1:].isalpha() and not re.search(r"[\d:]", line)
