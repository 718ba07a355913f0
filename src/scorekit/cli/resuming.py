"""Telling the user how to go on with an experiment that stopped."""

import re
import shlex
import sys
from contextvars import ContextVar

invocation: ContextVar[list[str]] = ContextVar("scorekit_invocation")
"""The arguments of the command that is running."""

_PASSWORD = re.compile(r"(://[^:/@]*:)[^@]*(?=@)|(password=)[^&]*")


def print_resume_command() -> None:
    arguments = [each for each in invocation.get() if each not in ("--resume", "--no-resume")]
    hidden = (_PASSWORD.sub(r"\1\2PASSWORD", each) if "postgres" in each else each for each in arguments)
    print(f"To go on, if the target has not changed: scorekit {shlex.join(hidden)} --resume", file=sys.stderr)
