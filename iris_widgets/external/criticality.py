"""Which group of cells is near a tipping point, after BioTIP (Yang et al. 2022) and Mojtahedi et al. 2016."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.columns import as_list
from iris_widgets.data.conventions import AUTO, CELL_TYPE, members, named_or_likely
from iris_widgets.data.counts import find_counts
from iris_widgets.data.expression import own_genes, own_names
from iris_widgets.data.storage import stacked
from iris_widgets.data.transforms import mean_and_variance, some_rows
from iris_widgets.errors import InputError, checked_seed, listed
from iris_widgets.external.database import read_database
from iris_widgets.metrics import Doubles
from iris_widgets.progress import Progress, reporting

LEAST_CELLS, _MOST_CELLS = 40, 400
_CANDIDATES, _MODULE_SIZES, _LEAST_SHARE = 200, (10, 80), 0.1
_DRAWS = 20


def criticality(
    adata: AnnData,
    groupby: str = AUTO,
    genes: Iterable[str] | None = None,
    *,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
) -> pd.DataFrame:
    """Find each group's index of criticality, in groups of 40 or more cells. Writes the record `criticality`.

    The index is the mean absolute correlation between some genes, over the mean correlation between cells in
    those genes, both shrunk. `genes` gives one list for all groups. By default each group has its own variable,
    tightly correlated module, which is chosen in half of its cells and measured in the other half.

    Returns
    -------
    For each `group`: the `index`, its mean over `random` sets of as many genes, the `gene_correlation` and
    `cell_correlation`, the `cells` that it was measured in, its `genes`, and the `factors` among those.
    """
    store.check_writable(adata)
    rng, cells = np.random.default_rng(checked_seed(seed)), adata.obs_names
    column = named_or_likely(adata, groupby, CELL_TYPE)
    groups = {
        name: own for name, own in members(adata, column, np.arange(len(cells))).items() if len(own) >= LEAST_CELLS
    }
    if len(groups) < 2:
        raise InputError(
            f"Two groups of {LEAST_CELLS} or more cells are needed. Set groupby= to one of {listed(adata.obs, 30)}."
        )

    with reporting(progress) as reporter:
        reporter.stage("Finding modules", len(groups))
        counts, names = own_genes(found := find_counts(adata, layer))
        given = None if genes is None else own_names(found, as_list(genes))
        if given is not None and not 3 <= len(given) <= _CANDIDATES:
            raise InputError(f"The index needs 3 to {_CANDIDATES} genes, and there are {len(given)}. Change the list.")
        halves = []
        for own in groups.values():
            rows = some_rows(own, _MOST_CELLS, rng)
            values = stacked([block for block, _ in counts.log_normalised(names, rows, Progress())])[
                rng.permutation(len(rows))
            ]
            halves.append((values[::2], values[1::2]) if given is None else (values, values))
        variances = np.array([mean_and_variance(first)[1] for first, _ in halves])
        identity = dict(zip(counts.genes.table["gene"], found.genes.table["gene"], strict=True))
        factors, results = set(read_database(None)[-1]["from"]), []
        for name, (first, second), variance in zip(groups, halves, variances, strict=True):
            seen = np.flatnonzero(np.bincount(first.indices, minlength=len(names)) >= _LEAST_SHARE * first.shape[0])
            if len(seen) < 2 * _MODULE_SIZES[0]:
                raise InputError(f"Only {len(seen)} genes are seen in a tenth of the cells of {name!r}. Leave it out.")
            if given is None:
                excess = (variance + 0.1) / ((variances.sum(0) - variance) / (len(groups) - 1) + 0.1)
                candidates = seen[np.argsort(-excess[seen], kind="stable")[:_CANDIDATES]]
                module = candidates[_module(first[:, candidates].toarray())]
            else:
                module = pd.Index(names).get_indexer(pd.Index(given))
            index, *parts = index_of(second[:, module].toarray())
            random = [index_of(second[:, rng.permutation(seen)[: len(module)]].toarray())[0] for _ in range(_DRAWS)]
            chosen = [names[at] for at in module]
            lists = (" ".join(chosen), " ".join(gene for gene in chosen if identity[gene] in factors))
            results.append((name, index, np.mean(random), *parts, second.shape[0], *lists))
            reporter.advance()
        columns = ["group", "index", "random", "gene_correlation", "cell_correlation", "cells", "genes", "factors"]
        table = pd.DataFrame(results, columns=columns)
        arguments = {"groupby": column, "genes": given, "layer": layer, "seed": seed}
        params = {"arguments": arguments, "basis": basis_of(adata, [column])}
        store.write(adata, keys.CRITICALITY_RECORD, params, tables={"groups": table}, cells=cells, progress=reporter)
    return table


def index_of(values: NDArray[np.floating]) -> tuple[float, float, float]:
    """Return the index of cells by genes, and its two parts. Genes' correlations shrink to 0, and cells' to 1."""
    between_genes, between_cells = np.abs(_shrunk(values, 0)).mean(), _shrunk(values.T, 1).mean()
    return between_genes / max(between_cells, 0.01), between_genes, between_cells


def _shrunk(values: NDArray[np.floating], target: float) -> Doubles:
    """Return the correlations of all pairs of columns, shrunk as Schaefer and Strimmer (2005) advise."""
    n, z, pairs = len(values), _standardised(values), np.triu_indices(values.shape[1], 1)
    products, squares = (z.T @ z)[pairs], (np.square(z).T @ np.square(z))[pairs]
    correlations, noise = products / (n - 1), np.sum(n * squares - products**2) / (n - 1) ** 3
    shrinkage = np.clip(noise / max(np.sum((correlations - target) ** 2), 1e-12), 0, 1)
    return np.asarray(shrinkage * target + (1 - shrinkage) * correlations)


def _standardised(values: NDArray[np.floating]) -> Doubles:
    spread = values.std(0, float, ddof=1)
    return np.asarray((values - values.mean(0, float)) / np.where(spread > 0, spread, 1))


def _module(values: NDArray[np.floating]) -> list[int]:
    """Pick the branch of the genes' tree that varies most, and is most correlated within against without."""
    from scipy.cluster import hierarchy

    z = _standardised(values)
    alike = np.abs(z.T @ z / (len(z) - 1)).clip(max=1) * (1 - np.eye(z.shape[1]))
    _, branches = hierarchy.to_tree(hierarchy.ward(1 - alike[np.triu_indices(len(alike), 1)]), rd=True)

    def merit(module: list[int]) -> float:
        inside, size = alike[np.ix_(module, module)].sum(), len(module)
        outside = (alike[module].sum() - inside) / max(len(alike) - size, 1)
        return float(values[:, module].std(0).mean() * inside / (size - 1) / max(outside, 1e-9))

    modules = [branch.pre_order() for branch in branches if _MODULE_SIZES[0] <= branch.count <= _MODULE_SIZES[1]]
    return sorted(max(modules or [list(range(len(alike)))], key=merit))
