"""Identify what a notebook's code has produced: the cells, their counts and results, the screens and the model."""

import hashlib
import json
from pathlib import Path

import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import digests_of
from iris_widgets.data.count_marks import mark_counts
from iris_widgets.data.labels import class_columns
from iris_widgets.model.model import Model

_VIEW = (keys.EXPLORER_RECORD, keys.SELECTION_RECORD, keys.named(keys.EMBEDDING_RECORD, "umap"))
"""Merely looking writes these, and a copy of the cells inherits them."""


class Setting:
    """The `records` as code last wrote them, whatever clicks did to them since, and what each Explorer was `given`."""

    def __init__(self, adata: AnnData) -> None:
        self._adata = adata
        self.records = {key: store.excerpt(adata, key) for key in store.read_all(adata)}
        self.given: dict[Path, tuple[AnnData | None, Model | None]] = {}
        self._digests: dict[store.Excerpt, str] = {}

    def name(self) -> str:
        """Return a digest of the cells' names, a hyphen, and one of all the rest."""
        results = {key: own for key, own in self.records.items() if own and key not in _VIEW}
        self._digests = {own: self._digests.get(own) or _of_record(own) for own in results.values()}
        given = [
            [None if screens is None else _of_screens(screens), model and model.hash]
            for screens, model in self.given.values()
        ]
        data = digests_of(self._adata)
        whole = [data, mark_counts(self._adata), {key: self._digests[own] for key, own in results.items()}, given]
        return f"{data['cells']}-{hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()[:16]}"


def _of_screens(screens: AnnData) -> list[object]:
    return [digests_of(screens, [label.column for label in class_columns(screens).values()]), mark_counts(screens)]


def _of_record(record: store.Excerpt) -> str:
    params = json.loads(record.stored["params"])
    params["model"] = params.get("model", {}).get("hash")  # trained again, it has the same hash but another date
    digest = hashlib.sha256(json.dumps(params, sort_keys=True).encode())
    for _, table in sorted(record.stored["tables"].items()):
        digest.update(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
    for values in record.obs.values():
        digest.update(pd.util.hash_array(values).tobytes())
    return digest.hexdigest()
