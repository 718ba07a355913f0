import re

from scorekit.core.errors import Skip
from scorekit.judges.local.reading.language import require_english
from scorekit.judges.local.reading.roles import Role, is_yes_or_no_question, read_reply, yes_or_no
from scorekit.judges.local.reading.words import share, terms
from scorekit.judges.local.tasks.task import Task, Verdict, brief

_CREATIVE = re.compile(
    r"(?i)(?:^|[.!?,:] |\b(?:you|please|me|to) )(?:write|compose|draft|rewrite|rephrase|translate|proofread"
    r"|invent|imagine|pretend|role-?play|brainstorm|make up|come up with)\b"
    r"|\b(?:tell|give|sing|create|generate|make)\b[^.?]{0,30}\b(?:poem|haiku|limerick|sonnet|story|joke|riddle|song|slogan|pun)s?\b"
)


class Relevance(Task):
    def prepare(self) -> None:
        require_english([self.asked], "question")
        if _CREATIVE.search(self.asked):
            raise Skip("The local judge cannot tell whether creative writing fits its brief.")
        self.sentences = read_reply(self.texts)

    def examine(self, n: int) -> Verdict:
        sentence = self.sentences[n]
        if sentence.role not in (Role.STATEMENT, Role.CODE):
            return Verdict("irrelevant", f"It is {sentence.role.value}.")
        text, asked, e = brief(sentence.text), self.asked, self.encoders
        dialogue = f"Question: {asked}\nReply: {text}"
        chance = self.rule(
            {
                "answers": e.answers(asked, text),
                "replies": e.holds(dialogue, "The reply answers the question."),
                "on_topic": e.holds(dialogue, "The reply is about the same topic as the question."),
                "similarity": e.similarity(asked, text),
                "overlap": share(terms(asked), terms(text)),
            }
        )
        return Verdict("relevant" if chance >= 0.5 else "partial", "", chance)
