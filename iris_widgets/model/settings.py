"""What a user can set in either recipe, checked before any work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from anndata import AnnData

from iris_widgets.data.columns import groups_of
from iris_widgets.data.screens import MOST_SCREENS
from iris_widgets.errors import InputError, listed, whole_number

ARCHITECTURE = {"n_layers": 2, "n_hidden": 128, "n_latent": 30}
"""The defaults of the IRIS authors' code."""

FAST_ARCHITECTURE = {"n_layers": 1, "n_hidden": 64, "n_latent": 32}
LARGEST = {"n_layers": 8, "n_hidden": 4096, "n_latent": 512}
EPOCHS = (200, 5)
COVARIATES = ("celltype", "species")

Architecture = Mapping[str, int | Mapping[str, int]]
"""Sizes for all pathways, as in `{"n_hidden": 64}`, for some, as in `{"Wnt": {"n_hidden": 256}}`, or both."""


@dataclass(frozen=True)
class FastSettings:
    """The sizes of the one network that all pathways share, and its minibatches, unless those follow the cells."""

    architecture: dict[str, int]
    steps: int | None

    def arguments(self, _pathways: Iterable[str]) -> dict[str, Any]:
        """Write the settings as arguments of `train`, with None for a default."""
        sizes = {} if self.architecture == FAST_ARCHITECTURE else {"architecture": self.architecture}
        return {"steps": self.steps, **sizes}


@dataclass(frozen=True)
class PaperSettings:
    """The covariate columns, each pathway's sizes, and the epochs of scVI and of scANVI."""

    covariates: list[str]
    architecture: dict[str, dict[str, int]]
    epochs: tuple[int, int]

    def arguments(self, pathways: Iterable[str]) -> dict[str, Any]:
        """Write the settings for some pathways as arguments of `train`, with None for a default."""
        sizes = {name: self.architecture[name] for name in pathways if self.architecture[name] != ARCHITECTURE}
        epochs = None if self.epochs == EPOCHS else list(self.epochs)
        return {"recipe": "paper", "covariates": self.covariates, "architecture": sizes or None, "epochs": epochs}


Settings = FastSettings | PaperSettings


def recipe_settings(
    screens: AnnData,
    label_columns: Mapping[str, str],
    recipe: str,
    steps: int | None,
    covariates: Iterable[str] | None,
    architecture: Architecture | None,
    epochs: Sequence[int] | None,
) -> Settings:
    """Check a recipe's options, and that none is given for the other recipe."""
    if recipe not in ("fast", "paper"):
        raise InputError(f'There is no recipe {recipe!r}. Choose "fast" or "paper".')
    if recipe == "paper" and steps is not None:
        raise InputError(f'recipe="paper" counts in epochs, not steps. Set epochs=, which is {EPOCHS} by default.')
    if recipe == "paper":
        return paper_settings(screens, label_columns, covariates, architecture, epochs)
    if given := [name for name, value in {"covariates": covariates, "epochs": epochs}.items() if value is not None]:
        raise InputError(f'Only recipe="paper" takes {listed(given)}. Add that, or leave it out.')
    return fast_settings(architecture, steps)


def fast_settings(architecture: Architecture | None, steps: int | None) -> FastSettings:
    """Fill in the defaults."""
    if isinstance(architecture, Mapping) and any(isinstance(sizes, Mapping) for sizes in architecture.values()):
        raise InputError(
            'Only recipe="paper" takes sizes for each pathway. Add that, or give one set of sizes for all, '
            'as in architecture={"n_hidden": 128}.'
        )
    return FastSettings(
        _sizes(architecture, [""], FAST_ARCHITECTURE)[""],
        None if steps is None else whole_number(steps, "steps", 1, 100_000),
    )


def paper_settings(
    screens: AnnData,
    label_columns: Mapping[str, str],
    covariates: Iterable[str] | None,
    architecture: Architecture | None,
    epochs: Sequence[int] | None,
) -> PaperSettings:
    """Fill in the defaults. `label_columns` has each pathway's."""
    if covariates is None:
        covariates = [name for name in COVARIATES if name in screens.obs.columns and name not in label_columns.values()]
    columns = [str(covariates)] if np.isscalar(covariates) else list(dict.fromkeys(covariates))
    for column in columns:
        if column in label_columns.values():
            raise InputError(f"{column!r} holds a pathway's labels, so it cannot be a covariate too. Leave it out.")
        if len(groups_of(screens, column).categories) > MOST_SCREENS:
            raise InputError(f"The covariate {column!r} has over {MOST_SCREENS} values. Use a column of categories.")

    epochs = EPOCHS if epochs is None else epochs
    if not isinstance(epochs, Sequence) or len(epochs) != 2:
        raise InputError(f"epochs must be those of scVI and of scANVI, as in epochs={EPOCHS}, not {epochs!r}.")
    first, second = (whole_number(number, "epochs", 1, 10_000) for number in epochs)
    return PaperSettings(columns, _sizes(architecture, list(label_columns), ARCHITECTURE), (first, second))


def _sizes(
    architecture: Architecture | None, pathways: list[str], defaults: dict[str, int]
) -> dict[str, dict[str, int]]:
    architecture = {} if architecture is None else architecture
    example = 'as in architecture={"n_hidden": 64, "Wnt": {"n_layers": 1}}'
    if not isinstance(architecture, Mapping):
        raise InputError(f"architecture must map {listed(ARCHITECTURE)} or pathways to sizes, {example}.")
    own = {name: sizes for name, sizes in architecture.items() if isinstance(sizes, Mapping)}
    common = {key: size for key, size in architecture.items() if key not in own}
    if strange := own.keys() - set(pathways):
        raise InputError(f"architecture names {listed(strange)}, and the pathways are {listed(pathways)}.")
    if strange := {key for sizes in (common, *own.values()) for key in sizes} - ARCHITECTURE.keys():
        raise InputError(f"architecture cannot set {listed(strange)}. Set {listed(ARCHITECTURE)}, {example}.")
    merged = {name: {**defaults, **common, **own.get(name, {})} for name in pathways}
    return {
        name: {key: whole_number(size, key, 1, LARGEST[key]) for key, size in sizes.items()}
        for name, sizes in merged.items()
    }
