"""Do something once a burst of clicks has ended."""

import threading
from collections.abc import Callable

_QUIET_SECONDS = 1.5


class Delayed:
    """Work that is done once, shortly after it was last asked for. A kernel that shuts down waits for it."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._timer: threading.Timer | None = None
        self._guard, self._working = threading.Lock(), threading.Lock()

    def ask(self) -> None:
        """Start the wait anew."""
        timer = threading.Timer(_QUIET_SECONDS, self.finish)
        timer.daemon = False
        timer.start()
        self._replace(timer)

    def finish(self) -> None:
        """Do it now, if it is waiting."""
        with self._working:
            if self._replace(None):
                self._work()

    def _replace(self, timer: threading.Timer | None) -> bool:
        with self._guard:
            old, self._timer = self._timer, timer
        if old:
            old.cancel()
        return old is not None
