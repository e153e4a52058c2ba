import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference
from sklearn.linear_model import ElasticNet

import iris_widgets as iw
from iris_widgets.progress import Progress
from iris_widgets.validation import baselines, runs, trials

BRIEF = {"steps": 30, "progress": False}
QUICK = {"methods": ["response genes", "chance"], "progress": False}


@pytest.fixture(scope="module")
def evaluated():
    screens = iw.datasets.simulated_screens(1200)[:900].copy()
    screens.obs["line"] = ["H1", "H9"] * 450
    pathways = {"Wnt": "Wnt_class", "RA": "RA_class"}
    return screens, iw.evaluate(screens, pathways, holdout="batch", groups=["batch", "line"], **BRIEF)


def scikit_learn(cells):
    on, scores = cells["stimulated"], cells["score"]
    f1 = reference.f1_score(on, cells["call"].astype(bool))
    return [reference.roc_auc_score(on, scores), reference.average_precision_score(on, scores), f1]


def test_every_method_is_scored_on_every_pathway_and_screen_as_scikit_learn_would(evaluated):
    screens, result = evaluated
    table = result.metrics.set_index(["method", "pathway", "fold"])
    assert len(table) == len(runs.DEFAULT_METHODS) * 2 * 3
    for (method, pathway, fold), cells in result.predictions.groupby(["method", "pathway", "fold"]):
        held = screens.obs.iloc[cells["row"]]
        assert set(held["batch"]) == {fold}
        assert np.array_equal(held[f"{pathway}_class"] == "Stim", cells["stimulated"])
        assert table.loc[(method, pathway, fold), ["auroc", "auprc", "f1"]].tolist() == pytest.approx(
            scikit_learn(cells)
        )
    assert (table.loc[["IRIS", "elastic net", "SVM", "random forest", "response genes"], "auroc"] > 0.75).all()


def test_the_printed_table_has_each_mean_in_its_place_though_some_are_missing(simulated_screens):
    pathways = {"Unknown": "Wnt_class", "RA": "RA_class", "Wnt": ("line", "H1")}
    evaluation = iw.evaluate(
        simulated_screens, pathways, methods=["response genes", "PROGENy", "chance"], progress=False
    )
    means = evaluation.metrics.groupby(["method", "pathway"])["auroc"].mean()
    _, heading, *rows = repr(evaluation).splitlines()
    for row in rows[: evaluation.metrics["method"].nunique()]:
        method, *values = row.rsplit(maxsplit=len(heading.split()))
        assert values == [f"{means[method, pathway]:.3f}".replace("nan", "-") for pathway in heading.split()]


def test_chance_is_a_coin(evaluated):
    chance = evaluated[1].metrics.query("method == 'chance'")
    share = (chance["stimulated"] / (chance["stimulated"] + chance["control"])).to_numpy()
    assert chance[["auroc", "auprc", "f1"]].to_numpy() == pytest.approx(np.c_[[0.5] * 6, share, share / (share + 0.5)])


def test_progeny_is_missing_with_a_reason_where_it_lacks_the_pathway(evaluated):
    progeny = evaluated[1].metrics.query("method == 'PROGENy'").set_index("pathway")
    assert progeny.loc["Wnt", "auroc"].notna().all()
    assert progeny.loc["RA", "auroc"].isna().all()
    assert set(progeny.loc["RA", "reason"]) == {"PROGENy has no such pathway"}


def test_response_genes_take_their_threshold_from_the_training_cells(evaluated):
    screens, result = evaluated
    iw.response_scores(scored := screens.copy(), ["Wnt"])
    run = result.runs.query("method == 'response genes' and pathway == 'Wnt'").iloc[0]
    training = scored.obs[scored.obs["batch"] != run["fold"]]
    false, true, cuts = reference.roc_curve(training["Wnt_class"] == "Stim", training["iris_Wnt_response"])
    assert (training["iris_Wnt_response"] > run["threshold"]).equals(
        training["iris_Wnt_response"] >= cuts[np.argmax(true - false)]
    )


