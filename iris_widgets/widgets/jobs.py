"""Run long work in a thread, so that the kernel and the Cancel button stay usable."""

import logging
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from itertools import count
from typing import Any

from iris_widgets.errors import InputError
from iris_widgets.progress import Progress

_REPORT_SECONDS = 0.4  # every report costs a redraw, often on the cores that do the work
_numbers = count()
clicking = ContextVar("clicking", default=False)
"""True in the code that a click runs, at once or in a job."""
_log = logging.getLogger(__name__)


class _CancelledError(Exception):
    pass


def worded(error: BaseException) -> str:
    """Word an error for the screen, and log its traceback at debug level."""
    _log.debug("Shown in the Explorer", exc_info=error)
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class Job(Progress):
    """Work that reports its progress, and writes nothing once it is cancelled.

    Cancelling takes effect at once. The thread itself ends at its next report.
    """

    def __init__(self, work: Callable[["Job"], object], changed: Callable[["Job"], None]) -> None:
        self.number = next(_numbers)
        self.status = "running"
        self.error: str | None = None
        self.warnings: list[str] = []
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._changed = changed
        self._guard = threading.Lock()
        self._committed = False
        self._label = "Starting"
        self._total: int | None = None
        self._done = 0
        self._losses: list[tuple[int, float]] = []
        self._began = self._reported = time.monotonic()

    def stage(self, label: str, total: int | None = None) -> None:
        """Begin a stage, and show it at once."""
        self._stop_if_cancelled()
        self._label, self._total, self._done, self._began = label, total, 0, time.monotonic()
        self._changed(self)

    def advance(self, steps: int = 1, loss: float | None = None) -> None:
        """Count steps, and show them a few times a second."""
        self._stop_if_cancelled()
        self._done += steps
        if loss is not None:
            self._losses.append((self._done, round(loss, 2)))
        if steps and time.monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = time.monotonic()
            self._changed(self)

    def commit(self) -> None:
        """Stop if cancelled; otherwise it is too late to cancel."""
        with self._guard:
            self._stop_if_cancelled()
            self._committed = True

    def warn(self, message: str) -> None:
        """Keep a warning for the screen. From a thread, Python's own would land under any cell."""
        self.warnings.append(message)
        self._changed(self)

    def cancel(self) -> None:
        """Abandon the work, unless its results are being written."""
        with self._guard:
            if self._committed or self.status != "running":
                return
            self.status = "cancelled"
        self._changed(self)

    def state(self) -> dict[str, Any]:
        """Describe the job for the browser."""
        total, done, elapsed = self._total, self._done, time.monotonic() - self._began
        return {
            "number": self.number,
            "status": self.status,
            "label": self._label,
            "done": done,
            "total": total,
            "secondsLeft": round(elapsed * (total - done) / done) if total and done and elapsed > 0.3 else None,
            "losses": list(self._losses) if self.status == "running" else [],
            "warnings": list(dict.fromkeys(self.warnings)),
            "error": self.error,
        }

    def _stop_if_cancelled(self) -> None:
        if self.status == "cancelled":
            raise _CancelledError

    def _run(self, work: Callable[["Job"], object]) -> None:
        failure = None
        clicking.set(True)
        try:
            work(self)
        except Exception as error:
            failure = worded(error)
        with self._guard:
            if self.status == "cancelled":
                return
            self.status, self.error = "failed" if failure else "done", failure
        self._changed(self)
