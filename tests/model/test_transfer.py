"""Calls must hold on cells unlike the screens, whatever share of them is stimulated."""

import anndata
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import f1_score, roc_auc_score

import iris_widgets as iw
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.fast.levels import Yardstick
from iris_widgets.model.fast.mixture import Prior, fit_mixture


def probabilities(screens, query, **options):
    query = query.copy()
    iw.predict(query, iw.train(screens, query=query, **{"steps": 200, "progress": False} | options), progress=False)
    return query.obs


@pytest.fixture(scope="module")
def lineages(kang_example):
    myeloid = kang_example.obs["cell_type"].str.contains("Mono|DC")
    return {"myeloid": kang_example[myeloid].copy(), "lymphoid": kang_example[~myeloid].copy()}


@pytest.mark.parametrize(("source", "target"), [("myeloid", "lymphoid"), ("lymphoid", "myeloid")])
def test_the_threshold_survives_a_change_of_lineage(lineages, source, target):
    obs = probabilities(lineages[source], lineages[target])
    assert f1_score(obs["IFN_class"] == "Stim", obs["iris_IFN"] > 0.5) > 0.95


@pytest.mark.parametrize("kept", [(1, 0), (1, 0.1), (0.1, 1), (0, 1)], ids=["none", "few", "most", "all"])
def test_no_share_of_the_query_is_assumed_to_be_stimulated(lineages, kept):
    on = (lineages["lymphoid"].obs["IFN_class"] == "Stim").to_numpy()
    chosen = np.random.default_rng(0).random(len(on)) < np.take(kept, on)
    obs = probabilities(lineages["myeloid"], lineages["lymphoid"][chosen])
    assert np.mean((obs["iris_IFN"] > 0.5) == on[chosen]) > 0.95


@pytest.mark.parametrize(
    ("label", "shallow_query", "shallow_screens", "only_myeloid_screens"),
    [("Stim", 0.5, 0, False), ("Ctrl", 0, 1, False), ("Stim", 0, 0, True), ("Ctrl", 0.5, 0, True)],
)
def test_groups_of_depth_or_cell_type_are_not_taken_for_on_and_off(
    kang_example, label, shallow_query, shallow_screens, only_myeloid_screens
):
    def thinned(adata, share_of_cells):
        rng, adata = np.random.default_rng(0), adata.copy()
        kept = np.where(rng.random(adata.n_obs) < share_of_cells, 0.1, 1)
        adata.X.data = rng.binomial(adata.X.data.astype(int), kept.repeat(np.diff(adata.X.indptr))).astype("f4")
        return adata

    screens, query = kang_example[::2], kang_example[1::2]
    screens = screens[screens.obs["cell_type"].str.contains("Mono" if only_myeloid_screens else "")]
    query = thinned(query[query.obs["IFN_class"] == label], shallow_query)
    called = probabilities(thinned(screens, shallow_screens), query)["iris_IFN"] > 0.5
    assert np.mean(called == (label == "Stim")) > 0.9


def test_of_two_unstimulated_tissues_neither_is_called(kang_example, read_shared):
    pancreas, blood = read_shared("bastidasponce2019_pancreas")[:300].copy(), read_shared("pbmc3k_10x")[:700]
    pancreas.var_names = pancreas.var_names.str.upper()
    pancreas.var_names_make_unique()
    assert (probabilities(kang_example, anndata.concat([pancreas, blood]))["iris_IFN"] > 0.5).mean() < 0.03


def test_cells_that_are_all_stimulated_are_still_ranked_by_their_response(lineages):
    query = lineages["lymphoid"][lineages["lymphoid"].obs["IFN_class"] == "Stim"].copy()
    iw.response_scores(query, {"IFN": ["ISG15", "ISG20", "IFI6", "IFIT1", "IFIT3", "MX1", "LY6E", "IRF7", "OAS1"]})
    obs = probabilities(lineages["myeloid"], query)
    assert obs["iris_IFN"].corr(obs["iris_IFN_response"], method="spearman") > 0.5


