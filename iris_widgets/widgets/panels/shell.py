"""The frame around the steps: navigation, messages, saving, and the Python for what was done."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from iris_widgets.data.exports import FileDiffersError
from iris_widgets.data.saving import save
from iris_widgets.errors import InputError
from iris_widgets.model.calls import OUTDATED
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.script import script
from iris_widgets.widgets.session import Part, Session, State

STEPS = ("screens", "train", "predict", "explore", "validate", "explain", "history", "protocol", "signals")


def shell(session: Session) -> State:
    """Describe the frame."""
    has_model = bool(session.model or session.last_model)
    return {
        "step": session.step,
        "done": {"screens": has_model, "train": has_model, "predict": bool(catalogue.results(session))},
        "data": catalogue.describe_data(session.adata, catalogue.own_counts(session)),
        "colours": catalogue.colours(session),
        "notice": session.notice,
        "outdated": outdated(session),
        "savePath": str(session.saved_to or "iris_results.h5ad"),
        "script": script(session.adata, session.screens is session.adata) if session.script_open else None,
    }


def outdated(session: Session) -> str | None:
    """Say so if the shown calls or scores came from other counts."""
    return OUTDATED if (shown := catalogue.shown_result(session)) and shown.outdated else None


def jobs(session: Session) -> State:
    """Describe the last job of each kind."""
    return {name: job.state() for name, job in list(session.jobs.items())}


def go(session: Session, step: str) -> None:
    """Show a step, and open on it next time."""
    session.step = step
    session.choose(step=step)


def choose(session: Session, **choices: Any) -> None:
    """Store what a menu or a tick box was set to."""
    session.choose(**choices)


def cancel(session: Session, number: int) -> None:
    """Cancel a job, by its number: a request that waited behind a cell must not stop that job's successor."""
    for job in list(session.jobs.values()):
        if job.number == number:
            job.cancel()


def dismiss(session: Session, job: str | None = None) -> None:
    """Remove a finished job's messages. The notice goes with any action."""
    if job in session.jobs and session.jobs[job].status != "running":
        del session.jobs[job]


def show_script(session: Session, shown: bool) -> None:
    """Open or close the Python drawer."""
    session.script_open = shown


def bring_back(session: Session) -> None:
    """Take the clicks of an earlier run, whatever they were made on."""
    if session.keeper:
        session.keeper.bring_back()


def start_afresh(session: Session) -> None:
    """Undo what was brought back from an earlier run."""
    if session.keeper:
        session.keeper.start_afresh()


def export(session: Session, action: Callable[..., None], path: str, write: Callable[[Path], Path]) -> None:
    """Write a file, but ask before that replaces other content."""
    try:
        session.tell("success", f"Exported to {write(typed_path(path))}")
    except FileDiffersError:
        session.ask(f"{typed_path(path)} exists, with other content.", "Replace it", action, path=path, overwrite=True)


def typed_path(text: str) -> Path:
    """Read a path as it was typed or pasted."""
    if not (path := text.strip().strip("\"'")):
        raise InputError("Type a path first.")
    return Path(path).expanduser().resolve()


def save_data(session: Session, path: str, replace: bool = False) -> None:
    """Save the AnnData."""
    target = typed_path(path)
    if target.is_file() and not replace and target != session.saved_to:
        session.ask(f"{target} exists already.", "Replace it", save_data, path=path, replace=True)
        return

    def work(job: Job) -> None:
        save(session.adata, target, progress=job)
        session.saved_to = target
        session.tell("success", f"Saved the cells, results and view to {target}")

    session.start("save", work)


PARTS: tuple[Part, ...] = (shell, jobs)
ACTIONS = (go, choose, dismiss, show_script, bring_back, start_afresh, save_data)
