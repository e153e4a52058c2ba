"""Find the matrix that holds the counts, and read it in checked blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy.sparse import csr_array

from iris_widgets.data.columns import check_anndata
from iris_widgets.data.genes import Genes, identify_genes
from iris_widgets.data.scale import is_whole, scale_problem, sign_problem
from iris_widgets.data.screens import screen_of_cell
from iris_widgets.data.storage import Rows, by_row, is_lazy, read_rows, row_blocks, stacked
from iris_widgets.data.transforms import group_sums
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress

_REMEDY = "Put the raw counts in X, a layer or .raw; they cannot be recovered from other values."
_PARTIAL_COUNTS = re.compile("unspliced|ambiguous|nascent|intron|ambient|soup$", re.IGNORECASE)
_SAMPLED_CELLS = 512
_SILENT = Progress()


@dataclass(frozen=True)
class CountCheck:
    """Only a sample of cells is judged when a matrix is found, so each block is checked as it is read."""

    source: str
    fractional: bool

    def __call__(self, block: csr_array) -> csr_array:
        """Hand on a block, if it holds counts."""
        problem = sign_problem(block.data)
        if not (problem or self.fractional or is_whole(block.data)):
            problem = scale_problem(block)
        if problem:
            raise InputError(f"Some cells in {self.source} hold {problem}. {_REMEDY}")
        return block


@dataclass(frozen=True, eq=False)
class Counts:
    """A matrix that passed as counts.

    Attributes
    ----------
    layer
        `"X"`, `"raw"` or the name of a layer.
    cells
        The `obs_names` when the matrix was found.
    fractional
        Whether fractions were seen, and accepted, in the sample that was judged.
    """

    adata: AnnData
    layer: str
    genes: Genes
    cells: pd.Index
    fractional: bool

    @property
    def source(self) -> str:
        """Where the matrix is, as a user would type it."""
        return matrix_title(self.layer)

    @property
    def check(self) -> CountCheck:
        """The check that every block must pass."""
        return CountCheck(self.source, self.fractional)

    def matrix(self) -> Any:
        """Return the matrix, ready to be read by rows. It is fetched anew, because saving a backed file closes it."""
        return by_row(matrix_with_genes(self.adata, self.layer)[0])

    def blocks(self, rows: Rows | None = None, progress: Progress = _SILENT) -> Iterator[csr_array]:
        """Yield the cells at the sorted `rows`, or all, as float32 blocks."""
        for block in row_blocks(self.matrix(), np.arange(len(self.cells)) if rows is None else rows):
            yield self.check(block)
            progress.advance(block.shape[0])

    def blocks_of(self, genes: Sequence[str], rows: Rows | None, progress: Progress) -> Iterator[csr_array]:
        """Yield blocks of the counts of some genes. Genes that were not measured are empty."""
        return map(self.genes.projection(genes), self.blocks(rows, progress))

    def of_genes(self, genes: Sequence[str], rows: Rows | None = None, progress: Progress = _SILENT) -> csr_array:
        """Read the counts of some genes into memory."""
        return stacked(list(self.blocks_of(genes, rows, progress)))

    def log_normalised_sums(
        self, genes: Sequence[str], weights: NDArray[np.float32], rows: Rows | None = None, progress: Progress = _SILENT
    ) -> NDArray[np.float32]:
        """Return log1p(counts per 10,000) of some genes times `weights`; NaN for a cell without counts."""
        parts = [
            np.where(depth[:, None] > 0, values @ weights, np.nan)
            for values, depth in self.log_normalised(genes, rows, progress)
        ]
        return np.concatenate(parts, dtype=np.float32)

    def group_means(
        self, genes: Sequence[str], rows: Rows, groups: pd.Categorical, progress: Progress
    ) -> NDArray[np.float64]:
        """Return the mean log1p(counts per 10,000) of some genes in each of the `groups` of some rows."""
        sums, start = np.zeros((len(groups.categories), len(genes))), 0
        for values, _ in self.log_normalised(genes, rows, progress):
            sums += group_sums(values, groups.codes[start : (start := start + values.shape[0])], len(sums))
        return sums / np.maximum(np.bincount(groups.codes, minlength=len(sums)), 1)[:, None]

    def log_normalised(
        self, genes: Sequence[str], rows: Rows | None, progress: Progress
    ) -> Iterator[tuple[csr_array, NDArray[np.float32]]]:
        """Yield what `normalised` does, after log1p."""
        for values, depth in self.normalised(genes, rows, progress):
            np.log1p(values.data, out=values.data)
            yield values, depth

    def normalised(
        self, genes: Sequence[str], rows: Rows | None, progress: Progress
    ) -> Iterator[tuple[csr_array, NDArray[np.float32]]]:
        """Yield blocks of the counts per 10,000 of some genes, each with its cells' counts of all genes."""
        projection, is_gene = self.genes.projection(genes), self.genes.is_gene.astype(np.float32)
        for block in self.blocks(rows, progress):
            values, depth = projection(block), block @ is_gene
            values.data = 1e4 * values.data / np.repeat(depth, np.diff(values.indptr))
            yield values, depth


