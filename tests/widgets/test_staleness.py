"""What a notebook cell may do to the AnnData under a live Explorer."""

import numpy as np
import pandas as pd
import pytest
import scanpy as sc

import iris_widgets as iw
from iris_widgets.progress import Listener

LINEAGE = ["Epiblast", "Neuroectoderm", "Neural tube"]


def correct_ambient(adata):
    adata.X.data = np.maximum(adata.X.data - 1, 0)


def correct_beside_a_copy(adata):
    adata.layers["uncorrected"] = adata.X.copy()
    correct_ambient(adata)


def normalise(adata):
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)


def normalise_beside_counts(adata):
    adata.layers["counts"] = adata.X.copy()
    normalise(adata)


def replace_the_layer(adata):
    normalise_beside_counts(adata)
    adata.layers["counts"] = adata.layers["counts"] * 2


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (correct_ambient, True),
        (correct_beside_a_copy, True),
        (replace_the_layer, True),
        (normalise, False),
        (normalise_beside_counts, False),
        (lambda adata: adata._inplace_subset_obs(np.arange(adata.n_obs) % 3 > 0), False),
        (lambda adata: adata._inplace_subset_var(np.arange(adata.n_vars) % 9 > 0), False),
    ],
)
def test_calls_are_out_of_date_only_once_their_counts_were_replaced(open_page, traced, change, stale):
    page = open_page(traced)
    assert page["shell"]["outdated"] is None
    change(traced)
    page.run_cell()
    assert bool(page["shell"]["outdated"]) == stale


def test_what_rests_on_replaced_counts_says_so_until_they_are_read_again(open_page, traced, simulated_model):
    iw.history(traced, progress=False)
    page = open_page(traced)
    page.click("go", step="history")
    correct_ambient(traced)
    page.run_cell()
    assert "the counts changed" in page["traced"]["report"]["messages"][0][1]
    with pytest.warns(iw.IrisWarning, match="counts have changed"):
        iw.history(traced, progress=False)
    iw.predict(traced, simulated_model, progress=False)
    iw.history(traced, progress=False)
    assert page["shell"]["outdated"] is None
    assert "changed" not in str(page["traced"]["report"]["messages"])


def test_a_pseudotime_is_stale_once_cells_are_relabelled_but_not_in_a_subset(open_page, traced):
    traced.obs["time"] = np.linspace(0, 1, traced.n_obs)
    iw.pseudotime(traced, "celltype", LINEAGE, column="time", progress=False)
    page = open_page(part := traced[::2].copy())
    assert not page["lineage"]["current"]["stale"]
    part.obs.loc[part.obs["celltype"] == LINEAGE[-1], "celltype"] = "Foregut"
    page.run_cell()
    assert page["lineage"]["current"]["stale"]


def test_a_pseudotime_is_stale_once_its_column_is_edited(open_page, traced):
    traced.obs["time"] = np.linspace(0, 1, traced.n_obs)
    iw.pseudotime(traced, column="time", progress=False)
    page = open_page(traced)
    traced.obs["time"] = 1 - traced.obs["time"]
    page.run_cell()
    assert page["lineage"]["current"]["stale"]


def test_a_pseudotime_and_a_selection_are_stale_once_their_space_and_their_labels_change(open_page, traced):
    iw.pseudotime(traced, "celltype", LINEAGE, use_rep="X_tree", progress=Listener())
    iw.select(traced, {"is": {"stage": ["E6.5"]}}, name="early")
    page = open_page(traced)
    assert (page["lineage"]["current"]["stale"], page["toolbar"]["saved"][0]["stale"]) == (False, False)
    traced.obsm["X_tree"] = traced.obsm["X_tree"][::-1]
    traced.obs["stage"] = traced.obs["stage"].to_numpy()[::-1]
    page.run_cell()
    assert (page["lineage"]["current"]["stale"], page["toolbar"]["saved"][0]["stale"]) == (True, True)


def test_an_exported_protocol_says_if_it_is_out_of_date(open_page, traced, simulated_model):
    iw.propose_protocol(traced, progress=False)
    page = open_page(traced)
    page.click("export_protocol", path="fresh.csv")
    iw.predict(traced, simulated_model, progress=False)
    page.click("export_protocol", path="stale.csv")
    marked = [pd.read_csv(name)["status"].str.contains("out of date").all() for name in ("fresh.csv", "stale.csv")]
    assert marked == [False, True]
    with pytest.warns(iw.IrisWarning, match="out of date"):
        iw.stored_protocol(traced)
