"""Read genes under the data's own names. Models sum paralogues such as Ins1 and Ins2, which a marker must not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.counts import Counts, find_counts
from iris_widgets.data.names import undecorate
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress


def own_genes(counts: Counts) -> tuple[Counts, list[str]]:
    """Return counts whose genes are their own readable names, and those names."""
    table = counts.genes.table
    pairs = zip(table["name"].tolist(), table["gene"].tolist(), strict=True)
    names = [gene and (undecorate(name)[0] or gene) for name, gene in pairs]
    renamed = replace(counts, genes=replace(counts.genes, table=table.assign(gene=names)))
    return renamed, [name for name in dict.fromkeys(names) if name]


def own_names(counts: Counts, typed: Sequence[str]) -> list[str]:
    """Find genes in any spelling or species, and return the data's names for them."""
    by_case, identity = {name.upper(): name for name in own_genes(counts)[1]}, counts.genes.lookup(typed)
    by_identity = {gene: name for name, gene in counts.genes.display_names().items()}
    found = {name: by_case.get(name.upper()) or by_identity.get(identity[name], "") for name in typed}
    if absent := [name for name, own in found.items() if not own]:
        raise InputError(f"These cells do not measure {listed(absent)}. Check the spelling, or leave them out.")
    return list(dict.fromkeys(found.values()))


def expression_of(
    adata: AnnData, typed: Sequence[str], rows: Rows, layer: str | None, progress: Progress
) -> tuple[list[str], NDArray[np.float32]]:
    """Return the data's names for some genes, and their log1p(counts per 10,000)."""
    names = own_names(counts := find_counts(adata, layer, rows=rows), typed)
    return names, np.vstack(
        [block.toarray() for block, _ in own_genes(counts)[0].log_normalised(names, rows, progress)]
    )
