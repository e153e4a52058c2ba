"""Tell live widgets of writes to their AnnData, which announces no changes itself."""

import threading
from typing import Protocol
from weakref import WeakSet

from anndata import AnnData


class Watcher(Protocol):
    """Something that shows an AnnData."""

    adata: AnnData

    def stored(self, key: str) -> None:
        """React to a record that was written or removed."""

    def look_again(self) -> None:
        """Catch up with changes that were not announced."""


_watchers: WeakSet[Watcher] = WeakSet()
_guard = threading.RLock()  # collecting a widget closes it, at any moment


def watch(watcher: Watcher) -> None:
    """Tell `watcher` of every write to its AnnData, for as long as it lives."""
    with _guard:
        _watchers.add(watcher)


def unwatch(watcher: Watcher) -> None:
    """Stop telling `watcher`."""
    with _guard:
        _watchers.discard(watcher)


def watchers(adata: AnnData | None = None) -> list[Watcher]:
    """List the watchers of one AnnData, or of all."""
    with _guard:
        return [watcher for watcher in list(_watchers) if adata is None or watcher.adata is adata]


def announce(adata: AnnData, key: str) -> None:
    """Say that a record was written or removed."""
    for watcher in watchers(adata):
        watcher.stored(key)
