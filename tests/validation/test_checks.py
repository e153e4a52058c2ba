import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.stats import fisher_exact
from sklearn.metrics import f1_score, roc_auc_score

import iris_widgets as iw
from iris_widgets.validation import trials


def test_a_fixed_model_is_scored_on_the_probabilities_that_predict_gives(model, cells, predicted):
    cells.obs["treatment"] = np.where(cells.obs.pop("IFN_class") == "Stim", "IFNB", "PBS")
    result = iw.evaluate_model(
        cells, model, {"IFN": ("treatment", "IFNB")}, genes={"IFN": ["ISG15"]}, groups="cell_type"
    )
    on, probability, table = cells.obs["treatment"] == "IFNB", predicted(cells), result.metrics.set_index("method")
    assert table.loc["IRIS", ["auroc", "f1"]].tolist() == pytest.approx(
        [roc_auc_score(on, probability), f1_score(on, probability > 0.5)]
    )
    assert (table.loc[["response genes", "PROGENy"], "auroc"] > 0.9).all()
    assert np.isnan(table.loc["response genes", "f1"])
    assert "threshold" in table.loc["response genes", "reason"]
    assert set(result.groups["group"]) == set(cells.obs["cell_type"])


def test_a_fixed_model_is_not_scored_on_its_training_cells_under_any_name(model, kang_example):
    mixed = kang_example[:600, ::-1].copy()
    mixed.obs_names = [f"new{row}" for row in range(600)]
    mixed.obs["batch"] = ["old", "new"] * 300
    with pytest.raises(iw.InputError, match="trained on labelled cells of 'old', so"):
        iw.evaluate_model(mixed, model)
    with pytest.raises(iw.InputError, match="trained on labelled cells of 'old', so"):
        iw.evaluate_model(mixed[:, ~mixed.var_names.str.startswith(("RP", "A", "B"))].copy(), model)
    assert iw.evaluate_model(mixed, model, use_screens="new").metrics["auroc"][0] > 0.95


def test_a_fixed_model_needs_labels_for_its_pathways(model, cells):
    with pytest.raises(iw.InputError, match="model has no pathway 'Wnt'"):
        iw.evaluate_model(cells, model, {"Wnt": "IFN_class"})
    del cells.obs["IFN_class"]
    with pytest.raises(iw.InputError, match="No obs column labels 'IFN'"):
        iw.evaluate_model(cells, model)


def test_the_audit_counts_the_calls_that_filling_the_data_would_change(model, cells, predicted):
    absent = cells.var_names.isin(np.array(model.genes)[np.argsort(-model.importance[:, 0])[5:400:2]])
    cut = cells[:, ~absent].copy()
    result, usual = iw.audit_genes(cut, model), predicted(cut.copy()) > 0.5
    assert "iris_IFN" not in cut.obs
    fills, calls = result.fills.set_index("fill"), {}
    for fill in (0, 1, 10):
        filled = cells.copy()
        filled.X = np.where(absent, fill, cells.X.toarray())
        with pytest.warns(iw.IrisWarning) if fill == 0 else np.errstate():
            calls[fill] = predicted(filled) > 0.5
        expected = [calls[fill].sum(), (calls[fill] != usual).sum(), (calls[fill] != calls[0]).sum()]
        assert fills.loc[str(fill), ["called", "changed", "changed_from_zero"]].tolist() == expected
    assert fills.loc["10", "changed"] > 0
    lacking = result.genes[result.genes["how"] == "not measured"]
    assert set(lacking["gene"]) == set(cells.var_names[absent])
    assert lacking["importance"].sum() == pytest.approx(1 - iw.predict(cut, model).pathways["coverage"][0], abs=1e-5)


def test_data_that_predict_refuses_can_be_audited(model, cells):
    panel = cells[:, ~cells.var_names.isin(np.array(model.genes)[np.argsort(-model.importance[:, 0])[:1500]])].copy()
    with pytest.raises(iw.InputError, match="of the evidence"):
        iw.predict(panel, model)
    assert iw.audit_genes(panel, model).genes.query("how == 'not measured'")["importance"].sum() > 0.5
    assert not iw.audit_genes(cells, model).fills["changed"].any()


def test_the_sweep_ranks_architectures_by_held_out_auprc_and_the_best_can_be_trained(simulated_screens, monkeypatch):
    options = {"holdout": "line", "steps": 20, "progress": False}
    result = iw.sweep(simulated_screens, n_layers=[1, 2], n_hidden=[2, 48], n_latent=8, **options)
    means = result.metrics.groupby(["n_layers", "n_hidden", "n_latent"])["auprc"].mean()
    assert (len(result.metrics), tuple(result.best.values()), result.best["n_hidden"]) == (16, means.idxmax(), 48)
    alone = iw.evaluate(simulated_screens, methods="IRIS", architecture=result.best, **options)
    assert alone.metrics["auprc"].mean() == pytest.approx(means.max())

    deep = iw.train(
        simulated_screens,
        query=iw.datasets.simulated_embryo(200),
        architecture={"n_layers": 2, "n_hidden": 48},
        steps=1,
    )
    assert [len(layer.bias) for layer in deep.networks[0].layers] == [48, 48, 32, 2]
    monkeypatch.setattr(trials, "learn", None)
    assert iw.sweep(simulated_screens, n_layers=1, n_hidden=2, n_latent=8, **options).best["n_hidden"] == 2