def find_counts(
    adata: AnnData, layer: str | None = None, screen_key: str | None = None, rows: Rows | None = None
) -> Counts:
    """Find the counts by their values, checking each screen, or each among `rows`, by itself.

    Of several matrices that hold counts of about as many genes as any, `X` is taken; then one that is
    named for counts; then the deepest. Layers such as `unspliced` are taken only if asked for.
    """
    check_anndata(adata)
    names = matrix_names(adata)
    if layer is not None and layer not in names:
        raise InputError(f"There is no matrix {layer!r}. Set layer= to one of {listed(names)}.")
    screens = screen_of_cell(adata, screen_key, strict=False)
    rows = np.arange(adata.n_obs) if rows is None else rows

    found, problems = [], []
    for name in [name for name in names if not _PARTIAL_COUNTS.search(name)] if layer is None else [layer]:
        matrix, var = matrix_with_genes(adata, name)
        if matrix is None or not len(var):
            problems.append(f"{matrix_title(name)} is empty")
            continue
        sampled = rows[_sample_rows(screens[rows], adjacent=is_lazy(matrix))]
        sample, genes = read_rows(matrix, sampled), identify_genes(var)
        expression = sample if genes.is_gene.all() else sample[:, np.flatnonzero(genes.is_gene)]
        if problem := _problem(expression, screens[sampled]):
            problems.append(f"{matrix_title(name)} holds {problem}")
        else:
            rank = (name == "X", "count" in name.lower(), float(expression.sum()))
            found.append((len(var), rank, Counts(adata, name, genes, adata.obs_names, not is_whole(sample.data))))
    if not found:
        raise InputError(f"No counts were found: {'; '.join(problems)}. {_REMEDY}")
    enough = 0.8 * max(width for width, _, _ in found)
    return max(found, key=lambda candidate: (candidate[0] >= enough, candidate[1]))[2]


def matrix_names(adata: AnnData) -> list[str]:
    """List what `layer` can be, without reading any matrix."""
    layers = sorted(name for name in adata.layers if name is not None)
    has_raw = adata.raw is not None and adata.raw.n_vars > 0  # a backed file can have an empty one for none
    return ["X", *layers, *(["raw"] if has_raw else [])]


def matrix_title(layer: str) -> str:
    """Say where a matrix is, as a user would type it."""
    return {"X": "X", "raw": "raw.X"}.get(layer, f'layers["{layer}"]')


def matrix_with_genes(adata: AnnData, name: str) -> tuple[Any, pd.DataFrame]:
    """Return one of `matrix_names`, and its `var`."""
    if name == "raw" and adata.raw is not None:
        return adata.raw.X, adata.raw.var
    return adata.X if name == "X" else adata.layers[name], adata.var


def _sample_rows(screens: pd.Categorical, adjacent: bool) -> Rows:
    """Pick rows of each screen: spread out, or `adjacent` where each row costs a whole chunk."""
    per_screen = max(16, _SAMPLED_CELLS // len(screens.categories))
    members = pd.Series(screens.codes).groupby(screens.codes).indices.values()
    picks = [
        rows[max(0, len(rows) - per_screen) // 2 :][:per_screen]
        if adjacent
        else rows[:: max(1, len(rows) // per_screen)]
        for rows in members
    ]
    return np.sort(np.concatenate(picks))


def _problem(sample: csr_array, screens: pd.Categorical) -> str | None:
    """Say what is wrong with a sample of cells, and in which screens unless in all."""
    if not sample.count_nonzero():
        return "only zeros"
    verdicts = {name: scale_problem(sample[np.flatnonzero(screens == name)]) for name in screens.unique()}
    problems = [problem for problem in verdicts.values() if problem]
    if len(problems) in (0, len(verdicts)):
        return problems[0] if problems else None
    return " and ".join(
        f"{problem} in screen {listed(name for name in verdicts if verdicts[name] == problem)}"
        for problem in dict.fromkeys(problems)
    )
