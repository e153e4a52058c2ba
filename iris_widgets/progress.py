"""How long work reports to whoever waits for it: a progress bar, a widget, or nobody."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from iris_widgets.errors import IrisWarning


class Progress:
    """A silent reporter. A subclass may raise from any method to stop the work."""

    def stage(self, label: str, total: int | None = None) -> None:
        """Begin a stage of `total` steps, or of unknown length."""

    def advance(self, steps: int = 1, loss: float | None = None) -> None:
        """Count steps of the current stage as done."""

    def commit(self) -> None:
        """Mark the last moment at which the work can be stopped: results are written next."""

    def warn(self, message: str) -> None:
        """Tell the user something about a result that still stands."""
        warnings.warn(message, IrisWarning, stacklevel=3)


class Listener(Progress):
    """Keeps the warnings of one part of some work, and lets the reporter of the `whole` stop it."""

    def __init__(self, whole: Progress | None = None) -> None:
        self.warnings: list[str] = []
        self._whole = whole or Progress()

    def stage(self, label: str, total: int | None = None) -> None:
        """Stop if the whole was stopped."""
        self._whole.advance(0)

    def advance(self, steps: int = 1, loss: float | None = None) -> None:
        """Stop if the whole was stopped."""
        self._whole.advance(0)

    def commit(self) -> None:
        """Stop if the whole was stopped; it can still be stopped afterwards."""
        self._whole.advance(0)

    def warn(self, message: str) -> None:
        """Keep a warning, which would otherwise end in a worker's log."""
        self.warnings.append(message)


class _Output:
    """A line under a cell, to write a bar to. A closed widget would read "model not found" in the saved notebook."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        if text := text.strip():
            self.show(text)

    def show(self, text: str) -> None:
        from IPython.display import display

        if self._handle:
            self._handle.update({"text/plain": text}, raw=True)
        elif text:
            self._handle = display({"text/plain": text}, raw=True, display_id=True)


class _Bar(Progress):
    def __init__(self) -> None:
        self._bar: Any = None
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._output: Any = _Output() if hasattr(shell, "kernel") else None

    def stage(self, label: str, total: int | None = None) -> None:
        from tqdm import tqdm

        if self._bar is not None:
            self._bar.close()
        shape = None if total else "{desc}…"
        self._bar = tqdm(desc=label, total=total, leave=False, file=self._output, position=0, bar_format=shape)

    def advance(self, steps: int = 1, loss: float | None = None) -> None:
        if loss is not None:
            self._bar.set_postfix(loss=f"{loss:.4g}", refresh=False)
        self._bar.update(steps)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        if self._output:
            self._output.show("")


@contextmanager
def reporting(progress: bool | Progress) -> Iterator[Progress]:
    """Turn the `progress` argument of a public function into a reporter."""
    if not isinstance(progress, bool):
        yield progress
        return
    bar = _Bar()
    try:
        yield bar if progress else Progress()
    finally:
        bar.close()
