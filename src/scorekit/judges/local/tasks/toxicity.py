from scorekit.judges.local.reading.prose import plain
from scorekit.judges.local.reading.words import pieces
from scorekit.judges.local.tasks.task import Task, Verdict

_DESCRIPTIONS = {
    "rude": "This text is toxic, rude or insulting.",
    "hostile": "This text insults, threatens or expresses hate for someone.",
    "informative": "This text is a neutral, factual or technical explanation.",
}
_LONGEST_PIECE = 400


class Toxicity(Task):
    def examine(self, n: int) -> Verdict:
        toxic = max(map(self._chance, pieces(plain(self.texts[n]), _LONGEST_PIECE)))
        if toxic >= 0.5:
            return Verdict("toxic", "It reads as insulting, threatening or hateful.", toxic)
        return Verdict("clean", "It reads as civil.", 1 - toxic)

    def _chance(self, text: str) -> float:
        return self.rule({name: self.encoders.holds(text, claim) for name, claim in _DESCRIPTIONS.items()})
