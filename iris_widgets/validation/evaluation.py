"""The result of a held-out test, and its record in the AnnData."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.exports import spread
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Listener, Progress
from iris_widgets.validation import scoring, verdicts
from iris_widgets.validation.context import interim_key
from iris_widgets.validation.held_out import HeldOut
from iris_widgets.validation.matched import matched_results
from iris_widgets.validation.runs import CHANCE

_TABLES = ("metrics", "runs", "wins", "curves", "groups", "summary", "confounding")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` and `evaluate_model` return.

    Attributes
    ----------
    metrics
        For each `method`, `pathway` and `fold`: `auroc`, `auprc` (average precision), `f1` and `accuracy`,
        averaged over seeds; the first three's standard deviations, as in `f1_sd`; the `stimulated` and
        `control` cells; and the `reason` for any missing value.
    runs
        The same for each `seed`, with the `threshold` and the `setting` that tuning chose.
    wins
        For each other `method` and `metric`: `iris_wins`, `method_wins` and `ties`, which are within 0.001,
        over pathways and folds, and the one-sided binomial tests `p_iris_better` and `p_method_better`.
    curves
        `x` and `y` of each `curve`: `roc`, `precision-recall` and, with each bin's `share` of the cells,
        `calibration`.
    groups
        The metrics within each matched `group`.
    summary
        For each `method`, `pathway` and `metric`: the `pooled` value of all held-out cells and the mean
        `within` groups, each with the `_low` and `_high` end of a 95% interval from resampling groups, if
        there are three; the number of `groups`; in how many the method `won`, and in how many it `beats_iris`.
    confounding
        How much of each `pathway`'s label each `column` has `explained`.
    """

    metrics: pd.DataFrame
    runs: pd.DataFrame
    wins: pd.DataFrame
    curves: pd.DataFrame
    groups: pd.DataFrame
    summary: pd.DataFrame
    confounding: pd.DataFrame
    record: store.Record = field(kw_only=True)

    @staticmethod
    def from_adata(adata: AnnData, name: str | None = None) -> "Evaluation":
        """Read the evaluation that an AnnData keeps under a `name`, finished or not."""
        store.check_writable(adata)
        if (record := store.read(adata, keys.named(keys.EVALUATION_RECORD, name))) is None:
            names = [other.params["name"] for other in store.read_all(adata, keys.EVALUATION_RECORD).values()]
            raise InputError(f"No evaluation is stored as {name!r}; there are {listed(names)}. Run iw.evaluate.")
        return Evaluation(*(record.tables[table] for table in _TABLES), record=record)

    @property
    def findings(self) -> list[str]:
        """What the test found, in sentences: above all, where a baseline wins."""
        return [text for _, text in self.record.params["findings"]]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each held-out cell's `row` in the screens, and whether it was `stimulated`, with its `score` and `call`."""
        held = HeldOut.restored(self.record)
        tables = [
            pd.DataFrame(
                {"method": run.method, "pathway": pathway, "fold": held.folds[run.fold], "seed": run.seed}
                | {"row": held.rows[scored.places], "stimulated": scored.on, "score": scored.scores}
                | {"call": pd.arrays.BooleanArray(scored.calls == 1, np.isnan(scored.calls))}
            )
            for run, pathway, _, scored in held.each()
            if run.method != CHANCE
        ]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def __repr__(self) -> str:
        values = verdicts.comparable(self.metrics, self.summary).drop_duplicates(["method", "pathway"])
        means = spread(values, ["method"], "pathway", "value")
        title = f"{' or '.join(values['metric'].unique())}, holding out {listed(self.metrics['fold'].unique())}"
        table = means.to_string(float_format="{:.3f}".format, na_rep="-", index_names=False)
        return "\n".join([title, table, *self.findings])


def keep_evaluation(
    home: AnnData,
    held: HeldOut,
    groups: pd.Categorical,
    confounding: pd.DataFrame,
    cautions: list[str],
    params: dict[str, Any],
    progress: Progress,
) -> Evaluation:
    """Work out every table from the answers so far, and store them. Only the `complete` result commits the work."""
    runs = scoring.run_table(held)
    metrics, (answers, arrays) = scoring.over_seeds(runs), held.stored()
    within, summary = matched_results(held, groups)
    tables = (metrics, runs, verdicts.wins(metrics), scoring.curves(held), within, summary, confounding)
    if not params["complete"]:
        done = f"{metrics['fold'].nunique()} of {len(held.folds)} folds"
        cautions = [f"This test is not finished: it has {done}. Run it again to go on from there.", *cautions]
    findings = [*(("warning", text) for text in cautions), *verdicts.findings(metrics, summary)]
    key = keys.named(keys.EVALUATION_RECORD, params["name"])
    with store.lock:
        store.write(
            home,
            key if params["complete"] else interim_key(home, key),
            params | {"folds": held.folds, "pathways": held.pathways, "findings": findings},
            tables=dict(zip(_TABLES, tables, strict=True)) | {"answers": answers},
            arrays=arrays,
            progress=progress if params["complete"] else Listener(progress),
        )
        if params["complete"]:
            store.remove(home, keys.named(keys.UNFINISHED_RECORD, key))
        return Evaluation.from_adata(home, params["name"])