def test_the_papers_recipe_is_swept_for_each_pathway(simulated_screens):
    options = {"recipe": "paper", "epochs": (1, 1), "holdout": {"line": "H1"}, "progress": False}
    result = iw.sweep(simulated_screens, n_layers=1, n_hidden=[4, 16], n_latent=4, **options)
    winners = result.metrics.loc[result.metrics.groupby("pathway")["auprc"].idxmax()]
    assert {name: sizes["n_hidden"] for name, sizes in result.best.items()} == dict(
        zip(winners["pathway"], winners["n_hidden"], strict=True)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_hidden": range(1, 100)}, "396 architectures"),
        ({"n_layers": []}, "0 architectures"),
        ({"n_latent": [0]}, "n_latent must be"),
        ({"architecture": {"n_hidden": 8}}, "sets the architecture itself"),
        ({"holdout": "Wnt+ RA+"}, "none has an AUPRC"),
    ],
)
def test_a_sweep_that_cannot_work_is_refused(simulated_screens, options, message):
    with pytest.raises(iw.InputError, match=message):
        iw.sweep(simulated_screens, **options)


def test_carry_over_shows_in_controls_that_still_respond(simulated_screens):
    obs, rng = simulated_screens.obs, np.random.default_rng(0)
    lingering = (obs["Wnt_class"] == "Stim") & (rng.random(900) < 0.2)
    obs["Wnt_class"] = obs["Wnt_class"].mask(lingering, "Ctrl")
    obs["step1"] = np.where(
        obs["batch"] == "sim_streak_d1", None, np.where(lingering | (rng.random(900) < 0.3), "CHIR", "none")
    )
    evaluation = iw.evaluate(simulated_screens, methods="IRIS", steps=100, progress=False)
    rates = iw.carry_over(simulated_screens, evaluation, {"Wnt": ("step1", "CHIR")})
    assert rates["screen"].tolist() == ["sim_endoderm_d3"] * 2 + ["sim_mesoderm_d4"] * 2
    controls = evaluation.predictions.query("pathway == 'Wnt' and not stimulated and fold == 'sim_mesoderm_d4'")
    table = pd.crosstab(obs["step1"].to_numpy()[controls["row"]] == "CHIR", controls["call"].to_numpy(bool))
    assert rates["rate"][2:].tolist() == pytest.approx((table[True] / table.sum(axis=1)).tolist())
    assert rates["p_value"][3] == pytest.approx(fisher_exact(table).pvalue)
    assert rates["rate"][3] > rates["rate"][2] + 0.1

    with pytest.raises(iw.InputError, match="both with and without earlier exposure"):
        iw.carry_over(simulated_screens, evaluation, {"Wnt": "Wnt_class"})
    with pytest.raises(iw.InputError, match="of other cells"):
        iw.carry_over(simulated_screens[::-1].copy(), evaluation, {"Wnt": ("step1", "CHIR")})
    iw.evaluate(simulated_screens, methods="chance")
    assert simulated_screens.uns["iris"]["carryover"]["stale"]


def test_conditions_are_correlated_and_clustered_as_scanpy_and_scipy_would(simulated_screens, reloaded):
    result, obs = iw.condition_diversity(simulated_screens), simulated_screens.obs
    signs = {
        name: np.where(obs[f"{name}_class"] == "Stim", f"{name}+", f"{name}-").astype(object) for name in ("Wnt", "RA")
    }
    condition = obs["batch"].to_numpy(object) + " · " + signs["Wnt"] + " " + signs["RA"]
    logged = sc.pp.log1p(sc.pp.normalize_total(simulated_screens, target_sum=1e4, inplace=False)["X"])
    names = result.conditions["condition"].tolist()
    expected = pd.DataFrame(logged.toarray()).groupby(condition).mean().T.corr().loc[names, names].to_numpy()
    assert result.correlations["correlation"].to_numpy() == pytest.approx(expected.ravel(), abs=1e-5)
    tree = hierarchy.linkage(squareform(1 - expected, checks=False), "ward")
    assert hierarchy.cophenet(result.tree.to_numpy(float)) == pytest.approx(hierarchy.cophenet(tree), abs=1e-5)
    assert hierarchy.leaves_list(result.tree.to_numpy(float)).tolist() == list(range(12))
    assert reloaded(simulated_screens).uns["iris"]["diversity"]["tables"]["correlations"]["first"].iloc[0] == names[0]
    with pytest.raises(iw.InputError, match="make 1 conditions"):
        iw.condition_diversity(simulated_screens, "iris_simulated")
