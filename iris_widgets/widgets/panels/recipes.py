"""Step 1, continued: the fast recipe, or the paper's with its settings."""

from typing import Any

from iris_widgets.model.settings import LARGEST, PaperSettings, paper_settings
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
    return _settings(session) if session.choices.get("recipe") == "paper" else None


def tick_covariate(session: Session, name: str, ticked: bool) -> None:
    """Use a column as a covariate, or leave it out."""
    others = [other for other in _settings(session).covariates if other != name]
    _change(session, covariates=[*others, name] if ticked else others)


def set_epochs(session: Session, stage: int, epochs: int) -> None:
    """Set the epochs of scVI, which is stage 0, or of scANVI."""
    _change(session, epochs=[epochs if each == stage else old for each, old in enumerate(_settings(session).epochs)])


def set_size(session: Session, pathway: str, key: str, size: int) -> None:
    """Set one size of a pathway's architecture."""
    sizes = _settings(session).architecture
    _change(session, architecture=sizes | {pathway: sizes[pathway] | {key: size}})


def _change(session: Session, **changes: Any) -> None:
    _settings(session, **changes)
    session.choose(paper=session.choices.get("paper", {}) | changes)


def _settings(session: Session, **changes: Any) -> PaperSettings:
    """Read stored settings, without the columns and pathways that have gone since."""
    stored = session.choices.get("paper", {}) | changes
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
ACTIONS = (tick_covariate, set_epochs, set_size)
