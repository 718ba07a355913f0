from scorekit.judges.local.reading.prose import plain
from scorekit.judges.local.reading.words import numbers, share, terms
from scorekit.judges.local.tasks.task import Task, Verdict


class Correctness(Task):
    def examine(self, n: int) -> Verdict:
        answer, e = plain(self.texts[n]), self.encoders
        asked = self.asked.rstrip("?") + "?" if self.asked else ""
        said, known = terms(answer), terms(asked)
        goldens = [plain(golden) for golden in self.given("golden_answer")]
        recall = lambda golden: share(terms(golden) - known or terms(golden), said)
        golden = max(goldens, key=lambda golden: (recall(golden), e.similarity(golden, answer)))
        wanted = terms(golden)
        forward = e.infer(f"{asked} {answer}", f"{asked} {golden}")
        chance = self.rule(
            {
                "recall": recall(golden),
                "precision": share(said - known, wanted),
                "follows": e.holds(f"{asked} {answer}", f"{asked} {golden}"),
                "entailed": forward.entailment,
                "contradicted": forward.contradiction,
                "other_number": bool(numbers(wanted - said)) and bool(numbers(said - wanted - known)),
            }
        )
        return Verdict("correct" if chance >= 0.5 else "incorrect", "", max(chance, 1 - chance), golden)
