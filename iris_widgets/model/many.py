"""Train many models, one after another or on a Dask cluster."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from anndata import AnnData

from iris_widgets.cluster import check_client, distribute
from iris_widgets.data.storage import for_workers
from iris_widgets.errors import InputError, listed
from iris_widgets.model.model import Model
from iris_widgets.model.training import CHECKING, train
from iris_widgets.progress import Listener, Progress, reporting

if TYPE_CHECKING:
    from distributed import Client

_OPTIONS = [name for name in inspect.signature(train).parameters if name not in ("screens", "progress")]


def train_many(
    screens: AnnData,
    runs: Iterable[Mapping[str, Any]],
    *,
    client: "Client | None" = None,
    progress: bool | Progress = True,
    **common: Any,
) -> list[Model]:
    """Train one model for each of `runs`, and return them in that order.

    Parameters
    ----------
    runs
        Arguments of `train` for each model, as in `[{"seed": 0}, {"seed": 1}]`.
    client
        A `dask.distributed` client, whose workers then train. The fits of a worker that dies are run again.
    common
        Arguments of `train` for all of the models.
    """
    check_client(client)
    runs = list(runs) if isinstance(runs, Iterable) else [runs]
    if not all(isinstance(run, Mapping) for run in runs):
        raise InputError('runs must be a list of arguments of iw.train, as in [{"seed": 0}, {"seed": 1}].')
    common, *runs = ({k: list(v) if isinstance(v, Iterator) else v for k, v in run.items()} for run in (common, *runs))
    calls = [{**common, **run, "screens": screens} for run in runs]
    if unknown := {name for run in (common, *runs) for name in run} - set(_OPTIONS):
        raise InputError(f"A run cannot set {listed(sorted(unknown))}. Choose from {listed(_OPTIONS, 20)}.")
    for call in calls:  # so that a slip in the last run does not cost all the others
        with suppress(_CheckedError):
            train(**call, progress=_ChecksOnly())
    if client is not None:
        data = {id(value): value for call in calls for value in call.values() if isinstance(value, AnnData)}
        sent = {key: for_workers(adata) for key, adata in data.items()}
        calls = [{name: sent.get(id(value), value) for name, value in call.items()} for call in calls]

    with reporting(progress) as reporter:
        reporter.stage("Training models", len(calls))
        tasks = [(number,) for number in range(len(calls))]
        results = {}
        for number, result in distribute(_train, calls, tasks, client, reporter):
            results[number] = result
            reporter.advance()
        for message in dict.fromkeys(message for _, warnings in results.values() for message in warnings):
            reporter.warn(message)
    return [results[number][0] for number in range(len(calls))]


class _CheckedError(Exception):
    pass


class _ChecksOnly(Listener):
    """Stops `train` once its input has passed."""

    def stage(self, label: str, total: int | None = None) -> None:
        if label != CHECKING:
            raise _CheckedError


def _train(calls: list[dict[str, Any]], number: int) -> tuple[Model, list[str]]:
    listener = Listener()
    return train(**calls[number], progress=listener), listener.warnings