def test_wins_are_counted_with_one_sided_binomial_tests_and_a_winning_baseline_is_named(evaluated):
    result = evaluated[1]
    auroc = result.metrics.pivot(index=["pathway", "fold"], columns="method", values="auroc")
    for row in result.wins.query("metric == 'auroc'").itertuples():
        lead = auroc["IRIS"] - auroc[row.method]
        won, lost = (lead >= 0.001).sum(), (lead <= -0.001).sum()
        assert (row.iris_wins, row.method_wins) == (won, lost)
        assert row.p_iris_better == pytest.approx(binomtest(won, won + lost, alternative="greater").pvalue)
        assert row.p_method_better == pytest.approx(binomtest(won, won + lost, alternative="less").pvalue)
    means = auroc.groupby("pathway").mean()  # 30 steps leave IRIS behind
    assert (means["SVM"] > means["IRIS"] + 0.001).any()
    assert any(line.startswith("SVM beats IRIS by AUROC on ") for line in result.findings)


def test_pooled_results_stand_beside_those_within_groups(evaluated):
    screens, result = evaluated
    cells = result.predictions.query("method == 'response genes' and pathway == 'RA'")
    group = (screens.obs["batch"].astype(str) + " · " + screens.obs["line"].astype(str)).to_numpy()[cells["row"]]
    within = pd.DataFrame({name: scikit_learn(part) for name, part in cells.groupby(group)}).T
    table = result.groups.query("method == 'response genes' and pathway == 'RA'").set_index("group")
    summary = result.summary.query("method == 'response genes' and pathway == 'RA'")
    assert table.loc[within.index, ["auroc", "auprc", "f1"]].to_numpy() == pytest.approx(within.to_numpy())
    assert summary["pooled"].tolist() == pytest.approx(scikit_learn(cells))
    assert summary["within"].tolist() == pytest.approx(within.mean().tolist())
    winners = result.groups.query("pathway == 'RA'").pivot(index="group", columns="method", values="auprc")
    alone = winners.eq(winners.max(axis=1), axis=0).pipe(lambda top: top[top.sum(axis=1) == 1]).sum()
    assert (
        result.summary.query("pathway == 'RA' and metric == 'auprc'").set_index("method")["won"].to_dict()
        == alone.to_dict()
    )


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_intervals_resample_groups_so_that_copies_of_cells_do_not_narrow_them(simulated_screens):
    many = simulated_screens[np.tile(np.arange(900), 4)].to_memory()
    many.obs_names = [str(row) for row in range(3600)]
    ends = ["pooled_low", "pooled_high", "within_low", "within_high"]
    once, copied = (iw.evaluate(data, groups=["batch", "line"], **QUICK) for data in (simulated_screens, many.copy()))
    assert copied.summary[ends].to_numpy() == pytest.approx(once.summary[ends].to_numpy(), abs=2e-3)

    cells = once.predictions.query("pathway == 'Wnt'")
    parts = [part for _, part in cells.groupby([cells["fold"], cells["row"] % 2])]
    draws = np.random.default_rng(1).integers(6, size=(300, 6))
    resampled = [
        reference.roc_auc_score(*pd.concat([parts[at] for at in draw])[["stimulated", "score"]].T.to_numpy(float))
        for draw in draws
    ]
    row = once.summary.query("method == 'response genes' and pathway == 'Wnt' and metric == 'auroc'").iloc[0]
    assert row[ends[:2]].tolist() == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=5e-3)
    assert iw.evaluate(simulated_screens, groups="line", **QUICK).summary[ends].isna().all(axis=None)


def test_calibration_is_that_of_scikit_learn(evaluated):
    from sklearn.calibration import calibration_curve

    cells = evaluated[1].predictions.query("method == 'IRIS' and pathway == 'Wnt'")
    curve = evaluated[1].curves.query("method == 'IRIS' and pathway == 'Wnt' and curve == 'calibration'")
    assert (
        pytest.approx(np.array(calibration_curve(cells["stimulated"], cells["score"], n_bins=10)))
        == curve[["y", "x"]].to_numpy().T
    )


def test_the_elastic_net_is_scikit_learns():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 40)).astype("f4")
    values -= values.mean(0)
    on = values[:, :3].sum(1) + rng.normal(size=300) > 0
    fitted = baselines._ElasticNet(values).fit(on, np.arange(300) % 3)
    expected = ElasticNet(float(fitted.setting.split()[1]), l1_ratio=0.5).fit(values, on)
    assert fitted.score(values, None) == pytest.approx(values @ expected.coef_, abs=0.02)


