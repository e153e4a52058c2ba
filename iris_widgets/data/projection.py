"""Take blocks of counts from a matrix's own columns to some genes."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


class Projection:
    """Sends each column to the gene that `target` names, or nowhere if that is -1. A gene's columns are summed."""

    def __init__(self, target: NDArray[np.intp], genes: int) -> None:
        self.genes, self._target = genes, target.astype(np.int32)
        columns = np.flatnonzero(target >= 0).astype(np.int32)
        entries = np.ones(len(columns), np.float32)
        self._matrix = csr_array((entries, (columns, self._target[columns])), shape=(len(target), genes))
        self._is_sum = np.bincount(target[columns], minlength=genes) > 1

    def __call__(self, block: csr_array) -> csr_array:
        """Return `block @ matrix`. Renumbering is three times faster, which is much of a prediction's time."""
        if not block.has_canonical_format:  # a column might occur twice in a row
            return csr_array(block @ self._matrix)
        target = self._target.take(block.indices)
        kept = np.flatnonzero(target >= 0)
        values, genes, starts = block.data.take(kept), target.take(kept), np.searchsorted(kept, block.indptr)

        parts = np.flatnonzero(self._is_sum.take(genes))
        places = np.searchsorted(starts, parts, side="right") * self.genes + genes[parts]
        _, first, place = np.unique(places, return_index=True, return_inverse=True)
        sums = np.bincount(place, values[parts])
        values[parts] = 0
        values[parts[first]] = sums
        counts = csr_array((values, genes, starts.astype(np.int32)), shape=(block.shape[0], self.genes))
        counts.eliminate_zeros()
        return counts
