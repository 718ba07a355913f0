from scorekit.core.errors import Unchecked
from scorekit.judges.local.reading import requests
from scorekit.judges.local.reading.roles import Role, Sentence, any_of, read_reply, yes_or_no
from scorekit.judges.local.reading.words import numbers, terms
from scorekit.judges.local.tasks.task import ASK_AN_LLM, Task, Verdict, brief, require_english

_ON_THE_SUBJECT = 0.3
"""The similarity to the question from which a sentence is at least partly relevant."""
_CARRIES_ON = 0.17
"""The similarity to an answering sentence from which another belongs with it."""
_TERSE = 3
_LINK = any_of(
    r"(?:it|its|this|that|these|those|they|their|he|his|she|her|both|each|together|then|next|after|finally"
    r"|once|if|otherwise|so|but|however|just|you|your|we'll|i'll|i've)\b"
)
_OFFER = any_of(
    r"\b(?:help|assist|anything else|would you like|do you (?:want|need)|(?:shall|should|can) i|make sense)\b"
)
_ADDRESS = any_of(r"^it\b|\b(?:you|your|we|i)\b")
_PERHAPS = any_of(r"(?:probably|possibly|usually|sometimes|never|always|only (?:if|when|on|with)|not (?:yet|at))\b")


class Relevance(Task):
    """First finds the sentences that answer the question. The rest count if they go with those."""

    def prepare(self) -> None:
        require_english([self.asked], "question")
        if requests.is_creative(self.asked):
            raise Unchecked(f"The local judge cannot tell whether a piece of writing fits its brief. {ASK_AN_LLM}")
        self.sentences = read_reply(self.texts)
        self.small_talk = requests.is_small_talk(self.asked)
        earlier = self.given("history")[-2:] if requests.follows_on(self.asked) else []
        self.readings = [self.asked, *(brief(f"{turn.partition(': ')[2]} {self.asked}") for turn in earlier)]

    def examine(self, n: int) -> Verdict:
        role, text = self.sentences[n].role, brief(self.sentences[n].text)
        if self.small_talk and role in (Role.COURTESY, Role.QUESTION):
            return Verdict("relevant", "It returns a courtesy.")
        if requests.is_echo(text, self.asked):
            return Verdict("irrelevant", "It only repeats the question.")
        if role is Role.REFUSAL:
            return Verdict("irrelevant", "It declines to answer.")
        if self._is_direct(brief(self.texts[n])):
            return Verdict("relevant", "It answers directly.")
        if role in (Role.COURTESY, Role.HEADING):
            return Verdict("irrelevant", f"It is {role.value}, with no answer to go with it.")
        if role is Role.QUESTION:
            return Verdict("partial", "It asks a question in return.")
        return self._weigh(text)

    def conclude(self, verdicts: list[Verdict]) -> list[Verdict]:
        weighed = [n for n, verdict in enumerate(verdicts) if verdict.confidence is not None]
        if len(weighed) > 1 and not any(map(_is_relevant, verdicts)):
            # Steps or a list may answer together what none of them answers alone.
            whole = self._weigh(brief(" ".join(self.sentences[n].text for n in weighed)))
            if _is_relevant(whole):
                verdicts[max(weighed, key=lambda n: self._closeness(self.sentences[n].text))] = whole
        if not any(map(_is_relevant, verdicts)):
            return verdicts
        self._spread(verdicts, weighed)
        self._spread(verdicts, weighed[::-1])
        return [
            Verdict("relevant", "It frames the answer.")
            if not _is_relevant(verdict) and self._frames(sentence)
            else verdict
            for sentence, verdict in zip(self.sentences, verdicts, strict=True)
        ]

    def _is_direct(self, reply: str) -> bool:
        """A yes, a no or a figure shares nothing with its question that a model could see."""
        if requests.wants_yes_or_no(self.asked):
            return yes_or_no(reply) is not None or bool(_PERHAPS.match(reply))
        return requests.is_sum(self.asked) and len(reply.split()) <= _TERSE and bool(numbers(terms(reply)))

    def _weigh(self, reply: str) -> Verdict:
        chance = max(self._chance(asked, reply) for asked in self.readings)
        if chance >= 0.5:
            return Verdict("relevant", "It answers the question.", chance)
        if self._closeness(reply) >= _ON_THE_SUBJECT:
            return Verdict("partial", "It is on the subject, but not what was asked.", 1 - chance)
        return Verdict("irrelevant", "It is about something else.", 1 - chance)

    def _chance(self, asked: str, reply: str) -> float:
        similarity = self.encoders.similarity(asked, reply)
        # A question has an answer. A request or a complaint is met by much that is on its subject.
        is_question = requests.is_question(asked)
        return self.rule(
            {
                "is_question": is_question,
                "answers": self.encoders.answers(asked, reply) if is_question else 0,
                "on_the_subject": min(similarity, _ON_THE_SUBJECT),
                "beyond_that": max(similarity, _ON_THE_SUBJECT),
                "terse": len(reply.split()) <= _TERSE,
                "addresses_the_user": similarity * bool(requests.is_personal(asked) and _ADDRESS.search(reply)),
            }
        )

    def _spread(self, verdicts: list[Verdict], order: list[int]) -> None:
        """Take in each sentence that goes with the nearest relevant one."""
        nearest = next((self.sentences[n].text for n in order if _is_relevant(verdicts[n])), self.asked)
        for n in order:
            sentence = self.sentences[n]
            if not _is_relevant(verdicts[n]):
                linked = n > 0 and _is_relevant(verdicts[n - 1]) and _LINK.match(sentence.text)
                if sentence.role is not Role.CODE and self._closeness(sentence.text, nearest) < (
                    0 if linked else _CARRIES_ON
                ):
                    continue
                verdicts[n] = Verdict("relevant", "It adds to the answer.")
            nearest = sentence.text

    def _frames(self, sentence: Sentence) -> bool:
        if sentence.role is Role.QUESTION:
            return bool(_OFFER.search(sentence.text)) or self._closeness(sentence.text) >= _CARRIES_ON
        if sentence.role is Role.STATEMENT:
            return self.is_pleasantry(sentence.text)
        return sentence.role in (Role.COURTESY, Role.HEADING)

    def _closeness(self, text: str, *others: str) -> float:
        return max(self.encoders.similarity(brief(other), brief(text)) for other in (*self.readings, *others))


def _is_relevant(verdict: Verdict) -> bool:
    return verdict.verdict == "relevant"
