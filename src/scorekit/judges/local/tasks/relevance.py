import re
from dataclasses import replace

from scorekit.core.errors import Skip
from scorekit.core.items import sentences
from scorekit.judges.local.reading import requests
from scorekit.judges.local.reading.roles import Role, Sentence, read_reply, yes_or_no
from scorekit.judges.local.tasks.task import ASK_AN_LLM, Task, Verdict, require_english, brief

_ON_THE_SUBJECT = 0.3
_CARRIES_ON = 0.17
"""Similarities: of a sentence to the question, and to the answer that it stands in."""
_LINK = re.compile(
    r"(?i)(?:it|its|this|that|these|those|they|their|he|his|she|her|both|each|then|next|after|finally|once|if"
    r"|otherwise|so|but|however|just|you|your|we'll|i'll|i've)\b"
)
_OWN_CASE = re.compile(r"\b(?:I|[Mm]y|me|we|our|you|your)\b")
_ADDRESS = re.compile(r"(?i)^it\b|\b(?:you|your|we|i)\b")
_PERHAPS = re.compile(
    r"(?i)(?:probably|possibly|usually|sometimes|never|always|only (?:if|when|on|with)|not (?:yet|at|any))\b"
)
_TERSE = 3
_FRAMING = (Role.COURTESY, Role.HEADING, Role.QUESTION)


class Relevance(Task):
    """First finds the sentences that answer the question. The rest count if they go with those."""

    def prepare(self) -> None:
        require_english([self.asked], "question")
        if requests.is_creative(self.asked):
            raise Skip(f"The local judge cannot tell whether a piece of writing fits its brief. {ASK_AN_LLM}")
        self.sentences = read_reply(self.texts)
        self.small_talk = requests.is_small_talk([item.text for item in sentences(self.asked)])
        self.readings = [self.asked]
        if (history := self.given("history")) and requests.follows_on(self.asked):
            self.readings.append(brief(" ".join([*(turn.partition(": ")[2] for turn in history[-2:]), self.asked])))

    def examine(self, n: int) -> Verdict:
        sentence = self.sentences[n]
        if self.small_talk and sentence.role in _FRAMING:
            return Verdict("relevant", "It returns a courtesy.")
        if requests.is_echo(sentence.text, self.asked):
            return Verdict("irrelevant", "It only repeats the question.")
        if (yes_or_no(self.texts[n]) is not None or _PERHAPS.match(sentence.text)) and requests.wants_yes_or_no(
            self.asked
        ):
            return Verdict("relevant", "It answers yes or no.")
        if sentence.role is Role.REFUSAL:
            return Verdict("irrelevant", "It declines to answer.")
        if sentence.role in (Role.COURTESY, Role.HEADING):
            return Verdict("irrelevant", f"It is {sentence.role.value}, with no answer to go with it.")
        if sentence.role is Role.QUESTION:
            return Verdict("partial", "It asks a question in return.")
        return self._weigh(brief(sentence.text))

    def conclude(self, verdicts: list[Verdict]) -> list[Verdict]:
        stated = [n for n, verdict in enumerate(verdicts) if verdict.confidence is not None]
        if len(stated) > 1 and all(verdict.verdict != "relevant" for verdict in verdicts):
            # Steps or a list may answer together what none of them answers alone.
            whole = self._weigh(brief(" ".join(self.sentences[n].text for n in stated)))
            if whole.verdict == "relevant":
                verdicts[max(stated, key=lambda n: self._closeness(self.sentences[n].text))] = whole
        if all(verdict.verdict != "relevant" for verdict in verdicts):
            return verdicts
        self._spread(verdicts, stated)
        return [self._framed(sentence, verdict) for sentence, verdict in zip(self.sentences, verdicts, strict=True)]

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
                "answers": self.encoders.answers(asked, reply) if is_question else 0,
                "is_question": is_question,
                "on_the_subject": min(similarity, _ON_THE_SUBJECT),
                "similarity": similarity,
                "terse": len(reply.split()) <= _TERSE,
                "addresses_the_user": similarity * bool(_OWN_CASE.search(asked) and _ADDRESS.search(reply)),
            }
        )

    def _spread(self, verdicts: list[Verdict], stated: list[int]) -> None:
        """Forwards and then backwards, take in each statement that goes with a relevant one."""
        for order in (stated, stated[::-1]):
            neighbour = next((n for n in order if verdicts[n].verdict == "relevant"), None)
            for n in order:
                if verdicts[n].verdict != "relevant" and self._goes_with(n, neighbour, verdicts):
                    verdicts[n] = replace(
                        verdicts[n], verdict="relevant", explanation="It adds to the answer.", confidence=None
                    )
                if verdicts[n].verdict == "relevant":
                    neighbour = n

    def _goes_with(self, n: int, neighbour: int | None, verdicts: list[Verdict]) -> bool:
        text = brief(self.sentences[n].text)
        beside = "" if neighbour is None else brief(self.sentences[neighbour].text)
        linked = n > 0 and verdicts[n - 1].verdict == "relevant" and _LINK.match(text)
        similarity = max(self.encoders.similarity(other, text) for other in [*self.readings, beside or self.asked])
        return similarity >= (0 if linked else _CARRIES_ON) or self.sentences[n].role is Role.CODE

    def _framed(self, sentence: Sentence, verdict: Verdict) -> Verdict:
        if verdict.verdict != "relevant" and (
            sentence.role in _FRAMING or (sentence.role is Role.STATEMENT and self.is_pleasantry(sentence.text))
        ):
            return Verdict("relevant", "It frames the answer.")
        return verdict

    def _closeness(self, text: str) -> float:
        return max(self.encoders.similarity(asked, brief(text)) for asked in self.readings)
