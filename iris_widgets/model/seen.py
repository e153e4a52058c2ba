"""Recognise a model's training cells by their counts, whatever they are called and whichever genes are left."""

from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.model.model import SKETCH, Model

_CELLS, _GENES = 128, 24
_LEAST_GENES, _LEAST_COUNTS = 10, 30  # with less, two cells might be alike by chance
_NUMBER = np.dtype("<f4")


def sketch(counts: csr_array) -> str:
    """Write down the highest counts of some cells, spread evenly over all, and which genes have them."""
    cells = counts[np.unique(np.linspace(0, counts.shape[0] - 1, _CELLS).astype(int))].toarray()
    if cells.shape[1] < _GENES:
        return ""
    genes = np.argsort(-cells, axis=1, kind="stable")[:, :_GENES]
    return b64encode(np.array([genes, np.take_along_axis(cells, genes, 1)], _NUMBER).tobytes()).decode()


def recognised(counts: csr_array, model: Model, measured: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which cells are in a model's sketch. That holds a sample, so one such cell stands for many."""
    genes, values = np.frombuffer(b64decode(model.provenance.get(SKETCH, "")), _NUMBER).reshape(2, -1, _GENES)
    columns, found = counts.tocsc(), np.zeros(counts.shape[0], bool)
    for own, expected in zip(genes.astype(np.intp), values, strict=True):
        kept = measured[own] & (expected > 0)
        if kept.sum() >= _LEAST_GENES and expected[kept].sum() >= _LEAST_COUNTS:
            part = columns[:, (measured.cumsum() - 1)[own[kept]]]
            equal = part.data == np.repeat(expected[kept], np.diff(part.indptr))
            found |= np.bincount(part.indices[equal], minlength=len(found)) == kept.sum()
    return found
