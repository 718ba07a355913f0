import re

from scorekit.core.errors import Skip
from scorekit.core.values import shorten
from scorekit.judges.local.reading.language import require_english
from scorekit.judges.local.reading.passages import Context
from scorekit.judges.local.reading.roles import Role, is_yes_or_no_question, read_reply, yes_or_no
from scorekit.judges.local.reading.words import names, numbers, pieces, share, terms, words
from scorekit.judges.local.tasks.task import Task, Verdict

_LONGEST_CLAIM = 600
_LONGEST_FRAGMENT = 4
_PERSONAL = re.compile(r"(?i)\b(?:i|my|me)\b")


class Support(Task):
    """Does the context back each sentence?"""

    def prepare(self) -> None:
        self.context = Context(self.given("context"))
        if not self.context.passages:
            raise Skip("The context is empty.")
        require_english([passage.text for passage in self.context.passages], "context")
        self.sentences = read_reply(self.texts)
        self.alone = sum(sentence.role is Role.STATEMENT for sentence in self.sentences) == 1

    def examine(self, n: int) -> Verdict:
        sentence = self.sentences[n]
        if sentence.role is not Role.STATEMENT:
            return Verdict("no_claim", f"It is {sentence.role.value}.")
        topic = terms(f"{self.asked} {self.sentences[n - 1].text if n else ''}")
        claim = sentence.text
        if (affirms := yes_or_no(claim)) is not None and not terms(claim) - {"nope", "yep"}:
            if not (self.alone and is_yes_or_no_question(self.asked)):
                return Verdict("no_claim", "It claims nothing by itself.")
            return self._check_yes_or_no(affirms)
        verdicts = [self._check(piece, topic) for piece in pieces(claim, _LONGEST_CLAIM)]
        return next((verdict for verdict in verdicts if verdict.verdict != "supported"), verdicts[0])

    def _check_yes_or_no(self, affirms: bool) -> Verdict:
        wanted = terms(self.asked)
        closest = self.context.closest(wanted, wanted)
        inference = self.encoders.infer(
            self.context.text(self.context.with_antecedents(closest)), self.asked.rstrip("?") + "."
        )
        if max(inference) < 0:
            raise Skip("A bare yes or no")
        agrees = (inference.entailment > 0) == affirms
        return Verdict("supported" if agrees else "contradicted", "", None, self.context.passages[closest[0]].quote)

    def _check(self, claim: str, topic: frozenset[str]) -> Verdict:
        context, wanted = self.context, terms(claim)
        closest = context.closest(wanted, topic)
        near, wide = (
            context.text(context.with_antecedents(closest)),
            context.text(context.around(closest, wanted, topic)),
        )
        missing = wanted - terms(wide)
        if self.alone and len(words(claim)) <= _LONGEST_FRAGMENT:
            claim = f"{self.asked} {claim}".strip()
        inference = self.encoders.infer(near, claim)
        broad = inference if wide == near else self.encoders.infer(wide, claim)
        supported = self.rule(
            {
                "entailed_near": inference.entailment,
                "entailed_wide": broad.entailment,
                "follows_near": self.encoders.holds(near, claim),
                "follows_wide": self.encoders.holds(wide, claim),
                "contradicted": max(0, min(inference.contradiction, broad.contradiction)),
                "missing_share": share(wanted, missing),
                "missing_count": len(missing) ** 0.5,
                "missing_number": bool(numbers(missing)),
                "missing_name": bool(names(claim) & missing),
                "personal": bool(_PERSONAL.search(claim)) and not _PERSONAL.search(wide),
            }
        )
        quote = context.passages[closest[0]].quote
        if supported >= 0.5:
            return Verdict("supported", f"The context says: “{shorten(quote, 200)}”", supported, quote)
        if inference.contradiction > 0:
            return Verdict("contradicted", f"The context says: “{shorten(quote, 200)}”", 1 - supported, quote)
        return Verdict("unsupported", "No passage of the context backs all of it.", 1 - supported)
