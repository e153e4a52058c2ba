import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from statsmodels.stats.contingency_tables import StratifiedTable

import iris_widgets as iw


def table_of(inside, on):
    return pd.crosstab(inside, on).reindex(index=[True, False], columns=[True, False], fill_value=0).to_numpy()


def test_usage_is_counted_by_stage_and_by_cell_type(traced):
    usage = iw.code_usage(traced)
    assert usage["column"].unique().tolist() == ["stage", "celltype"]
    for column, own in usage.groupby("column"):
        shares = pd.crosstab(traced.obs[column], traced.obs["iris_code"], normalize="index").stack()
        assert_allclose(own["share"], shares[list(zip(own["group"], own["code"], strict=True))])


def test_enrichment_in_a_group_is_fishers_one_sided_test_among_the_chosen_cells(traced):
    late = traced.obs[traced.obs["stage"] > "E7.5"]
    tests = iw.pathway_enrichment(traced, cells={"is": {"stage": ["E8.0", "E8.5"]}})
    for row in tests.itertuples():
        table = table_of(late["celltype"] == row.group, late[f"iris_{row.pathway}"] > 0.5)
        odds, p = stats.fisher_exact(table, "greater")
        assert row.p_value == pytest.approx(p, rel=1e-6)
        assert row.odds_ratio == pytest.approx(odds) or not table.all()
    assert_allclose(tests["fdr"], stats.false_discovery_control(tests["p_value"]))
    foregut = tests.query("group == 'Foregut' and fdr < 0.001 and share > 0.5")
    assert foregut[["pathway", "samples", "agree"]].to_numpy().tolist() == [["RA", 3, 3], ["Shh", 3, 3]]


def test_receptors_that_only_follow_depth_are_not_enriched_at_like_depth(traced):
    rng = np.random.default_rng(0)
    kept = rng.choice([0.05, 1.0], traced.n_obs)
    traced.X.data = rng.binomial(traced.X.data.astype(int), np.repeat(kept, np.diff(traced.X.indptr))).astype("f4")
    traced.obs["iris_Wnt"] = (rng.random(traced.n_obs) < np.where(kept == 1, 0.7, 0.3)) * 1.0
    with pytest.warns(iw.IrisWarning, match="counts have changed"):
        (row,) = iw.receptor_enrichment(traced, {"WNT": ["SIM0001", "FZD1"]}, pathways="Wnt").itertuples()

    has, on = traced[:, "SIM0001"].X.toarray().ravel() > 0, traced.obs["iris_Wnt"].to_numpy() > 0.5
    assert row.receptors == "SIM0001"
    assert row.p_value == pytest.approx(stats.fisher_exact(table_of(has, on), "greater").pvalue)
    decile = pd.qcut(traced.X.sum(1).A1, 10, labels=False)
    strata = StratifiedTable([table_of(has[decile == at], on[decile == at]) for at in range(10)])
    assert row.odds_ratio_at_depth == pytest.approx(strata.oddsratio_pooled)
    assert 2 * min(row.fdr_at_depth, 1 - row.fdr_at_depth) == pytest.approx(strata.test_null_odds().pvalue)
    assert row.fdr < 1e-10 < 0.01 < row.fdr_at_depth


def test_pathways_without_measured_receptors_are_named(traced):
    with pytest.raises(iw.InputError, match="No receptor of 'RA', 'Bmp'"):
        iw.receptor_enrichment(traced)
    with pytest.warns(iw.IrisWarning, match="No receptor of 'Bmp', 'Fgf'"):
        assert iw.receptor_enrichment(traced, {"RA": ["HOXA1"]})["odds_ratio"].item() > 1.5


def test_markers_are_scipys_mann_whitney_test_under_the_datas_own_names(read_shared):
    adata = read_shared("bastidasponce2019_pancreas")
    table = iw.markers(adata, "Beta", "Alpha", groupby="SubCellType").set_index("name")
    assert {"Ins1", "Ins2"} <= set(table.query("log2_fold > 3 and fdr < 1e-6").index)
    assert table.loc["Gcg", "auc"] < 0.3

    values = adata.X.toarray()
    values = pd.DataFrame(1e4 * values / values.sum(1, keepdims=True), adata.obs["SubCellType"], adata.var_names)
    beta, alpha = (values.loc[fate, table.index[::20]] for fate in ("Beta", "Alpha"))
    u, p = stats.mannwhitneyu(beta.astype(float), alpha.astype(float), method="asymptotic")
    assert_allclose(table["auc"][::20], u / (len(beta) * len(alpha)), atol=1e-4)
    assert_allclose(table["p_value"][::20], p, rtol=5e-3)
    assert_allclose(table["log2_fold"][::20], np.log2((beta.mean() + 0.01) / (alpha.mean() + 0.01)), atol=1e-3)
    assert_allclose(table["share_in_others"][::20], (alpha > 0).mean())
    assert_allclose(table["fdr"], stats.false_discovery_control(table["p_value"]))


def test_the_on_cells_of_a_group_have_the_pathways_response_genes(traced):
    table = iw.markers(traced, "Cardiomyocytes", groupby="celltype", pathway="RA").set_index("name")
    assert (table.loc[["CYP26A1", "HOXB1"], "fdr"] < 0.001).all()
    assert (table.loc[["CYP26A1", "HOXB1"], "auc"] > 0.7).all()
    assert table[["samples", "agree"]].iloc[0].tolist() == [3, 3]


def test_the_other_side_never_has_the_first_sides_cells_and_needs_its_own(traced):
    first, both = np.arange(traced.n_obs) < 100, np.arange(traced.n_obs) < 300
    pd.testing.assert_frame_equal(iw.markers(traced, first, both), iw.markers(traced, first, both & ~first))
    with pytest.raises(iw.InputError, match="compares 300 cells with 0"):
        iw.markers(traced, both, first)
    with pytest.raises(iw.InputError, match="No cell has 'Heart'"):
        iw.markers(traced, "Heart", groupby="celltype")


def test_clusters_find_cell_types_and_can_be_named_merged_and_ordered(read_shared):
    adata = read_shared("bastidasponce2019_pancreas")
    table = iw.leiden(adata)
    assert adjusted_rand_score(adata.obs["SubCellType"], adata.obs["iris_leiden"]) > 0.4
    assert table["cells"].tolist() == adata.obs["iris_leiden"].value_counts(sort=False).tolist()
    assert table["markers"].str.contains("Ins2").any()
    commonest = pd.crosstab(adata.obs["iris_leiden"], adata.obs["CellType"]).idxmax(axis=1).to_dict()
    iw.name_clusters(adata, {0: commonest.pop("0")})
    assert "1" in adata.obs["iris_cluster"].cat.categories
    iw.name_clusters(adata, commonest)
    assert (adata.obs["iris_cluster"].astype(str) == adata.obs["CellType"].astype(str)).mean() > 0.7
    assert iw.pseudotime(adata, "iris_cluster", ["Ductal", "Ngn3 high EP", "Pre-endocrine", "Endocrine"])["orders"][0]

    named = adata.obs["iris_cluster"].copy()
    assert len(iw.leiden(adata, 0.1)) < len(table)
    assert adata.uns["iris"]["names"]["stale"]
    assert adata.obs["iris_cluster"].equals(named)


def test_an_embedding_is_enough_for_clusters_and_a_seed_repeats_them(embryo):
    embryo.X = -embryo.X
    first, second = (iw.leiden(embryo, use_rep="X_tree") for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
    assert set(first["markers"]) == {""}
    with pytest.raises(iw.InputError, match="no cluster '99'"):
        iw.name_clusters(embryo, {99: "x"})
