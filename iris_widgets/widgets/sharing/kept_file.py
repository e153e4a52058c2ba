"""The file of kept records, and the digests that say which AnnData they belong to."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import digests_of
from iris_widgets.data.counts import matrix_with_genes
from iris_widgets.data.saving import replacing, write_h5ad
from iris_widgets.data.storage import is_lazy, read_rows
from iris_widgets.errors import InputError
from iris_widgets.widgets import catalogue

_COLUMNS, _MAPS, _REMOVED = "columns", "maps", "removed"
_SAMPLED_CELLS = 64


@dataclass(frozen=True)
class Kept:
    """The `records` by key, with None for one that was removed, and each `starting_point` that they may be added to."""

    starts: list[str]
    records: dict[str, store.Excerpt | None]

    def is_in(self, adata: AnnData) -> bool:
        """Whether an AnnData has these very results. Its choices may be older."""
        pairs = ((key, own, store.excerpt(adata, key)) for key, own in self.records.items())
        return all(
            (key == keys.EXPLORER_RECORD or own.equals(other)) if own and other else own is other
            for key, own, other in pairs
        )


def starting_point(adata: AnnData, patient: bool) -> str:
    """Identify the cells, genes and results, and a sample of the counts; of a lazily read store only if `patient`."""
    records = store.read_all(adata)
    columns = [column for record in records.values() for column in record.columns]
    # A model that is trained again has the same hash, but not the same date.
    params = {key: r.params | {"model": r.params.get("model", {}).get("hash")} for key, r in records.items()}
    digest = hashlib.sha256(json.dumps([digests_of(adata, columns), params], sort_keys=True).encode())
    for record in records.values():
        for name in sorted(record.tables):
            digest.update(pd.util.hash_pandas_object(record.tables[name]).to_numpy().tobytes())
    if not isinstance(counts := catalogue.counts_or_problem(adata, None), str):
        matrix, _ = matrix_with_genes(adata, counts.layer)
        if patient or not is_lazy(matrix):
            sample = read_rows(matrix, np.arange(0, adata.n_obs, adata.n_obs // _SAMPLED_CELLS + 1))
            digest.update(np.round(sample.sum(axis=1)).tobytes())
    return digest.hexdigest()


def write_kept(kept: Kept, file: Path) -> None:
    """Put everything into `uns`. As `obs`, the columns would need names, which take longest to write."""
    records = {key: own for key, own in kept.records.items() if own}
    uns = {
        keys.UNS: {"format_version": store.FORMAT_VERSION} | {key: own.stored for key, own in records.items()},
        keys.KEPT: kept.starts,
        _COLUMNS: {name: values for own in records.values() for name, values in own.obs.items()},
        _MAPS: {name: values for own in records.values() for name, values in own.obsm.items()},
        _REMOVED: json.dumps([key for key in kept.records if key not in records]),
    }
    with replacing(file) as scratch:
        write_h5ad(AnnData(uns=uns), scratch)


def read_kept(file: Path) -> Kept:
    """Read that, or the file of release 0.3.0, which has its columns and maps in `obs` and `obsm`."""
    try:
        kept = anndata.read_h5ad(file)
        records = store.excerpts_of(kept, kept.uns.get(_COLUMNS, kept.obs), kept.uns.get(_MAPS, kept.obsm))
        return Kept(list(kept.uns[keys.KEPT]), dict.fromkeys(json.loads(kept.uns.get(_REMOVED, "[]"))) | records)
    except (OSError, KeyError) as error:
        raise InputError(f"{file} is damaged, or holds no kept results. Move it, or keep elsewhere.") from error
