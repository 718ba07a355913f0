"""Help for your own tests."""

from scorekit.testing.scripted_judge import ScriptedJudge

__all__ = ["ScriptedJudge"]
