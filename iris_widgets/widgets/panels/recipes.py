"""Step 1, continued: the fast recipe, or the paper's with its settings."""

from typing import Any

from iris_widgets.model.settings import LARGEST, PaperSettings, Settings, fast_settings, paper_settings
from iris_widgets.widgets.panels import screens
from iris_widgets.widgets.session import Part, Session, State


def recipe(session: Session) -> State:
    """Describe the paper's settings if that recipe is chosen, or else any sizes that a sweep gave the fast one."""
    if session.screens is None or not isinstance(settings := chosen_settings(session), PaperSettings):
        return {"paper": None, "fast": session.choices.get("fast_sizes")}
    covariates = [{"name": name, "ticked": name in settings.covariates} for name in _possible_covariates(session)]
    sizes = {"architecture": settings.architecture, "largest": LARGEST}
    return {"paper": {"covariates": covariates, "epochs": list(settings.epochs), **sizes}, "fast": None}


def chosen_settings(session: Session) -> Settings:
    """Return the settings of the chosen recipe."""
    choices = session.choices
    return _settings(session) if choices.get("recipe") == "paper" else fast_settings(choices.get("fast_sizes"), None)


def adopt_architecture(session: Session, name: str, architecture: State) -> None:
    """Choose a recipe, with some sizes."""
    if name == "paper":
        _change(session, architecture=_settings(session).architecture | architecture)
        session.choose(recipe=name)
    else:
        session.choose(recipe=name, fast_sizes=architecture)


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
