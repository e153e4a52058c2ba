"""Note the clicks on one AnnData, in any of its Explorers, and put those of an earlier run back."""

import json
from dataclasses import replace
from pathlib import Path

from anndata import AnnData

from iris_widgets.data import keys, store, watching
from iris_widgets.errors import InputError
from iris_widgets.model.model import Model, read_model
from iris_widgets.widgets.delayed import Delayed
from iris_widgets.widgets.jobs import clicking, worded
from iris_widgets.widgets.keeping import files
from iris_widgets.widgets.keeping.migration import migrate
from iris_widgets.widgets.keeping.setting import Setting
from iris_widgets.widgets.session import Session

_REMEDY = "Set keep= to a folder that can be written, or to False."
_WAITING = "Clicks of an earlier run come back once the notebook has given the results that they were made on."
_ELSEWHERE = "The clicks of an earlier run were made on other cells. They come back with those."


def keep_clicks(session: Session, folder: Path, named: bool) -> None:
    """Give a session the keeper that its AnnData has already, or else a new one, and bring back what fits."""
    keepers = [watcher for watcher in watching.watchers() if isinstance(watcher, Keeper)]
    own = [keeper for keeper in keepers if keeper.adata is session.adata and (keeper.folder == folder or not named)]
    for earlier in keepers:
        if earlier.folder == folder and earlier not in own:  # its cell was run again, on another AnnData
            earlier.stop()
    keeper = session.keeper = own[0] if own else Keeper(session.adata, folder, named)
    keeper.setting.given[folder] = session.screens, session.given_model
    if named:
        try:
            folder.mkdir(exist_ok=True)
            migrate(folder, session.adata, keeper.setting)
        except OSError as error:
            raise InputError(f"Results cannot be kept in {folder}: {error.strerror or error}. {_REMEDY}") from error
    keeper.catch_up()


class Keeper:
    """Writes records, without the counts, soon after each click. In a `named` folder, later code counts as clicks."""

    def __init__(self, adata: AnnData, folder: Path, named: bool) -> None:
        self.adata, self.folder, self.setting, self._named = adata, folder, Setting(adata), named
        self._clicked: set[str] = set()
        self._name: str | None = None
        self._met: set[Path] = set()
        """The files that this run has read or written."""
        self._unwritten: dict[Path, files.Records] = {}
        self._models: set[Model] = set()
        self._writing = Delayed(self._write)
        self._offered = False
        watching.watch(self)

    def stored(self, key: str) -> None:
        """Note a write, as a click or as part of the setting."""
        with store.lock:
            if key == keys.UNS:
                return
            if not clicking.get():
                self._name = None
                if not self._named:
                    self.setting.records[key] = store.excerpt(self.adata, key)
                    self._clicked.discard(key)
                    return
            self._clicked.add(key)
            self._note()

    def look_again(self) -> None:
        """Do nothing: `catch_up` follows each cell."""

    def catch_up(self) -> None:
        """Put back the clicks of the present setting, once. If the latest ones are of another, say so."""
        with store.lock:
            self._name = None
            if not (waiting := [file for file in files.clicks_files(self.folder) if file not in self._met]):
                return
            if restored := self._file() in waiting:
                self._restore(self._file())
            if (restored or not self._offered) and (latest := files.clicks_files(self.folder)[-1]) not in self._met:
                same_cells = latest == self._latest_of_these_cells()
                self._tell("warning", *(_WAITING, "Bring them back now", "bring_back") if same_cells else [_ELSEWHERE])
            self._offered = True

    def bring_back(self) -> None:
        """Put back the latest clicks on these cells, although the code has given other results since."""
        if file := self._latest_of_these_cells():
            self._restore(file, trusted=False)
            self._note()

    def start_afresh(self) -> None:
        """Undo all clicks, and set the kept files aside."""
        added = [store.excerpt(self.adata, key) for key in self._clicked - self.setting.records.keys()]
        for own in filter(None, added):
            for name in own.obsm:
                self.adata.obsm.pop(name, None)
        undone, self._clicked, self._unwritten = self._clicked, set(), {}
        store.adopt(self.adata, {key: self.setting.records.get(key) for key in undone})
        for session in self._sessions():
            session.model = session.given_model
            session.resume()
        self._tell("success", f"This starts afresh. What was kept is now in {files.set_aside(self.folder)}")

    def leave(self) -> None:
        """Write what is waiting, and stop if the last Explorer has gone."""
        self._writing.finish() if self._sessions() else self.stop()

    def stop(self) -> None:
        """Write what is waiting, and no more."""
        watching.unwatch(self)
        self._writing.finish()

    def _sessions(self) -> list[Session]:
        return [own for own in watching.watchers(self.adata) if isinstance(own, Session) and own.keeper is self]

    def _tell(self, *message: str) -> None:
        for session in self._sessions():
            session.tell(*message)
            session.refresh()

    def _file(self) -> Path:
        self._name = self._name or self.setting.name()
        return files.clicks_file(self.folder, self._name)

    def _latest_of_these_cells(self) -> Path | None:
        cells = (self._name or self.setting.name()).partition("-")[0]
        return next(reversed(files.clicks_files(self.folder, cells)), None)

    def _note(self) -> None:
        if (file := self._file()) in self._met or not file.exists():  # otherwise it is yet to be put back
            self._met.add(file)
            self._unwritten[file] = {key: store.excerpt(self.adata, key) for key in self._clicked}
            held = (own.model for own in self._sessions() if own.model is not own.given_model)
            self._models |= {model for model in held if model and not model.path}
            self._writing.ask()

    def _restore(self, file: Path, trusted: bool = True) -> None:
        self._met.add(file)
        try:
            records = dict(files.read_records(file))
        except InputError as error:
            self._tell("error", str(error))
            return
        for key, own in list(records.items()):
            if own and key.startswith(keys.EMBEDDING_RECORD) and own.obsm.keys() & self.adata.obsm.keys():
                del records[key]  # the user's own by now: a click only ever adds an embedding
        store.adopt(self.adata, records if trusted else _doubted(records))
        self._clicked |= records.keys()
        for session in self._sessions():
            wanted = (session.last_model or {}).get("hash") if keys.MODEL_RECORD in records else None
            if wanted and (folder := files.kept_model(self.folder, wanted)):
                session.model = replace(read_model(folder), path=None)
            session.resume()
        self._tell("success", "What you did in the last run is back.", "Start afresh", "start_afresh")

    def _write(self) -> None:
        with store.lock:
            unwritten, models, self._unwritten, self._models = self._unwritten, self._models, {}, set()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for model in (model for model in models if not files.kept_model(self.folder, model.hash)):
                replace(model).save(files.model_folder(self.folder, model))  # a copy, so it still counts as unsaved
            for file, records in unwritten.items():
                files.write_records(records, file)
            if not self._named:
                files.prune(self.folder)
        except Exception as error:  # this runs in a thread, where nobody would see it
            self._tell("error", f"The latest results are not kept yet. {worded(error)}. {_REMEDY}")


def _doubted(records: files.Records) -> files.Records:
    """Mark as stale what rests on anything but these records, unless it has digests by which that is judged."""
    own = {name for key, record in records.items() if record for name in (keys.whole_record(key), *record.obs)}
    return {
        key: replace(record, stored={**record.stored, "stale": True})
        if record and set(record.stored["derived_from"]) - own and "basis" not in json.loads(record.stored["params"])
        else record
        for key, record in records.items()
    }
