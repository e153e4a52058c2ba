"""What one Explorer and its panels share. Results and choices live in the AnnData, not here."""

from collections.abc import Callable, Hashable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from anndata import AnnData

from iris_widgets.data import keys, store, watching
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress
from iris_widgets.widgets.fingerprint import fingerprint
from iris_widgets.widgets.jobs import Job

if TYPE_CHECKING:
    from distributed import Client

    from iris_widgets.widgets.keeping.keeper import Keeper

State = dict[str, Any]
Part = Callable[["Session"], State]
_P = ParamSpec("_P")
_T = TypeVar("_T")


class Session(Progress):
    """The data, the model, the running jobs and the messages on screen.

    It is also the reporter of work that is done at once, without a job.
    """

    def __init__(self, adata: AnnData, screens: AnnData | None, model: Model | None, client: "Client | None") -> None:
        self.adata, self.screens, self.client = adata, screens, client
        self.model: Model | None = model or self._model_of_another_explorer()
        self.given_model = model
        self.keeper: Keeper | None = None
        self.jobs: dict[str, Job] = {}
        self.notice: State | None = None
        self.offered_checkpoints: list[State] = []
        self.resume()
        self.script_open = self.share_open = self.values_wanted = False
        self.fetched: State = {}
        self.saved_to: Path | None = None
        self.search = ""
        self.ticket = ""
        self.selections_made = 0
        self.memos: dict[str, tuple[Hashable, Any]] = {}
        self.listeners: list[Callable[[bool], None]] = []
        self._seen = self._fingerprints()
        watching.watch(self)

    @property
    def choices(self) -> State:
        """What the user chose by clicking, as stored in the AnnData."""
        record = store.read(self.adata, keys.EXPLORER_RECORD)
        return record.params if record else {}

    @property
    def last_model(self) -> State | None:
        """The summary of the model that these cells knew last."""
        record = store.read(self.adata, keys.MODEL_RECORD) or store.read(self.adata, keys.PREDICTION_RECORD)
        return record.params["model"] if record else None

    def resume(self) -> None:
        """Go to the step that was open last, or to the first that there is to do."""
        self.step: str = self.choices.get("step") or self._first_step()

    def choose(self, **choices: Any) -> None:
        """Store choices."""
        with store.lock:
            store.write(self.adata, keys.EXPLORER_RECORD, self.choices | choices, progress=self)

    def note_model(self, model: Model) -> None:
        """Record a model and its path in the AnnData, keeping the table that it was trained from."""
        record = store.read(self.adata, keys.MODEL_RECORD)
        table = record.params["table"] if record and record.params["model"]["hash"] == model.hash else None
        store.write(self.adata, keys.MODEL_RECORD, {"model": model.summary(), "table": table}, progress=self)

    def tell(self, kind: str, text: str, button: str = "", action: str = "", /, **arguments: Any) -> None:
        """Show a message, with any button that calls an action."""
        confirm = {"label": button, "action": action, "args": arguments} if button else None
        self.notice = {"kind": kind, "text": text, "confirm": confirm}

    def ask(self, text: str, button: str, action: Callable[..., None], /, **arguments: Any) -> None:
        """Show a warning, with a button that goes ahead by calling an action."""
        self.tell("warning", text, button, action.__name__, **arguments)

    def warn(self, message: str) -> None:
        """Show a warning."""
        self.tell("warning", message)

    def start(self, name: str, work: Callable[[Job], object], imports: tuple[str, ...] = ()) -> None:
        """Start a job, unless that one is running already, as after a double click.

        The heavy modules that it needs are imported first, in this thread. Two threads that import
        the same package can fail on each other's locks, and the other one may be the user's cell.
        """
        with store.lock:
            if name in self.jobs and self.jobs[name].status == "running":
                return
            job = Job(work, lambda job: self.refresh(jobs_only=job.status in ("running", "cancelled")))
            self.jobs[name] = job
            self.refresh()
            try:
                for module in imports:
                    import_module(module)
            finally:
                job.thread.start()

    def stored(self, key: str) -> None:
        """Show a record that was just written, by this Explorer or by anything else."""
        with store.lock:
            if key == keys.SELECTION_RECORD:
                self.selections_made += 1
            elif key != keys.EXPLORER_RECORD:
                self.memos.clear()
            self.refresh()

    def look_again(self) -> None:
        """Show what a notebook cell changed behind our back, if anything."""
        with store.lock:
            noted = self.last_model
            if self.model and self.model.path and noted and noted["hash"] == self.model.hash and not noted["path"]:
                self.note_model(self.model)  # it was saved from code
            if (now := self._fingerprints()) != self._seen:
                self._seen = now
                self.memos.clear()
                self.refresh()

    def refresh(self, jobs_only: bool = False) -> None:
        """Bring every widget up to date."""
        for listener in list(self.listeners):
            listener(jobs_only)

    def close(self) -> None:
        """Cancel the jobs and stop watching."""
        watching.unwatch(self)
        for job in self.jobs.values():
            job.cancel()
        if self.keeper:
            self.keeper.leave()

    def _model_of_another_explorer(self) -> Model | None:
        """Find the last model while it is in memory, so that running the cell again does not lose it."""
        wanted = (self.last_model or {}).get("hash")
        held = (other.model for other in watching.watchers() if isinstance(other, Session))
        return next((model for model in held if model and model.hash == wanted), None)

    def _fingerprints(self) -> tuple[object, ...]:
        return fingerprint(self.adata), fingerprint(self.screens)

    def _first_step(self) -> str:
        if store.read_all(self.adata, keys.PREDICTION_RECORD) or store.read_all(self.adata, keys.RESPONSE_RECORD):
            return "explore"
        return "screens" if self.screens is not None and self.model is None else "predict"


def memoised(function: Callable[Concatenate[Session, _P], _T]) -> Callable[Concatenate[Session, _P], _T]:
    """Keep a function's last result until its arguments or the data change."""
    name = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def remembering(session: Session, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        key = (args, tuple(kwargs.items()))
        with store.lock:
            if name not in session.memos or session.memos[name][0] != key:
                session.memos[name] = (key, function(session, *args, **kwargs))
            result: _T = session.memos[name][1]
        return result

    return remembering