def test_screens_that_lack_a_pathways_labels_do_not_change_its_yardstick():
    rng = np.random.default_rng(0)
    on, screen = rng.random((4000, 2)) < 0.5, np.arange(4000) // 2000
    changes = rng.normal(0, 0.5, (2, 300)) * (rng.random((2, 300)) < 0.3)
    baselines = rng.normal(0, 1, (2, 300))
    counts = csr_array(rng.poisson(np.exp(baselines[screen] + on @ changes)).astype("f4"))
    labels = np.where(screen[:, None] > [0, 1], -1, on).astype("i1")
    yardstick = Yardstick(TrainingCells(counts, labels, screen, screen < 0), 2000)
    for label in (0, 1):
        query = counts[np.flatnonzero((screen == 0) & (on[:, 0] == label))]
        assert yardstick.reading(query)[:, 0].mean() == pytest.approx(label, abs=0.1)


def test_an_atlas_that_is_joined_to_the_screens_is_learned_from_like_a_query(lineages):
    joined = anndata.concat(lineages, label="batch")
    atlas, on = joined.obs["batch"] == "lymphoid", joined.obs["IFN_class"] == "Stim"
    joined.obs["IFN_class"] = joined.obs["IFN_class"].mask(atlas)
    iw.predict(joined, iw.train(joined, steps=200))
    assert f1_score(on[atlas], joined.obs["iris_IFN"][atlas] > 0.5) > 0.97


def test_a_query_of_a_few_cells_is_called_too(screen, cells):
    obs = probabilities(screen, cells[::60])
    assert ((obs["iris_IFN"] > 0.5) == (obs["IFN_class"] == "Stim")).all()


def test_human_blood_to_mouse_spleen_with_and_without_the_query(read_shared):
    kang, spleen, resting = map(read_shared, ("kang2018_ifnb", "jaitin2014_spleen_lps", "pbmc3k_10x"))
    treated, options = spleen.obs["treatment"] == "LPS", {"pathways": {"IFN": "stim"}, "screen_key": "donor"}
    model = iw.train(kang, **options)
    iw.predict(spleen, model)
    iw.predict(resting, model)
    assert (resting.obs["iris_IFN"] > 0.5).mean() < 0.025
    for obs, least in ((spleen.obs, 0.84), (probabilities(kang, spleen, steps=None, **options), 0.92)):
        assert roc_auc_score(treated, obs["iris_IFN"]) > 0.97
        assert f1_score(treated, obs["iris_IFN"] > 0.5) > least


def test_faint_planted_responses_are_read_in_another_lineage(planted):
    held_out = planted.obs["batch"] == "mono"
    obs = probabilities(planted[~held_out], planted[held_out], steps=None)
    pairs = [(obs[f"P{number}_class"] == "Stim", obs[f"iris_P{number}"]) for number in range(1, 6)]
    assert np.mean([roc_auc_score(on, probability) for on, probability in pairs]) > 0.93
    assert np.mean([f1_score(on, probability > 0.5) for on, probability in pairs]) > 0.84


def test_random_labels_are_not_turned_into_real_structure(screen, cells):
    screen.obs["IFN_class"], cells.obs["IFN_class"] = (np.random.default_rng(0).random(n) < 0.5 for n in (600, 300))
    assert roc_auc_score(cells.obs["IFN_class"], probabilities(screen, cells)["iris_IFN"]) == pytest.approx(
        0.5, abs=0.1
    )


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 1])
def test_the_mixture_finds_the_share_although_the_baseline_is_off(share):
    rng = np.random.default_rng(0)
    on = rng.random(5000) < share
    values = 0.1 + on * rng.gamma(1 / 0.3**2, 0.8 * 0.3**2, 5000) + rng.normal(0, 0.1, 5000)
    assert fit_mixture(values, Prior(0.1, 1, 0.3, 0.1)).share == pytest.approx(share, abs=0.05)


def test_cells_of_a_kind_that_training_never_saw_are_flagged_at_any_depth(kang_example):
    kinds = kang_example.obs["cell_type"]
    seen, unseen = kang_example[kinds.str.contains("T")], kang_example[kinds.str.contains("Mono")].copy()
    model, familiar = iw.train(seen[::2], steps=20), seen[1::2].copy()
    shallow = familiar.copy()
    shallow.X.data = np.random.default_rng(0).binomial(shallow.X.data.astype(int), 0.2).astype("f4")
    flagged = [iw.predict(adata, model).unfamiliar_cells / adata.n_obs for adata in (familiar, shallow, unseen)]
    assert max(flagged[:2]) < 0.05
    assert unseen.obs["iris_unfamiliar"].mean() == flagged[2] > 0.9
