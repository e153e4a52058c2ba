"""Run tasks here, or on the workers of a `dask.distributed` client."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from iris_widgets.errors import InputError
from iris_widgets.progress import Progress

if TYPE_CHECKING:
    from distributed import Client

_T = TypeVar("_T")


def check_client(client: object) -> None:
    """Refuse what is neither a running client nor None."""
    if client is not None:
        from distributed import Client

        if not isinstance(client, Client) or client.status != "running":
            raise InputError(f"client must be a running dask.distributed.Client, as in Client(cluster), not {client}.")


def distribute(
    function: Callable[..., _T],
    shared: object,
    tasks: Iterable[tuple[Any, ...]],
    client: "Client | None",
    progress: Progress,
) -> Iterator[tuple[int, _T]]:
    """Yield each task's number and `function(shared, *task)`, as they finish.

    Dask arrays in a task are read by the worker. Tasks are drawn only as workers fall free, so a
    generator of large ones is never held whole.
    """
    if client is None:
        yield from enumerate(function(shared, *task) for task in tasks)
        return
    import dask

    def submit(work: Any) -> Any:
        # Unlike scattered data, what is in the graph survives its worker, which is worth the large graph.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return client.compute(work)

    common = submit(dask.delayed(_open)(dask.delayed(_Sealed(shared), traverse=False)))
    waiting, running = enumerate(tasks), dict[Any, int]()
    try:
        while True:
            room = 3 * max(sum(client.nthreads().values()), 1) - len(running)
            for number, task in islice(waiting, max(room, 0)):
                running[submit(dask.delayed(function)(common, *task))] = number
            if not running:
                return
            time.sleep(0.03)  # and not a blocking wait, so that the reporter can stop the work
            for future in [future for future in running if future.done()]:
                yield running.pop(future), future.result()
            progress.advance(0)
    finally:
        client.cancel([*running, common])


class _Sealed:
    """Keeps Dask from looking for collections inside a value."""

    def __init__(self, value: object) -> None:
        self.value = value


def _open(sealed: _Sealed) -> object:
    return sealed.value
