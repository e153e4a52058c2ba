"""Step 1, continued: the fast recipe, or the paper's with its settings."""

from typing import Any

from iris_widgets.model.paper.settings import LARGEST, PaperSettings, paper_settings
from iris_widgets.widgets.panels import screens
from iris_widgets.widgets.session import Part, Session, State


def recipe(session: Session) -> State:
    """Describe the paper's settings, if that recipe is chosen."""
    if session.screens is None or not (settings := chosen_settings(session)):
        return {"paper": None}
    covariates = [{"name": name, "ticked": name in settings.covariates} for name in _possible_covariates(session)]
    sizes = {"architecture": settings.architecture, "largest": LARGEST}
    return {"paper": {"covariates": covariates, "epochs": list(settings.epochs), **sizes}}


def chosen_settings(session: Session) -> PaperSettings | None:
    """Return the paper's settings, or None for the fast recipe."""
    return _settings(session, session.choices.get("paper", {})) if session.choices.get("recipe") == "paper" else None


def set_paper(session: Session, **changes: Any) -> None:
    """Change the paper's `covariates`, `architecture` or `epochs`."""
    stored = session.choices.get("paper", {}) | changes
    _settings(session, stored)
    session.choose(paper=stored)


def _settings(session: Session, stored: State) -> PaperSettings:
    """Read stored settings, without the columns and pathways that have gone since."""
    labels = {name: label.column for name, label in screens.chosen_labels(session).items()}
    covariates, possible = stored.get("covariates"), _possible_covariates(session)
    return paper_settings(
        screens.loaded_screens(session),
        labels,
        covariates and [name for name in covariates if name in possible],
        {name: sizes for name, sizes in stored.get("architecture", {}).items() if name in labels},
        stored.get("epochs"),
    )


def _possible_covariates(session: Session) -> list[str]:
    taken = {screens.screen_key(session), *(label.column for label in screens.chosen_labels(session).values())}
    return [name for name in screens.columns(session) if name not in taken]


PARTS: tuple[Part, ...] = (recipe,)
ACTIONS = (set_paper,)