def test_a_stored_evaluation_is_read_back_whole(evaluated, reloaded):
    screens, result = evaluated
    again = iw.Evaluation.from_adata(reloaded(screens))
    for table in ("metrics", "wins", "summary", "curves", "predictions"):
        pd.testing.assert_frame_equal(getattr(again, table), getattr(result, table), check_dtype=False)
    assert again.findings == result.findings


@pytest.mark.parametrize(
    "options",
    [
        {
            "holdout": {"batch": "sim_streak_d1"},
            "methods": [m for m in runs.METHODS if m != runs.WITHOUT_ADDED],
            "steps": 10,
        },
        {"holdout": "random", "add_share": 0.25, "methods": ["IRIS", "response genes", "SVM"], "steps": 10},
        {"holdout": "random", "methods": "IRIS", "recipe": "paper", "epochs": (1, 1), "covariates": ["celltype"]},
    ],
    ids=["every method", "added cells", "covariates"],
)
def test_nothing_that_is_known_of_held_out_cells_changes_their_scores(simulated_screens, options):
    obs, pathways = simulated_screens.obs, {"Wnt": "Wnt_class"}
    obs["celltype"] = obs["Wnt_class"].astype(str)
    true = iw.evaluate(simulated_screens, pathways, progress=False, **options)
    held, rng = true.predictions["row"].unique(), np.random.default_rng(0)
    obs.iloc[held, obs.columns.get_loc("Wnt_class")] = rng.choice(["Stim", "Ctrl"], len(held), p=[0.2, 0.8])
    obs.iloc[held, obs.columns.get_loc("celltype")] = "A " + obs["Wnt_class"].astype(str).iloc[held]
    random = iw.evaluate(simulated_screens, pathways, progress=False, **options)
    assert random.record.params["digest"] != true.record.params["digest"]
    pd.testing.assert_frame_equal(*(result.predictions.drop(columns="stimulated") for result in (true, random)))
    assert random.metrics["auroc"].dropna().between(0.33, 0.67).all()


def test_groups_are_tested_against_other_groups(simulated_screens, monkeypatch):
    seen = []
    monkeypatch.setattr(trials, "_network", lambda study, _settings, run, _: seen.append(study.folds[run.fold]) or {})
    batch, line = (simulated_screens.obs[column].to_numpy() for column in ("batch", "line"))
    options = {"holdout": {"batch": "sim_streak_d1", "line": "H1"}, "methods": "IRIS", "progress": False}
    iw.evaluate(simulated_screens, train_on={"line": "H9"}, use_screens=["sim_endoderm_d3"], **options)
    iw.evaluate(simulated_screens, add_share=0.1, add_from={"batch": "sim_endoderm_d3"}, **options)
    iw.evaluate(simulated_screens, add_share=0.2, **options)
    held = np.flatnonzero((batch == "sim_streak_d1") & (line == "H1"))
    assert np.array_equal(seen[0].train, np.flatnonzero((batch == "sim_endoderm_d3") & (line == "H9")))
    assert all(np.array_equal(fold.test, held) for fold in seen[:2])
    assert (batch[seen[1].train] == "sim_endoderm_d3").sum() == 30
    assert (len(seen[2].test), np.isin(seen[2].train, held).sum(), np.isin(seen[2].train, seen[2].test).sum()) == (
        120,
        30,
        0,
    )


def test_added_cells_are_compared_with_none_on_the_same_cells(simulated_screens):
    methods = ["IRIS", "IRIS without added cells"]
    cells = iw.evaluate(simulated_screens, holdout={"line": "H1"}, add_share=0.1, methods=methods, **BRIEF).predictions
    added, without = (cells[cells["method"] == method] for method in methods)
    assert np.array_equal(added["row"], without["row"])
    assert not np.array_equal(added["score"], without["score"])


def test_a_random_split_holds_out_a_fifth_and_says_that_it_flatters(simulated_screens):
    result = iw.evaluate(simulated_screens, holdout="random", **QUICK)
    assert set(result.metrics["stimulated"] + result.metrics["control"]) == {180}
    assert "New data will do worse" in result.findings[0]


