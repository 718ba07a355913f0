"""A judge that runs on this machine's CPU.

runtime/   gets the models and runs them
reading/   what can be told from the words alone
tasks/     one module for each kind of question, which weighs both into a verdict
"""

from scorekit.judges.local.judge import LocalJudge

__all__ = ["LocalJudge"]
