"""Keep an Explorer's results in a folder, so that running the notebook again brings them back."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from weakref import WeakValueDictionary

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.saving import StrPath, save
from iris_widgets.errors import InputError
from iris_widgets.model.model import read_model, saved_hash
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import worded
from iris_widgets.widgets.session import Session
from iris_widgets.widgets.sharing.delayed import Delayed

_RESULTS, _MODEL = "iris_kept.h5ad", "iris_model"
_SAMPLED_CELLS = 64
_keepers: WeakValueDictionary[Path, "Keeper"] = WeakValueDictionary()


class Keeper:
    """Writes the results, without the counts, shortly after each change.

    They are brought back only into an AnnData that is as this one was before the first click.
    """

    def __init__(self, session: Session, folder: StrPath) -> None:
        self.adata, self._session, self._folder = session.adata, session, Path(folder).expanduser().resolve()
        try:
            self._folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Results cannot be kept in {self._folder}: {error.strerror}. Name a folder.") from error
        if earlier := _keepers.get(self._folder):
            earlier.close()
        self._start = self._restore()
        self._writing = Delayed(self._write)
        _keepers[self._folder] = self
        store.watch(self)

    def stored(self, key: str) -> None:
        """Note a change."""
        self._writing.ask()

    def look_again(self) -> None:
        """Do nothing: only results are kept, and those are announced."""

    def close(self) -> None:
        """Write what is waiting, and stop."""
        store.unwatch(self)
        self._writing.finish()

    def _restore(self) -> str:
        """Return the digest of the AnnData before its first click."""
        session, now = self._session, _digest(self.adata)
        if not (file := self._folder / _RESULTS).exists():
            return now
        try:
            kept = anndata.read_h5ad(file)
            start, end = kept.uns[keys.KEPT]
        except (OSError, KeyError) as error:
            raise InputError(f"{file} is damaged, or holds no kept results. Move it, or keep elsewhere.") from error
        if now == start != end:
            store.adopt(self.adata, kept)
            session.resume()
            session.tell("success", f"Your results are back, from {self._folder}")
        elif now != end:
            session.warn(
                "The cells, counts or earlier results are not those that the kept results came from, "
                f"so this starts afresh. The kept ones are now in {self._set_aside()}"
            )
            return now
        noted = session.last_model
        if session.model is None and noted and saved_hash(str(self._folder / _MODEL)) == noted["hash"]:
            session.model = read_model(self._folder / _MODEL)  # the noted path is wrong once the folder has moved
        return str(start)

    def _set_aside(self) -> Path:
        (aside := self._folder / f"until {datetime.now():%Y-%m-%d %H.%M.%S.%f}").mkdir()
        for name in (_RESULTS, _MODEL):
            if (self._folder / name).exists():
                (self._folder / name).rename(aside / name)
        return aside

    def _write(self) -> None:
        session = self._session
        try:
            with store.lock:
                if (model := session.model) and model.path is None and session.last_model:
                    model.save(self._folder / _MODEL)
                    session.note_model(model)
                kept = store.results_only(self.adata)
                kept.uns[keys.KEPT] = [self._start, _digest(self.adata)]
                save(kept, self._folder / _RESULTS, progress=False)
        except Exception as error:  # this runs in a thread, where nobody would see it
            session.tell("error", f"The latest results are not kept yet. {worded(error)}")
            session.refresh()


def _digest(adata: AnnData) -> str:
    """Identify the cells, the genes, a sample of the counts, and the results."""
    records = store.read_all(adata)
    columns = [column for record in records.values() for column in record.columns]
    # A model that is trained again has the same hash, but not the same date.
    params = {key: r.params | {"model": r.params.get("model", {}).get("hash")} for key, r in records.items()}
    digest = hashlib.sha256(json.dumps([basis_of(adata, columns), params], sort_keys=True).encode())
    for record in records.values():
        for name in sorted(record.tables):
            digest.update(pd.util.hash_pandas_object(record.tables[name]).to_numpy().tobytes())
    if not isinstance(counts := catalogue.counts_or_problem(adata, None), str):
        for block in counts.blocks(np.arange(0, adata.n_obs, adata.n_obs // _SAMPLED_CELLS + 1)):
            digest.update(np.round(block.sum(axis=1)).tobytes())
    return digest.hexdigest()
