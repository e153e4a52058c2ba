import numpy as np
import pytest
import scanpy as sc
from numpy.testing import assert_array_equal
from scipy.stats import binned_statistic, spearmanr

import iris_widgets as iw
from iris_widgets.histories.bins import equal_bins

PANCREAS = ["Ductal", "Ngn3 low EP", "Ngn3 high EP", "Pre-endocrine", "Endocrine"]


def agreement(first, second):
    return spearmanr(first, second, nan_policy="omit").statistic


def test_a_lineage_is_ordered_as_it_was_simulated_and_other_cells_are_left_out(embryo, cardiac_lineage):
    iw.pseudotime(embryo, groupby="celltype", lineage=cardiac_lineage)
    time = embryo.obs["iris_pseudotime"]
    assert (time.notna() == embryo.obs["celltype"].isin(cardiac_lineage)).all()
    assert (time.min(), time.max()) == (0, 1)
    assert agreement(time, embryo.obs["true_time"]) > 0.97


def test_the_real_pancreas_comes_out_in_its_known_order_and_as_in_scanpy(read_shared):
    adata = read_shared("bastidasponce2019_pancreas")
    iw.pseudotime(adata, groupby="CellType", lineage=PANCREAS)
    assert adata.obs.groupby("CellType", observed=True)["iris_pseudotime"].median()[PANCREAS].is_monotonic_increasing

    sc.pp.normalize_total(adata, target_sum=1e4)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=2000)
    sc.pp.pca(adata, 30)
    sc.pp.neighbors(adata, method="gauss")
    sc.tl.diffmap(adata)
    adata.uns["iroot"] = adata.obs["iris_pseudotime"].argmin()
    sc.tl.dpt(adata)
    assert agreement(adata.obs["iris_pseudotime"], adata.obs["dpt_pseudotime"]) > 0.95


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_a_tight_clump_of_cells_does_not_take_over_the_axis(read_shared):
    adata = read_shared("bastidasponce2019_pancreas")
    adata = adata[np.r_[:1000, [(adata.obs["CellType"] == "Ductal").argmax()] * 10]].copy()
    iw.pseudotime(adata, "CellType", PANCREAS)
    assert adata.obs.loc[adata.obs["CellType"] == "Ductal", "iris_pseudotime"].median() < 0.3


def test_a_root_can_be_a_cell_a_row_a_group_or_a_mask(embryo, cardiac_lineage):
    adata = embryo[embryo.obs["celltype"].isin(cardiac_lineage)].copy()
    first = int(adata.obs["true_time"].argmin())
    for root in (first, adata.obs_names[first], "Epiblast", adata.obs["stage"] == "E6.5"):
        iw.pseudotime(adata, groupby="celltype", root=root)
        assert agreement(adata.obs["iris_pseudotime"], adata.obs["true_time"]) > 0.95
    iw.pseudotime(adata, root=5)
    assert adata.obs["iris_pseudotime"].iloc[5] == 0


def test_an_existing_column_is_used_as_it_is_and_kept_lineages_stay(embryo, cardiac_lineage):
    iw.pseudotime(embryo, "celltype", cardiac_lineage, name="heart")
    kept = embryo.obs["iris_pseudotime"].copy()
    iw.pseudotime(embryo, column="true_time")
    assert_array_equal(embryo.obs["iris_pseudotime"], embryo.obs["true_time"])
    assert_array_equal(embryo.obs["iris_pseudotime_heart"], kept)


def test_cells_that_cannot_be_reached_get_no_pseudotime(embryo):
    island = (embryo.obs["celltype"] == "Foregut").to_numpy()
    embryo.obsm["apart"] = embryo.obsm["X_tree"] + 100 * island[:, None]
    with pytest.warns(iw.IrisWarning, match=f"{island.sum()} cells cannot be reached"):
        iw.pseudotime(embryo, "celltype", root="Epiblast", use_rep="apart")
    assert_array_equal(embryo.obs["iris_pseudotime"].isna(), island)


def test_an_order_that_the_data_contradict_is_said(embryo):
    with pytest.warns(iw.IrisWarning, match="Epiblast < Neuroectoderm < Neural tube"):
        iw.pseudotime(embryo, "celltype", ["Epiblast", "Neural tube", "Neuroectoderm"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Say how to order"),
        ({"lineage": ["Epiblast"]}, "needs the column"),
        ({"groupby": "celltype", "lineage": ["Epiblast", "Heart"]}, "No cell has 'Heart'.*'Cardiomyocytes'"),
        ({"groupby": "celltype", "lineage": ["Epiblast", "Epiblast"]}, "each of its groups once"),
        ({"groupby": "celltype", "lineage": ["Foregut"], "root": "Epiblast"}, "outside the lineage"),
        ({"groupby": "celltype", "root": "Heart"}, "No cell has 'Heart'"),
        ({"column": "stage"}, "does not hold numbers"),
        ({"root": 0, "use_rep": "X_pca"}, "no embedding 'X_pca'"),
    ],
)
def test_bad_requests_are_refused(embryo, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.pseudotime(embryo, **options)
    assert not embryo.uns


def test_bins_agree_with_scipy_and_leave_missing_values_out():
    values = np.random.default_rng(0).random(1000)
    edges, bins = equal_bins(np.append(values, np.nan))
    reference = binned_statistic(values, values, bins=35)
    assert_array_equal(edges, reference.bin_edges)
    assert_array_equal(bins, [*(reference.binnumber - 1), -1])


def test_pseudospace_follows_the_component_that_orders_the_groups(embryo):
    rng = np.random.default_rng(0)
    embryo.obsm["sheet"] = rng.random((embryo.n_obs, 2)) * [2.5, 1]
    embryo.obs["band"] = (3 * embryo.obsm["sheet"][:, 1]).astype(int)
    order = iw.pseudotime(embryo, "band", [2, 1, 0], use_rep="sheet", axis="pseudospace")
    assert order.loc[order["orders"], "axis"].unique().tolist()[:2] == ["pseudospace", "DC3"]
    assert agreement(embryo.obs["iris_pseudotime"], embryo.obsm["sheet"][:, 1]) < -0.9


def test_groups_that_no_component_orders_are_said(embryo):
    embryo.obs["coin"] = np.random.default_rng(0).integers(2, size=embryo.n_obs)
    with pytest.warns(iw.IrisWarning, match="No diffusion component orders the groups"):
        assert not iw.pseudotime(embryo, "coin", [0, 1])["orders"].any()
