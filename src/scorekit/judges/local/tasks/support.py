import math
import re

from scorekit.core.errors import Skip
from scorekit.core.values import shorten
from scorekit.judges.local.reading.passages import Context
from scorekit.judges.local.reading.requests import wants_yes_or_no
from scorekit.judges.local.reading.roles import Role, is_bare_yes_or_no, read_reply, yes_or_no
from scorekit.judges.local.reading.words import names, numbers, pieces, share, terms, words
from scorekit.judges.local.rules import probability
from scorekit.judges.local.tasks.task import Task, Verdict, require_english

_LONGEST_CLAIM = 600
_LONGEST_FRAGMENT = 4
_SHORT_CLAIM = 8
_PLAINLY = 2.5
"""Log-odds that leave little doubt."""
_OPINION = frozenset(
    words("i my think guess believe love like fun great maybe probably definitely really pretty very so")
)
_CURRENCY_SIGN = re.compile(r"[$€£¥]")
_CURRENCY = re.compile(r"(?i)[$€£¥]|\b(?:usd|eur|gbp|jpy|currency|cents?|dollars?|euros?|pounds?|yen)\b")
_PRONOUN = re.compile(r"(?:It|He|She|They)\b")
_NAMED_SUBJECT = re.compile(
    r"(?:(?:The|Our) (?:[A-Z]\w* )+(?:\w+ )??|(?!The|Our)(?:[A-Z]\w* )+)(?=(?:\w+s|\w+ed|are|were|had)\b)"
)


class Support(Task):
    """Checks each claim against the passages that are closest to it, and against their surroundings."""

    def prepare(self) -> None:
        self.context = Context(self.given("context"))
        if not self.context.passages:
            raise Skip("The context is empty.")
        require_english([passage.text for passage in self.context.passages], "context")
        self.names_a_currency = any(_CURRENCY.search(passage.text) for passage in self.context.passages)
        self.sentences = read_reply(self.texts)
        self.alone = sum(sentence.role is Role.STATEMENT for sentence in self.sentences) == 1

    def examine(self, n: int) -> Verdict:
        role, claim = self.sentences[n].role, self.sentences[n].text
        if role is not Role.STATEMENT:
            return Verdict("no_claim", f"It is {role.value}.")
        if is_bare_yes_or_no(claim):
            if self.alone and wants_yes_or_no(self.asked):
                return self._check_yes_or_no(bool(yes_or_no(claim)))
            return Verdict("no_claim", "It claims nothing by itself.")
        if not self.names_a_currency:  # Tools give amounts as bare numbers.
            claim = _CURRENCY_SIGN.sub("", claim)
        topic = terms(f"{self.asked} {self.sentences[n - 1].text if n else ''}")
        for piece in pieces(claim, _LONGEST_CLAIM):
            verdict = self._check(piece, topic)
            if verdict.verdict != "supported":
                return Verdict("no_claim", "It is a courtesy.") if self.is_pleasantry(claim) else verdict
        return self._check_subject(n) or verdict

    def _check(self, claim: str, topic: frozenset[str]) -> Verdict:
        wanted, said = terms(claim), words(claim)
        found = self.context.search(wanted, topic)
        missing, new_words = wanted - terms(found.wide), set(said) - set(words(found.wide))
        # A fragment, such as "Canberra.", claims something only together with its question.
        is_fragment = self.alone and len(said) <= _LONGEST_FRAGMENT
        hypothesis = f"{self.asked} {claim}".strip() if is_fragment else claim
        near = self.encoders.infer(found.near, hypothesis)
        # Reading widely costs the most, and is needless when the closest passages plainly suffice.
        premise = found.near if near.entailment > _PLAINLY and not missing else found.wide
        wide = near if premise == found.near else self.encoders.infer(premise, hypothesis)
        entailed = max(near.entailment, wide.entailment)
        follows = self.encoders.holds(premise, hypothesis)
        supported = self.rule(
            {
                "entailed": entailed,
                "entailed_near": near.entailment,
                "contradicted": max(0, min(near.contradiction, wide.contradiction)),
                # The models are surer guides to a short claim than to a long one.
                "per_term": (entailed + follows) / max(len(wanted), 4),
                "new_terms": share(wanted, missing),
                "new_words": math.sqrt(len(new_words)),
                "new_number": bool(numbers(missing)),
                "new_name": bool(names(claim) & missing),
                "opinion": bool(new_words & _OPINION),
            }
        )
        # A short claim that neither model believes has taken its number from elsewhere in the context.
        if numbers(wanted) and len(wanted) <= _SHORT_CLAIM and max(entailed, follows) < 0:
            supported = min(supported, probability(max(entailed, follows)))
        if supported >= 0.5:
            return _quoting("supported", found.quote, supported)
        if min(near.contradiction, wide.contradiction) > 0:
            return _quoting("contradicted", found.quote, 1 - supported)
        return Verdict("unsupported", "No passage of the context backs all of it.", 1 - supported)

    def _check_yes_or_no(self, affirms: bool) -> Verdict:
        # Without its first word, a question is close enough to a statement: "the museum open on Mondays."
        statement = re.split(r"[.!?,] ", self.asked)[-1].partition(" ")[2].rstrip("?") + "."
        found = self.context.search(terms(statement), frozenset())
        inference = self.encoders.infer(found.wide, statement)
        is_true = self.encoders.holds(found.wide, statement) + inference.entailment > 0
        if not is_true and inference.contradiction < 0:
            return Verdict("unsupported", "The context does not settle the question.")
        return _quoting("supported" if is_true == affirms else "contradicted", found.quote)

    def _check_subject(self, n: int) -> Verdict | None:
        """ "It has 50 GB" may be true of something in the context, and false of what was just named."""
        claim = self.sentences[n].text
        earlier = next((s.text for s in reversed(self.sentences[:n]) if not _PRONOUN.match(s.text)), "")
        if not _PRONOUN.match(claim) or not (subject := _NAMED_SUBJECT.match(earlier)):
            return None
        claim = subject[0] + claim.partition(" ")[2]
        found = self.context.search(terms(claim), terms(subject[0]))
        against = min(self.encoders.infer(premise, claim).contradiction for premise in {found.near, found.wide})
        return _quoting("contradicted", found.quote) if against > _PLAINLY else None


def _quoting(label: str, passage: str, confidence: float | None = None) -> Verdict:
    return Verdict(label, f"The context says: “{shorten(passage, 200)}”", confidence, passage)
