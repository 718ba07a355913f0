import math
import re
from collections.abc import Set

from scorekit.core.errors import Unchecked
from scorekit.core.items import sentences
from scorekit.core.values import shorten
from scorekit.judges.local.reading.passages import Context
from scorekit.judges.local.reading.prose import plain
from scorekit.judges.local.reading.roles import Role, is_bare_yes_or_no, read_reply, yes_or_no
from scorekit.judges.local.reading.words import numbers, share, terms
from scorekit.judges.local.tasks.task import ASK_AN_LLM, Task, Verdict, brief, require_english

_LONGEST_GOLDEN = 600
_LONGEST_ANSWER = 1200
"""Of a longer answer, the models read the parts that bear on the golden answer."""
_SHORT = 8
_PLAINLY = 3.5
"""Log-odds that leave little doubt."""


class Correctness(Task):
    """Compares the answer with the golden answer that it is most like."""

    def examine(self, n: int) -> Verdict:
        answer = self.texts[n]
        goldens = [plain(golden) for golden in self.given("golden_answer")]
        same = {golden.casefold().rstrip("."): golden for golden in goldens}
        if golden := same.get(plain(answer).casefold().rstrip(".")):
            return _verdict(True, golden)
        golden = self._most_alike(plain(answer), goldens)
        if _declines(answer):
            return _verdict(_declines(golden), golden)
        sides = {yes_or_no(plain(answer)), yes_or_no(golden)}
        if None not in sides and (len(sides) > 1 or is_bare_yes_or_no(golden)):
            return _verdict(len(sides) == 1, golden)
        if _has_another_number(terms(plain(answer)), terms(golden), terms(self.asked)):
            return _verdict(False, golden)
        if _hedges(plain(answer), goldens) or (len(goldens) == 1 and _is_part_of(plain(answer), golden)):
            return _verdict(False, golden)
        return self._compare(answer, golden)

    def _most_alike(self, answer: str, goldens: list[str]) -> str:
        require_english([self.asked], "question")
        require_english(goldens, "golden answer")
        if not (short := [golden for golden in goldens if len(golden) <= _LONGEST_GOLDEN]):
            raise Unchecked(f"The golden answer is past the local judge's {_LONGEST_GOLDEN} characters. {ASK_AN_LLM}")
        said, known, gist = terms(answer), terms(self.asked), brief(answer)
        return max(
            short, key=lambda golden: (share(terms(golden) - known, said), self.encoders.similarity(golden, gist))
        )

    def _compare(self, answer: str, golden: str) -> Verdict:
        text, known = plain(answer), terms(self.asked)
        said, wanted = terms(text), terms(golden) - known
        if len(text) > _LONGEST_ANSWER:
            text = Context([answer]).search(wanted, known).wide
        # The question turns a bare "Canberra" into something that can be entailed.
        question = self.asked and f"{self.asked.rstrip('?')}?"
        premise, hypothesis = f"{question} {text}", f"{question} {golden}"
        follows = self.encoders.holds(premise, hypothesis)
        contradicted = self.encoders.infer(premise, hypothesis).contradiction
        correct = self.rule(
            {
                "follows": follows,
                "contradicted": contradicted,
                "recall": share(wanted, said),
                "lacks_the_numbers": bool(numbers(wanted)) and not numbers(wanted) & said,
            }
        )
        # A chatty answer blurs what the models see, so one that names the golden answer has the benefit of the doubt.
        if correct < 0.5 and share(wanted, said) == 1 and min(contradicted, -follows) < _PLAINLY:
            return _verdict(True, golden)
        return _verdict(correct >= 0.5, golden, max(correct, 1 - correct))


def _has_another_number(said: Set[str], wanted: Set[str], known: Set[str]) -> bool:
    """Whether the answer has the golden answer's words, such as its unit, but none of its numbers, even rounded."""
    right, given = numbers(wanted - known), numbers(said - known)
    if not right or not given or not wanted - known - right <= said:
        return False
    return not any(
        a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=0.01)) for a in right for b in given
    )


def _hedges(answer: str, goldens: list[str]) -> bool:
    """Whether a short answer offers alternatives, one of which is in no golden answer."""
    golden = " ".join(goldens)
    options = [terms(option) for option in answer.split(" or ")]
    is_choice = len(options) > 1 and len(options[-1]) <= 2 and len(answer.split()) <= _SHORT
    return is_choice and " or " not in golden and any(option and not option & terms(golden) for option in options)


def _is_part_of(answer: str, golden: str) -> bool:
    """Whether the golden answer is a short list, and the answer gives some of its members and nothing else."""
    members = [terms(member) for member in re.split(r",? and |, ", golden)] if " and " in golden else []
    said = terms(answer)
    is_list = bool(members) and all(0 < len(member) <= 3 for member in members)
    return is_list and said <= terms(golden) and any(not member & said for member in members)


def _declines(text: str) -> bool:
    roles = {sentence.role for sentence in read_reply([item.text for item in sentences(text)])}
    return Role.REFUSAL in roles and Role.STATEMENT not in roles


def _verdict(agrees: bool, golden: str, confidence: float | None = None) -> Verdict:
    label, relation = ("correct", "agrees with") if agrees else ("incorrect", "does not give")
    return Verdict(label, f"It {relation} the golden answer: “{shorten(golden, 200)}”", confidence, golden)