def test_a_held_out_combination_has_no_areas_and_says_why(simulated_screens):
    table = (
        iw.evaluate(simulated_screens, holdout="Wnt+ RA-", **QUICK)
        .metrics.query("method != 'chance'")
        .set_index("pathway")
    )
    assert table.loc["Wnt", "stimulated"] == len(
        simulated_screens.obs.query("Wnt_class == 'Stim' and RA_class == 'Ctrl'")
    )
    assert table[["auroc", "auprc"]].isna().all(axis=None)
    assert table["f1"].notna().tolist() == [True, False]
    assert table["reason"].tolist() == ["no control cells are held out", "no stimulated cells are held out"]
    assert (table["accuracy"] > 0.7).all()


def test_a_pathway_that_one_screen_alone_stimulates_is_confounded_and_cannot_be_learned_without_it(simulated_screens):
    simulated_screens.obs["RA_class"] = simulated_screens.obs["batch"] == "sim_streak_d1"
    with pytest.warns(iw.IrisWarning, match="RA is confounded with 'batch', which explains 100%"):
        result = iw.evaluate(simulated_screens, methods="SVM", progress=False)
    assert result.metrics.query("pathway == 'RA'")["reason"].tolist() == [
        "training has no stimulated cells",
        *["no stimulated cells are held out"] * 2,
    ]
    assert "confounded" in result.findings[0]
    with pytest.warns(iw.IrisWarning, match="RA is confounded with 'batch'"):
        iw.train(simulated_screens, steps=1, progress=False)


def test_unlabelled_and_empty_cells_are_not_scored(simulated_screens):
    simulated_screens.obs["Wnt_class"] = simulated_screens.obs["Wnt_class"].where(np.arange(900) % 3 > 0)
    simulated_screens.X = simulated_screens.X.multiply(np.arange(900)[:, None] != 1).tocsr()
    result = iw.evaluate(
        simulated_screens, methods=["IRIS", "SVM", "response genes"], holdout={"batch": "sim_streak_d1"}, **BRIEF
    )
    assert (result.metrics["stimulated"] + result.metrics["control"]).tolist() == [199, 299] * 3


class StopAfterOneFold(Progress):
    def __init__(self, adata, prefix=""):
        self.adata, self.key = adata, f"{prefix}evaluation"

    def advance(self, steps=1, loss=None):
        if self.key in self.adata.uns.get("iris", {}):
            raise KeyboardInterrupt


def test_finished_folds_survive_an_interruption_and_are_not_trained_again(simulated_screens, monkeypatch):
    options, learn, trained = {"methods": ["IRIS", "chance"], "steps": 10, "repeats": 2}, trials.learn, []
    whole = iw.evaluate(simulated_screens.copy(), progress=False, **options)
    with pytest.raises(KeyboardInterrupt):
        iw.evaluate(simulated_screens, progress=StopAfterOneFold(simulated_screens), **options)
    part = iw.Evaluation.from_adata(simulated_screens)
    assert set(part.metrics["fold"]) == {"sim_streak_d1"}
    assert "1 of 3 folds" in part.findings[0]

    monkeypatch.setattr(trials, "learn", lambda *arguments: trained.append(1) or learn(*arguments))
    pd.testing.assert_frame_equal(iw.evaluate(simulated_screens, progress=False, **options).runs, whole.runs)
    assert len(trained) == 4
    by_seed = whole.runs.query("method == 'IRIS'").groupby(["pathway", "fold"], sort=False)["auroc"]
    assert whole.metrics.query("method == 'IRIS'")[["auroc", "auroc_sd"]].to_numpy() == pytest.approx(
        by_seed.agg(["mean", "std"]).to_numpy()
    )


def test_an_interrupted_test_does_not_cost_the_finished_one_before_it(simulated_screens):
    first = iw.evaluate(simulated_screens, **QUICK)
    with pytest.raises(KeyboardInterrupt):
        iw.evaluate(
            simulated_screens, methods="chance", seed=1, progress=StopAfterOneFold(simulated_screens, "unfinished_")
        )
    pd.testing.assert_frame_equal(iw.Evaluation.from_adata(simulated_screens).metrics, first.metrics)
    iw.evaluate(simulated_screens, methods="chance", seed=1)
    assert set(simulated_screens.uns["iris"]) == {"format_version", "evaluation"}


