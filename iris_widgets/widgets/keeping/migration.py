"""Open a folder of release 0.3.0, whose one file names its starting point in another way."""

import hashlib
import json
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import digests_of
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.keeping.files import clicks_file
from iris_widgets.widgets.keeping.setting import Setting

_FILE, _SAMPLED_CELLS = "iris_kept.h5ad", 64


def migrate(folder: Path, adata: AnnData, setting: Setting) -> None:
    """Give the file the name of the setting, if it was started from this very AnnData."""
    if (file := folder / _FILE).exists() and anndata.read_h5ad(file).uns[keys.KEPT][0] == _starting_point(adata):
        file.rename(clicks_file(folder, setting.name()))


def _starting_point(adata: AnnData) -> str:
    records = store.read_all(adata)
    columns = [column for record in records.values() for column in record.columns]
    params = {key: r.params | {"model": r.params.get("model", {}).get("hash")} for key, r in records.items()}
    digest = hashlib.sha256(json.dumps([digests_of(adata, columns), params], sort_keys=True).encode())
    for record in records.values():
        for name in sorted(record.tables):
            digest.update(pd.util.hash_pandas_object(record.tables[name]).to_numpy().tobytes())
    if not isinstance(counts := catalogue.counts_or_problem(adata, None), str):
        for block in counts.blocks(np.arange(0, adata.n_obs, adata.n_obs // _SAMPLED_CELLS + 1)):
            digest.update(np.round(block.sum(axis=1)).tobytes())
    return digest.hexdigest()
