"""Compare every gene between two sides of cells, by ranks, without making the counts dense."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from iris_widgets.data.transforms import group_sums
from iris_widgets.metrics import Doubles
from iris_widgets.progress import Progress

_THREADS, _SORTED_AT_ONCE = 4, 2**17


@dataclass(frozen=True, eq=False)
class RankSums:
    """Each gene's Mann-Whitney `wins` of the first side, and its `ties`, as `mann_whitney` takes them.

    `found` counts the cells that have each gene, by side. `sums` of each gene, and `cells`, are by sample and side.
    """

    wins: Doubles
    ties: Doubles
    found: Doubles
    sums: Doubles
    cells: NDArray[np.intp]


def rank_sums(
    blocks: Iterable[csr_array], is_first: NDArray[np.bool_], sample: NDArray[np.integer], progress: Progress
) -> RankSums:
    """Rank what is not zero, and account for the zeros as one run of ties. Cells without counts are left out."""
    part, parts, start = 2 * sample.astype(np.intp) + ~is_first, 2 * (int(sample.max()) + 1), 0
    with ThreadPoolExecutor(_THREADS) as pool:
        read = [
            pool.submit(_by_gene, block, part[start : (start := start + block.shape[0])], parts) for block in blocks
        ]
        columns, sums, sizes = zip(*(task.result() for task in read), strict=True)
        entries = np.sum([block.indptr for block in columns], axis=0)
        edges = np.unique([0, *np.searchsorted(entries, range(0, entries[-1], _SORTED_AT_ONCE)), len(entries) - 1])
        progress.stage("Ranking genes")
        ranks, ties, found, both = np.hstack(list(pool.map(partial(_ranked, columns), pairwise(edges))))
    cells = np.sum(sizes, axis=0).reshape(-1, 2)
    first, second = cells.sum(0)
    zeros, others_without = first + second - both, second - (both - found)
    wins = ranks - found**2 / 2 + others_without * (first + found) / 2
    by_side = np.array([found, both - found])
    return RankSums(wins, ties + zeros**3 - zeros, by_side, np.sum(sums, axis=0).reshape(len(cells), 2, -1), cells)


def _by_gene(block: csr_array, part: NDArray[np.intp], parts: int) -> tuple[csc_array, Doubles, NDArray[np.intp]]:
    """Turn a block on its side. Positive floats sort as their bits do, which leaves a bit to mark the first side."""
    lengths = np.diff(block.indptr)
    bits = block.data.view(np.uint32) << 1 | np.repeat(part % 2 == 0, lengths)
    columns = csc_array(csr_array((bits, block.indices, block.indptr), shape=block.shape))
    return columns, group_sums(block, part, parts), np.bincount(part[lengths > 0], minlength=parts)


def _ranked(blocks: Sequence[csc_array], span: tuple[int, int]) -> Doubles:
    """Return, for some genes' entries: the first side's sum of ranks less a half each, the ties, and two counts."""
    genes = np.arange(span[1] - span[0], dtype=np.uint64) << np.uint64(32)
    ends = [block.indptr[span[0] : span[1] + 1] for block in blocks]
    keys = np.concatenate(
        [b.data[e[0] : e[-1]] | np.repeat(genes, np.diff(e)) for b, e in zip(blocks, ends, strict=True)]
    )
    keys.sort()
    gene_starts = np.append(np.searchsorted(keys, genes), len(keys))
    ours = np.append(0, np.cumsum(keys.astype(np.uint8) & 1, dtype=np.int32))
    keys >>= np.uint64(1)
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))[: len(keys) + 1]
    runs, hits, first_runs = np.diff(starts).astype(float), np.diff(ours[starts]), np.searchsorted(starts, gene_starts)

    def by_gene(values: Doubles) -> Doubles:
        return np.add.reduceat(np.append(values, 0), first_runs[:-1]) * (np.diff(first_runs) > 0)

    found = np.diff(ours[gene_starts])
    ranks = by_gene(hits * (starts[:-1] + runs / 2)) - found * gene_starts[:-1]
    return np.array([ranks, by_gene(runs * (runs * runs - 1)), found, np.diff(gene_starts)])
