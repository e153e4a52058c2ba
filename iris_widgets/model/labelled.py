"""Find the labels of a trained model's pathways in other cells."""

from collections.abc import Iterable

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data.labels import Label, PathwayLabels, class_columns, parse_labels, read_labels
from iris_widgets.data.pathways import plain_name
from iris_widgets.data.screens import screen_of_cell
from iris_widgets.data.storage import Rows
from iris_widgets.errors import InputError, listed
from iris_widgets.model.cohort import chosen_rows
from iris_widgets.model.model import Model


def labels_for(adata: AnnData, model: Model, pathways: PathwayLabels | None) -> dict[str, Label]:
    """Return labels under the model's names: those given, or else `<pathway>_class` or the model's own columns."""
    ours = {plain_name(name): name for name in model.pathways} | {name: name for name in model.pathways}
    if pathways is None:
        own = parse_labels(told) if (told := model.provenance.get("arguments", {}).get("pathways")) else {}
        found = class_columns(adata) | {name: label for name, label in own.items() if label.column in adata.obs.columns}
    else:
        found = parse_labels(pathways)
    names = {name: ours.get(name, ours.get(plain_name(name))) for name in found}
    if pathways is not None and (strange := [name for name, own_name in names.items() if own_name is None]):
        raise InputError(f"The model has no pathway {listed(strange)}. Choose from {listed(model.pathways)}.")
    labels = {names[name]: label for name, label in found.items()}
    return {name: labels[name] for name in model.pathways if name in labels}


def chosen_cells(
    adata: AnnData, labels: dict[str, Label], screen_key: str | None, use_screens: Iterable[object] | None
) -> tuple[Rows, list[str] | None, dict[str, NDArray[np.int8]]]:
    """Return the rows of the chosen screens' labelled cells, the screens if any were named, and the labels.

    With no `labels`, these are all cells of those screens.
    """
    screen = screen_of_cell(adata, screen_key, strict=use_screens is not None)
    rows = chosen_rows(screen, use_screens)
    used = None if use_screens is None else screen[rows].remove_unused_categories().categories.tolist()
    known = {name: read_labels(adata, label) for name, label in labels.items()}
    if known and not len(rows := rows[np.any([values[rows] >= 0 for values in known.values()], axis=0)]):
        raise InputError(f"None of these cells has a label for {listed(labels)}. Choose other screens or columns.")
    return rows, used, {name: values[rows] for name, values in known.items()}
