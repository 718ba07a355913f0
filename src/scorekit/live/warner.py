import logging
import time

_EVERY = 60.0


class Warner:
    """Logs a warning, but at most once a minute, since its cause tends to repeat with every run."""

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def __call__(self, message: str, *, with_traceback: bool = False) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _EVERY
            logging.getLogger("scorekit").warning("%s", message, exc_info=with_traceback)
