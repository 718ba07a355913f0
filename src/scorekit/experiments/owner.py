"""Whether an experiment that says it is running still has a process."""

import os
import platform
import time
from typing import Any

HEARTBEAT = 1.0
_PRESUMED_DEAD = 30.0


def this_process() -> dict[str, Any]:
    return {"host": platform.node(), "pid": os.getpid(), "seen": time.time()}


def is_alive(owner: dict[str, Any]) -> bool:
    if os.name == "posix" and owner["host"] == platform.node():
        try:
            os.kill(owner["pid"], 0)
        except OSError as error:
            if isinstance(error, ProcessLookupError):
                return False
    return bool(time.time() - owner["seen"] < _PRESUMED_DEAD)
