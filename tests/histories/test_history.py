from itertools import combinations, permutations

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import iris_widgets as iw

HEART = ["Wnt- TgfB+", "Wnt+ TgfB+", "WNT+ TGF-beta-", "Wnt- TgfB- RA-", {"RA": True, "Wnt": False, "TgfB": False}]


def inside(adata):
    return adata.obs.dropna(subset="iris_pseudotime")


def test_a_model_that_saw_only_the_screens_recovers_the_simulated_history(cardiac_lineage):
    embryo, truth = iw.datasets.simulated_embryo(), iw.datasets.simulated_history().drop(columns="parent")
    iw.predict(embryo, iw.train(iw.datasets.simulated_screens()))
    for lineage in (cardiac_lineage, ["Epiblast", "Neuroectoderm", "Neural tube"]):
        iw.pseudotime(embryo, "celltype", lineage)
        expected = truth.loc[lineage].to_dict("records")
        found = iw.history(embryo, expected=expected, min_share=0.06)
        assert found.codes["code"].tolist() == found.expected["code"].tolist()
        assert found.order_test["concordance"][0] > 0.9
        assert "come in the expected order" in found.findings[-1]
        states = iw.propose_protocol(embryo, replace=True).pivot(index="step", columns="pathway", values="state")
        assert (states[truth.columns] == "on").to_dict("records") == expected


def test_bins_errors_and_trends_are_scipys(traced):
    found, obs = iw.history(traced), inside(traced)
    for measure, values in {"frequency": (obs["iris_Wnt"] > 0.5) * 1.0, "probability": obs["iris_Wnt"]}.items():
        curve = found.curves.query(only := f"pathway == 'Wnt' and measure == '{measure}'")
        for column, statistic in {"mean": "mean", "error": stats.sem, "cells": "count"}.items():
            binned = stats.binned_statistic(obs["iris_pseudotime"], values.astype(float), statistic, 35).statistic
            assert_allclose(curve[column], binned, atol=1e-7)
        trend = found.trends.query(only).iloc[0]
        assert_allclose([trend["rho"], trend["p_value"]], stats.spearmanr(obs["iris_pseudotime"], values), rtol=1e-6)
    assert_allclose(found.trends["fdr"], stats.false_discovery_control(found.trends["p_value"]))


def test_smoothing_is_a_gaussian_kernel_and_the_bootstrap_agrees_with_its_errors(traced):
    obs, only = inside(traced), "pathway == 'Wnt' and measure == 'probability'"
    curve = iw.history(traced, bandwidth=0.1).curves.query(only)
    weights = stats.norm.pdf(curve["position"].to_numpy()[:, None], obs["iris_pseudotime"], 0.1)
    assert_allclose(curve["mean"], weights @ obs["iris_Wnt"] / weights.sum(1), atol=1e-3)
    drawn = iw.history(traced, bandwidth=0.1, errors="bootstrap").curves.query(only)
    assert_allclose(drawn["error"], curve["error"], rtol=0.12)
    assert not np.allclose(drawn["error"], curve["error"], rtol=0.001)


def test_pairs_of_combinations_get_scipys_one_sided_test_also_with_ties(traced):
    traced.obs["iris_pseudotime"] = traced.obs["iris_pseudotime"].round(1)
    pairs, positions = iw.history(traced).pairs, inside(traced).groupby("iris_code", observed=True)["iris_pseudotime"]
    assert len(pairs) >= 20
    for pair in pairs.itertuples():
        first, second = positions.get_group(pair.first), positions.get_group(pair.second)
        test = stats.mannwhitneyu(second, first, alternative="greater")
        assert_allclose([pair.before * len(first) * len(second), pair.p_value], test, rtol=1e-6)


def test_the_expected_order_is_ranked_among_all_orders(traced):
    assert iw.history(traced, expected=HEART).order_test.iloc[0][["p_orders", "p_cells"]].tolist() == [1 / 120, 0.001]
    found = iw.history(traced, expected=[HEART[at] for at in (3, 1, 2, 0)])
    before = found.expected_pairs.set_index(["first", "second"])["before"]
    scores = [before[list(combinations(order, 2))].mean() for order in permutations(found.expected["code"])]
    assert found.order_test["p_orders"][0] == np.mean(np.array(scores) >= scores[0] - 1e-12) > 0.5
    assert "do not come in the expected order" in found.findings[-1]
    absent = iw.history(traced, expected=["Wnt- Shh-", "Wnt+ Shh+ RA+ Bmp-"])
    assert absent.order_test["p_orders"].isna().all()
    assert "fewer than 10 cells have RA+ Bmp- Wnt+ Shh+" in absent.findings[-1]


def test_lineages_stand_side_by_side_and_survive_a_file(traced, reloaded):
    found = iw.history(traced, ["heart", "gut"], expected={"heart": HEART}, pathways=["wnt", "TgfB", "RA"])
    alone = iw.history(traced.copy(), "gut", pathways=["Wnt", "TgfB", "RA"]).trends
    pd.testing.assert_frame_equal(found.trends.query("lineage == 'gut'").reset_index(drop=True), alone)
    assert found.order_test["lineage"].tolist() == ["heart"]
    stored = reloaded(traced).uns["iris"]["history"]["tables"]
    assert_allclose(stored["timeline"]["mean"], found.timeline["mean"])


