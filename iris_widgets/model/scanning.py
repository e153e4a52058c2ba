"""Take a model through a count matrix, block by block, here or on a Dask cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from iris_widgets.cluster import distribute
from iris_widgets.data.counts import CountCheck, Counts
from iris_widgets.data.projection import Projection
from iris_widgets.data.storage import by_row, row_blocks, spans
from iris_widgets.errors import InputError
from iris_widgets.model.devices import describe_device, resolve_device
from iris_widgets.model.forward import Predictor
from iris_widgets.model.inference import Floats
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress

if TYPE_CHECKING:
    from distributed import Client

_SILENT = Progress()


def predictor_of(model: Model, measured: NDArray[np.bool_], device: str, flags: bool = False) -> Predictor:
    """Put a model on a device, to read the `measured` of its genes and, with `flags`, to spot unfamiliar cells."""
    familiarity, where = model.familiarity if flags else None, resolve_device(device, sparse=True)
    return Predictor(model.transform, model.networks, familiarity, model.pathways, measured, where)


@dataclass(frozen=True)
class Scan:
    """The cells' probabilities and flags, and which of the measured genes have any count in each batch."""

    probabilities: Floats
    unfamiliar: NDArray[np.bool_]
    detected: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Scanner:
    """All that it takes to predict any part of one matrix. It can be sent to a worker.

    Attributes
    ----------
    measured
        Which of the model's genes the matrix has.
    projection
        From the matrix's columns to those genes.
    device
        As the user named it. Each worker finds its own.
    """

    model: Model
    measured: NDArray[np.bool_]
    projection: Projection
    check: CountCheck
    batches: int
    device: str

    def scan(self, counts: Counts, batch: NDArray[np.integer], client: "Client | None", progress: Progress) -> Scan:
        """Predict all cells."""
        matrix = counts.matrix()
        if client is None:
            progress.stage(f"Predicting on {describe_device(self._predictor.device)}", len(batch))
            return self._scan_part(matrix, batch, progress)
        progress.stage("Predicting on the cluster", len(batch))
        parts = spans(matrix)
        tasks: Iterator[tuple[Any, ...]] = ((matrix[part], batch[part]) for part in parts)
        whole = self._blank(len(batch))
        for number, scan in distribute(Scanner._scan_part, self, tasks, client, progress):
            whole.probabilities[parts[number]], whole.unfamiliar[parts[number]] = scan.probabilities, scan.unfamiliar
            whole.detected[scan.detected] = True
            progress.advance(len(scan.unfamiliar))
        if not whole.detected.any():  # Zarr gives zeros for a store that is not there
            raise InputError("The workers found no counts. Open the store by an absolute path that they all can read.")
        return whole

    def __getstate__(self) -> dict[str, Any]:
        return replace(self).__dict__  # without the predictor, whose tensors belong to one machine

    @cached_property
    def _predictor(self) -> Predictor:
        return predictor_of(self.model, self.measured, self.device, flags=True)

    def _scan_part(self, matrix: Any, batch: NDArray[np.integer], progress: Progress = _SILENT) -> Scan:
        scan, rows = self._blank(len(batch)), slice(0, 0)
        for block in row_blocks(by_row(matrix), np.arange(len(batch))):
            counts, rows = self.projection(self.check(block)), slice(rows.stop, rows.stop + block.shape[0])
            scan.probabilities[rows], scan.unfamiliar[rows] = self._predictor(counts)
            starts = np.repeat(batch[rows].astype(np.intp) * counts.shape[1], np.diff(counts.indptr))
            scan.detected.reshape(-1)[starts + counts.indices] = True
            progress.advance(block.shape[0])
        return scan

    def _blank(self, cells: int) -> Scan:
        probabilities = np.empty((cells, len(self.model.pathways)), np.float32)
        return Scan(probabilities, np.empty(cells, bool), np.zeros((self.batches, self.projection.genes), bool))
