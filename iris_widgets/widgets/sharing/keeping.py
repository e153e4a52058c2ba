"""Keep what an Explorer did in a folder, so that running the notebook again brings it back."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from weakref import WeakValueDictionary

import pandas as pd

from iris_widgets.data import keys, store, watching
from iris_widgets.errors import InputError
from iris_widgets.model.model import read_model, saved_hash
from iris_widgets.widgets.jobs import clicking, worded
from iris_widgets.widgets.session import Session
from iris_widgets.widgets.sharing.delayed import Delayed
from iris_widgets.widgets.sharing.kept_file import Kept, read_kept, starting_point, write_kept

_RESULTS, _MODEL = "iris_kept.h5ad", "iris_model"
_REMEDY = "Set keep= to a folder that can be written, or to False."
_keepers: WeakValueDictionary[Path, "Keeper"] = WeakValueDictionary()


class Keeper:
    """Writes records, without the counts, shortly after each change.

    They are brought back only into an AnnData that is as this one was before the first click. Where the user
    `named` the folder, it gets every result. Otherwise it gets only those of clicks, since Run All repeats the code.
    """

    def __init__(self, session: Session, folder: Path, named: bool) -> None:
        self.adata, self._session, self._folder, self._named = session.adata, session, folder, named
        self._writing, self.kept = Delayed(self._write), Kept([], {})
        self._cells: pd.Index = session.adata.obs_names
        self._replaced: dict[str, store.Excerpt | None] = {}
        if earlier := _keepers.get(folder):
            earlier.close()
        try:
            if named:
                folder.mkdir(exist_ok=True)
            if earlier and earlier.adata is self.adata and earlier._cells.equals(self.adata.obs_names):
                self.kept = earlier.kept  # only the Explorer's cell was run again
            elif (folder / _RESULTS).exists():
                self.kept = self._restored()
        except OSError as error:
            text = f"Results cannot be kept in {folder}: {error.strerror}. {_REMEDY}"
            if named:
                raise InputError(text) from error
            session.warn(text)
        _keepers[folder] = self
        watching.watch(self)

    def begin(self) -> None:
        """Note the starting point, unless that is known. It can wait until the browser has something to draw."""
        if not self.kept.starts:
            self.kept.starts.append(starting_point(self.adata, self._named))

    def stored(self, key: str) -> None:
        """Take note of a record as it is now, and of what it has made stale."""
        if key == keys.UNS or not (self._named or clicking.get()):
            return
        with store.lock:
            if not self._cells.equals(self.adata.obs_names):
                self._session.warn("The cells have changed. Run the Explorer's cell again to keep further clicks.")
                self._session.refresh()
                return
            self.kept.records.update(self._still_kept() | {key: store.excerpt(self.adata, key)})
        self._writing.ask()

    def look_again(self) -> None:
        """Do nothing: only results are kept, and those are announced."""

    def close(self) -> None:
        """Write what is waiting, and stop."""
        watching.unwatch(self)
        self._writing.finish()

    def start_afresh(self) -> None:
        """Undo the restoring, and set the kept files aside."""
        session, untouched = self._session, self._still_kept()
        store.adopt(self.adata, {key: old for key, old in self._replaced.items() if key in untouched})
        self.kept.records.clear()
        session.model = session.given_model
        session.resume()
        session.tell("success", f"This starts afresh. What was kept is now in {self._set_aside()}")

    def _still_kept(self) -> dict[str, store.Excerpt | None]:
        """Return, as they are now, the kept records that no code has replaced since."""
        pairs = {key: (old, store.excerpt(self.adata, key)) for key, old in self.kept.records.items()}
        return {
            key: now
            for key, (old, now) in pairs.items()
            if (old and old.stored["params"]) is (now and now.stored["params"])
        }

    def _restored(self) -> Kept:
        session, now = self._session, starting_point(self.adata, self._named)
        try:
            kept = read_kept(self._folder / _RESULTS)
        except InputError:
            if self._named:
                raise
            kept = Kept([], {})
        if now in kept.starts:
            self._replaced = {key: store.excerpt(self.adata, key) for key in kept.records}
            store.adopt(self.adata, kept.records)
            session.resume()
            session.tell("success", "What you did in the last run is back.", "Start afresh", "start_afresh")
        elif kept.starts and kept.is_in(self.adata):  # the cells were saved with them, and read again
            kept.starts.append(now)
        else:
            session.warn(
                "The cells, counts or earlier results are not those that the kept results came from, "
                f"so this starts afresh. The kept ones are now in {self._set_aside()}"
            )
            return Kept([now], {})
        wanted, folder = (session.last_model or {}).get("hash"), self._folder / _MODEL
        if wanted and wanted == saved_hash(str(folder)) and wanted != (session.model and session.model.hash):
            session.model = replace(read_model(folder), path=folder if self._named else None)
        return kept

    def _set_aside(self) -> Path:
        (aside := self._folder / f"until {datetime.now():%Y-%m-%d %H.%M.%S.%f}").mkdir()
        for name in (_RESULTS, _MODEL):
            if (self._folder / name).exists():
                (self._folder / name).rename(aside / name)
        return aside

    def _write(self) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with store.lock:
                self._write_model()
                kept = replace(self.kept, records=dict(self.kept.records))
            write_kept(kept, self._folder / _RESULTS)
        except Exception as error:  # this runs in a thread, where nobody would see it
            self._session.tell("error", f"The latest results are not kept yet. {worded(error)}. {_REMEDY}")
            self._session.refresh()

    def _write_model(self) -> None:
        """Save a model that is nowhere else. In a folder that the user does not know of, it still counts as unsaved."""
        session, folder = self._session, self._folder / _MODEL
        if not ((model := session.model) and model.path is None and session.last_model):
            return
        if self._named:
            model.save(folder)
            session.note_model(model)
            self.kept.records[keys.MODEL_RECORD] = store.excerpt(self.adata, keys.MODEL_RECORD)  # even while closing
        elif model is not session.given_model and saved_hash(str(folder)) != model.hash:
            replace(model).save(folder)