def test_samples_that_disagree_are_counted_and_said(traced):
    obs = traced.obs
    obs["embryo"] = np.where(np.arange(len(obs)) % 10 > 1, "large", np.where(np.arange(len(obs)) % 10, "a", "b"))
    obs["iris_RA"] = obs["iris_RA"].where(obs["embryo"] == "large", 1 - obs["iris_RA"])
    found = iw.history(traced)
    assert found.trends.query("pathway == 'RA'")[["samples", "agree"]].to_numpy().tolist() == [[3, 1]] * 2
    assert "RA (1 of 3)" in found.findings[1]
    own = inside(traced).query("embryo == 'a'")
    rho = found.samples.query("sample == 'a' and pathway == 'RA' and measure == 'probability'")["rho"].item()
    assert rho == pytest.approx(stats.spearmanr(own["iris_pseudotime"], own["iris_RA"]).statistic)
    assert "samples" not in iw.history(traced, sample_key=None).trends


def test_cells_without_a_call_or_a_place_stay_out_and_a_lost_record_does_no_harm(traced):
    expected = iw.history(traced[100:].copy()).trends
    traced.obs.loc[traced.obs_names[:50], "iris_Wnt"] = np.nan
    traced.obs.loc[traced.obs_names[50:100], "iris_pseudotime"] = np.inf
    found = iw.history(anndata.concat([traced])).trends
    pd.testing.assert_frame_equal(found.drop(columns="lineage"), expected.drop(columns="lineage"))


def test_the_semrau_time_course_comes_out_in_order_with_its_response_to_retinoic_acid(read_shared):
    adata, hours = read_shared("semrau2017_ra_626g"), [0, 6, 12, 24, 36, 48, 60, 72, 96]
    order = iw.pseudotime(adata, "time_matched", hours)
    assert order.query("axis == 'pseudotime'")["median"].is_monotonic_increasing
    assert adata.obs["iris_pseudotime"].corr(adata.obs["time_matched"], "spearman") > 0.9
    iw.response_scores(adata, ["RA"])
    found = iw.history(adata, genes=["ESRRB"])
    assert found.trends["measure"].tolist() == ["score"]
    assert found.trends["last"][0] > found.trends["first"][0]
    assert found.codes.empty
    assert found.gene_trends["rho"][0] < -0.5


@pytest.mark.parametrize(
    ("fate", "marker"), [("Alpha", "Gcg"), ("Beta", "Ins1"), ("Delta", "Sst"), ("Epsilon", "Ghrl")]
)
def test_each_pancreas_lineage_comes_out_in_order_with_its_hormone_last(read_shared, fate, marker):
    adata = read_shared("bastidasponce2019_pancreas")
    order = iw.pseudotime(adata, "SubCellType", ["Ductal", "Ngn3 low EP", "Ngn3 high EP", "Pre-endocrine", fate])
    assert order.query("axis in ['pseudotime', 'DC1']")["orders"].all()
    iw.response_scores(adata, ["Wnt"])
    curves = iw.history(adata, genes=["Sox9", "NEUROG3", marker], bandwidth=0.1).gene_curves
    peaks = curves.set_index("position").groupby("gene", sort=False)["mean"].idxmax()
    assert peaks.index.tolist() == ["Sox9", "Neurog3", marker]
    assert peaks.diff()[1:].min() > 0.2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lineages": "liver"}, "No lineage is kept as 'liver'; there are 'gut', 'heart'"),
        ({"expected": ["Wnt+", "RA+"]}, "could have both combination 1 and combination 2"),
        ({"expected": ["Wnt+", "Notch-"]}, "no pathway 'Notch'"),
        ({"expected": ["Wnt", "RA"]}, r"Put \+ or - after each"),
        ({"expected": "Wnt+"}, "lists 2 to 12"),
        ({"expected": {"gut": HEART}}, "expected names 'gut'"),
        ({"genes": ["NOPE"]}, "do not measure 'NOPE'"),
        ({"bandwidth": 10}, "bandwidth must be a share"),
        ({"prediction": "v2"}, "no calls under 'v2'"),
        ({"sample_key": "mouse"}, "no obs column 'mouse'"),
    ],
)
def test_what_cannot_be_followed_is_refused_and_nothing_is_written(traced, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.history(traced, **options)
    assert "history" not in traced.uns["iris"]


def test_a_new_prediction_makes_a_history_stale_and_another_lineage_does_not(traced, simulated_model):
    iw.history(traced)
    iw.pseudotime(traced, "celltype", ["Epiblast", "Neuroectoderm"])
    assert not traced.uns["iris"]["history"]["stale"]
    iw.predict(traced, simulated_model)
    assert traced.uns["iris"]["history"]["stale"]


def test_a_pulse_is_called_one_and_a_steady_change_is_not(traced):
    (said,) = (text for text in iw.history(traced, "heart", progress=False).findings if "main combinations" in text)
    assert "Wnt rises and then falls" in said  # on in the streak and the nascent mesoderm alone
    assert "RA rises (" in said
    assert "TgfB falls (" in said
    assert "Shh" not in said
