"""Read what a prediction, or the response scores, wrote to an AnnData."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list, column_names, numbers_of
from iris_widgets.data.count_marks import counts_changed
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.errors import InputError, listed
from iris_widgets.model.codes import THRESHOLD, known_pathway

SCORES = keys.RESPONSE_RECORD
OUTDATED = "The counts have changed since the pathways were read from them. Predict or score again."


@dataclass(frozen=True, eq=False)
class Calls:
    """The `values` of cells by `pathways`, from `columns`: probabilities, unless they are response `scores`.

    `unreliable` gives the reason for each such pathway, and `arguments` are those that read these again.
    """

    pathways: list[str]
    columns: tuple[str, ...]
    values: NDArray[np.float64]
    scores: bool
    unreliable: dict[str, str]
    arguments: dict[str, Any]
    cells: pd.Index
    outdated: bool

    @cached_property
    def on(self) -> NDArray[np.bool_]:
        """Which pathways are called in each cell."""
        return self.values > THRESHOLD

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        """Which cells have values."""
        return np.asarray(~np.isnan(self.values.sum(axis=1)))

    @property
    def cautions(self) -> list[str]:
        """What any result from these calls has to say."""
        said = [f"{name} is unreliable: it was learned from {reason}." for name, reason in self.unreliable.items()]
        return [*said, *[OUTDATED] * self.outdated]


def score_records(adata: AnnData) -> list[store.Record]:
    """Return the records of response scores, with the developmental pathways in their usual order."""
    order = {name: rank for rank, name in enumerate(RESPONSE_GENES)}
    records = store.read_all(adata, keys.RESPONSE_RECORD).values()
    return sorted(records, key=lambda record: order.get(record.params["pathway"], len(order)))


def read_calls(
    adata: AnnData, prediction: str | None = None, pathways: Iterable[str] | None = None, scores: bool = False
) -> Calls:
    """Read some pathways of a prediction, given by its `key_added`. Response `scores` may stand in, if allowed."""
    prefix = prediction or keys.PREFIX
    record = store.read(adata, keys.prediction_record(prefix))
    described = record.params["model"]["pathways"] if record else []
    columns = {p["name"]: keys.probability(p["name"], prefix) for p in described} or _unrecorded(adata, prefix)
    if scores := scores and not columns and prediction in (None, SCORES):
        columns = {record.params["pathway"]: record.columns[0] for record in score_records(adata) if record.columns}
    if not columns:
        raise InputError(
            f"These cells have no calls{f' under {prediction!r}' * bool(prediction)}. Run iw.predict first"
            + (", or iw.response_scores." if scores else "; response scores have no threshold, and give none.")
        )
    names = list(
        dict.fromkeys(known_pathway(name, columns) for name in as_list(columns if pathways is None else pathways))
    )
    if not names:
        raise InputError(f"No pathway is chosen. Choose some of {listed(columns)}.")
    calls = Calls(
        names,
        tuple(columns[name] for name in names),
        np.column_stack([numbers_of(adata, columns[name]) for name in names]),
        scores,
        {p["name"]: p["unreliable"] for p in described if p["unreliable"] and p["name"] in names},
        {"pathways": None if pathways is None else names, "prediction": SCORES if scores else prediction},
        adata.obs_names,
        counts_changed(adata, score_records(adata) if scores else [record] if record else []),
    )
    if not calls.known.any():
        raise InputError(f"No cell has values in all of {listed(calls.columns)}. Run iw.predict again.")
    return calls


def _unrecorded(adata: AnnData, prefix: str) -> dict[str, str]:
    """Find probabilities that have no record, as after `anndata.concat`."""
    pattern = rf"{re.escape(prefix)}_(?!pseudotime(?:_|$)|selected(?:_|$))(.+)(?<!_response)"
    found = (re.fullmatch(pattern, name) for name in column_names(adata) if adata.obs[name].dtype.kind == "f")
    return {name[1]: name[0] for name in found if name and adata.obs[name[0]].dropna().between(0, 1).all()}
