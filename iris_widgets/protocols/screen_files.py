"""Join a sequenced screen's counts, barcodes and conditions into something to train on."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.columns import check_anndata
from iris_widgets.data.count_files import read_counts, run_name
from iris_widgets.data.counts import find_counts
from iris_widgets.data.labels import UNLABELLED, usual_meaning
from iris_widgets.data.saving import StrPath, path_text
from iris_widgets.data.screens import DEFAULT_KEY
from iris_widgets.data.sheets import Table
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress, reporting
from iris_widgets.protocols.barcodes import tags_from_features, tags_from_table
from iris_widgets.protocols.conditions import plain_tag, read_conditions

MATCHED, DOUBLET, NEGATIVE, UNLISTED, ABSENT = (
    "matched",
    "doublet",
    "no barcode",
    "barcode not in the sheet",
    "not in the barcode table",
)
_LEAST_COUNTS = 100


def read_screen(
    counts: StrPath | AnnData,
    barcodes: Table | None,
    conditions: Table,
    *,
    name: str | None = None,
    into: AnnData | None = None,
    progress: bool | Progress = True,
) -> AnnData:
    """Return a multiplexed screen that `train` takes. Cells that match no condition are unlabelled, never controls.

    Its `obs` has `<pathway>_class` for the last step and `<pathway>_step<n>` for earlier ones, the sheet's other
    columns, `batch`, and each cell's `iris_barcode` and `iris_match`. The record `screen` counts the cells of each.
    Unmatched droplets with under 100 counts are left out.

    Parameters
    ----------
    counts
        A 10x h5 file, a 10x mtx folder, an h5ad file, or an AnnData, which is not changed.
    barcodes
        A spreadsheet or DataFrame with each cell's sample barcode, or with its counts of every barcode, which
        scanpy's hashsolo then demultiplexes. None if those counts are features of `counts`.
    conditions
        A spreadsheet or DataFrame with a row for each `barcode`, `well`, `sample` or `condition`, and a column for
        each pathway or reagent, as in `Wnt`, `Wnt step 2` or `CHIR`, that holds on, off, inhibit or a dose.
    name
        The screen's `batch`. By default that of the sheet or the counts, or else the file's name.
    into
        Another AnnData that keeps the record too.
    """
    if name is not None:
        keys.check_name(name, "a screen")
    if into is not None:
        store.check_writable(into)
    with reporting(progress) as reporter:
        reporter.stage("Reading the files")
        sheet = read_conditions(conditions)
        screen = counts.to_memory(copy=True) if isinstance(counts, AnnData) else read_counts(counts)
        store.check_writable(screen)
        depth = np.concatenate([block.sum(axis=1) for block in find_counts(screen).blocks()])
        if barcodes is None:  # empty droplets would pass for the background of cells
            screen, depth = screen[depth >= _LEAST_COUNTS].copy(), depth[depth >= _LEAST_COUNTS]
            check_anndata(screen)
            tags = tags_from_features(screen, sheet.names(), reporter)
        else:
            tags = tags_from_table(barcodes, screen.obs_names, sheet.names(), reporter)
        plain = tags.map({tag: plain_tag(tag) for tag in tags.unique()})
        spelled, rows = sheet.by_tag(plain)
        outcome = tags.map({tag: _outcome(tag, rows.index) for tag in tags.unique()})
        if not (matched := (outcome == MATCHED).to_numpy()).any():
            raise InputError(f"No cell has a barcode of the sheet; they have {listed(tags.unique())}. Check the table.")

        added = rows.reindex(plain).mask(lambda table: table == "").reset_index(drop=True).dropna(axis=1, how="all")
        added[keys.BARCODE], added[keys.MATCH] = plain.map(spelled).fillna(tags), outcome
        if name or DEFAULT_KEY not in (*added, *screen.obs):
            added[DEFAULT_KEY] = name or ("new screen" if isinstance(counts, AnnData) else run_name(counts))
        earlier = screen.obs.rename(columns={column: f"{column}_original" for column in added})
        screen.obs = pd.concat([earlier, added.astype("category").set_axis(earlier.index)], axis=1)
        kept = matched | (depth >= _LEAST_COUNTS)
        screen = screen if kept.all() else screen[kept].copy()

        report, files = (
            _report(added[kept], spelled),
            {"counts": counts, "barcodes": barcodes, "conditions": conditions},
        )
        params = {
            "arguments": {key: path_text(file) for key, file in files.items()} | {"name": name},
            "from_files": all(file is None or path_text(file) for file in files.values()),
            "labels": sheet.sources,
            "cautions": _cautions(report),
        }
        for home in (screen, *[into] * (into is not None)):
            store.write(home, keys.SCREEN_RECORD, params, tables={"cells": report}, progress=reporter)
        for text in _cautions(report):
            reporter.warn(text)
    return screen


def _report(obs: pd.DataFrame, barcodes: "pd.Series[str]") -> pd.DataFrame:
    """Count the cells of each outcome and barcode, with the sheet's barcodes that no cell has."""
    sizes = dict.fromkeys(((MATCHED, barcode) for barcode in barcodes), 0)
    sizes |= Counter(zip(obs[keys.MATCH], obs[keys.BARCODE], strict=True))
    return pd.DataFrame([(*key, size) for key, size in sizes.items()], columns=["outcome", "barcode", "cells"])


def _outcome(tag: str, listed_tags: pd.Index) -> str:
    if not tag or plain_tag(tag) in listed_tags:
        return MATCHED if tag else ABSENT
    if re.search("doublet|multiplet|[|,;]", tag, re.IGNORECASE):
        return DOUBLET
    return NEGATIVE if re.match("negative|blank", tag, re.IGNORECASE) or usual_meaning(tag) == UNLABELLED else UNLISTED


def _cautions(report: pd.DataFrame) -> list[str]:
    lost, said = report[report["outcome"] != MATCHED].groupby("outcome")["cells"].sum(), []
    if len(lost):
        reasons = "; ".join(f"{outcome!s}: {cells:,}" for outcome, cells in lost.items())
        said.append(
            f"{lost.sum():,} of {report['cells'].sum():,} cells match no condition, and have no labels ({reasons})."
        )
    if len(strange := report.loc[report["outcome"] == UNLISTED, "barcode"]):
        said.append(f"The condition sheet lacks {listed(strange)}.")
    if len(empty := report.loc[report["cells"] == 0, "barcode"]):
        said.append(f"No cell has {listed(empty)}.")
    return [" ".join(said)] if said else []