def test_folds_of_one_class_are_judged_by_their_pooled_cells(simulated_screens):
    simulated_screens.obs["well"] = simulated_screens.obs["Wnt_class"].astype(str) + simulated_screens.obs["line"]
    result = iw.evaluate(simulated_screens, {"Wnt": "Wnt_class"}, holdout="well", methods=["IRIS", "SVM"], steps=1)
    assert result.findings[0].startswith("No fold holds out both")
    assert result.findings[1].startswith("SVM beats IRIS by pooled AUROC on Wnt")
    assert repr(result).startswith("pooled AUROC, holding out")


@pytest.mark.parametrize("change", ["counts", "genes", "labels"])
def test_stored_folds_are_not_used_once_their_input_has_changed(simulated_screens, change):
    before = iw.evaluate(simulated_screens, **QUICK).metrics
    if change == "counts":
        simulated_screens.X = simulated_screens.X[::-1]
    if change == "labels":
        simulated_screens.obs["Wnt_class"] = simulated_screens.obs["RA_class"]
    after = iw.evaluate(simulated_screens, genes={"WNT": ["SIM0001"]} if change == "genes" else None, **QUICK).metrics
    assert after["auroc"][0] < 0.7 < before["auroc"][0]


def test_results_go_where_they_are_asked_to_side_by_side(simulated_screens, embryo):
    iw.evaluate(simulated_screens, into=embryo, name="a/b", **QUICK)
    iw.evaluate(simulated_screens, into=embryo, holdout="line", **QUICK)
    assert "iris" not in simulated_screens.uns
    assert [iw.Evaluation.from_adata(embryo, name).metrics["fold"].nunique() for name in ("a/b", None)] == [3, 2]


def test_a_cluster_gives_the_same_result(simulated_screens):
    from distributed import Client

    options = {"methods": ["IRIS", "SVM", "response genes"], "holdout": "line", **BRIEF}
    here = iw.evaluate(simulated_screens.copy(), **options)
    with Client(processes=False, n_workers=1, threads_per_worker=2, dashboard_address=None) as client:
        there = iw.evaluate(simulated_screens, client=client, **options)
    pd.testing.assert_frame_equal(there.metrics, here.metrics, atol=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdout": "donor"}, "Cannot hold out 'donor'.*'batch'"),
        ({"holdout": "Shh+"}, "a combination of 'Wnt', 'RA'"),
        ({"holdout": {"line": "H7"}}, "No cell has 'H7' in 'line'"),
        ({"holdout": {"line": ["H1", "H9"]}}, "leaves no labelled cells to train on"),
        ({"holdout": ["line"]}, "must map obs columns to values"),
        ({"holdout": "Wnt_class", "pathways": {"Wnt": "Wnt_class"}}, "held out, Wnt has no stimulated cells"),
        ({"add_share": 10}, "below 1"),
        ({"add_from": {"line": "H1"}}, "add_share=0.1"),
        ({"methods": ["lasso"]}, "no method 'lasso'"),
        ({"methods": ["IRIS without added cells"]}, "Set add_share="),
        ({"repeats": 0}, "repeats must be"),
        ({"groups": ["medium"]}, "no obs column 'medium'"),
        ({"covariates": ["line"]}, 'Only recipe="paper"'),
        ({"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_what_cannot_be_tested_is_refused_and_nothing_is_written(simulated_screens, options, message):
    with pytest.raises(iw.InputError, match=message):
        iw.evaluate(simulated_screens, progress=False, **options)
    assert "iris" not in simulated_screens.uns


def test_on_the_planted_screens_the_null_sits_at_chance_and_iris_does_not(planted):
    methods = ["IRIS", "shuffled labels"]
    table = iw.evaluate(planted.copy(), holdout={"batch": "mono"}, methods=methods, progress=False).metrics
    auroc = table.groupby("method")["auroc"].mean()
    assert auroc["IRIS"] > 0.9
    assert auroc["shuffled labels"] == pytest.approx(0.5, abs=0.08)
