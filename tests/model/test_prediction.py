import anndata
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import iris_widgets as iw
from iris_widgets.data import store


def test_probabilities_follow_the_documented_formula(cells, model):
    report = iw.predict(cells, model)
    counts = np.column_stack([cells[:, names.split(" + ")].X.sum(1).A1 for names in report.genes["matched_to"]])
    logits = []
    for network in model.networks:
        x = np.log1p(model.transform.depth * counts / counts.sum(1, keepdims=True))
        for layer in network.layers:
            x = x @ layer.weight + layer.bias
            x = np.maximum(x, 0) if layer.activation == "relu" else x
        logits.append(x[:, 0])
    assert_allclose(cells.obs["iris_IFN"], expit(np.sum(logits, 0)), atol=1e-5)


def test_a_cell_does_not_depend_on_the_others(cells, predicted):
    together = predicted(cells)
    for rows in ([17], np.flatnonzero(cells.obs["IFN_class"] == "Ctrl"), np.arange(cells.n_obs)[::-1]):
        assert_allclose(predicted(cells[rows].copy()), together[rows], atol=1e-6)


def test_codes_spell_out_the_calls(embryo, simulated_model):
    iw.predict(embryo, simulated_model)
    expected = [
        " ".join(f"{name}{'+' if cell[f'iris_{name}'] > 0.5 else '-'}" for name in simulated_model.pathways)
        for _, cell in embryo.obs.iterrows()
    ]
    assert embryo.obs["iris_code"].dtype == "category"
    assert embryo.obs["iris_code"].tolist() == expected


@pytest.mark.filterwarnings("ignore:.*names are not unique")
def test_results_land_on_the_right_rows_of_duplicate_names(cells, predicted):
    expected = predicted(cells.copy())
    cells.obs_names = ["twin", "other"] * 150
    assert_allclose(predicted(cells), expected)


def test_a_cell_without_counts_gets_no_prediction(cells, model):
    cells.X = cells.X.multiply((np.arange(cells.n_obs) >= 60)[:, None]).tocsr()
    cells.obs["batch"] = ["failed"] * 60 + ["fine"] * 240
    with pytest.warns(iw.IrisWarning, match="60 cells have no counts"):
        assert iw.predict(cells, model).empty_cells == 60
    for column in ("iris_IFN", "iris_code"):
        assert np.flatnonzero(cells.obs[column].isna()).tolist() == list(range(60))


@pytest.mark.filterwarnings("ignore:Genes that carry")
def test_unmeasured_genes_are_not_read_as_zeros(cells, model, predicted):
    complete = iw.predict(cells, model).genes.sort_values("importance", ascending=False)
    truth = cells.obs["iris_IFN"].to_numpy()
    absent = cells.var_names.isin(" + ".join(complete["matched_to"].iloc[:60:4]).split(" + "))
    zeroed = cells.copy()
    zeroed.X = zeroed.X.multiply(~absent).tocsr()
    without = cells[:, ~absent].copy()
    report = iw.predict(without, model)
    assert report.pathways["coverage"].item() == pytest.approx(1 - complete["importance"].iloc[:60:4].sum(), abs=1e-5)
    assert np.abs(without.obs["iris_IFN"] - truth).mean() < 0.6 * np.abs(predicted(zeroed) - truth).mean()


def test_coverage_is_judged_by_importance_not_by_number(cells, model):
    genes = iw.predict(cells.copy(), model).genes.sort_values("importance", ascending=False)
    vital = " + ".join(genes["matched_to"].iloc[:400]).split(" + ")
    with pytest.raises(iw.InputError, match="of the evidence for IFN; 50% is needed"):
        iw.predict(cells[:, ~cells.var_names.isin(vital)].copy(), model)


def test_a_new_prediction_replaces_the_whole_of_the_last(screen, predicted):
    iw.predict(screen, iw.train(screen, {"Old": "IFN_class"}, steps=2))
    predicted(screen)
    assert sorted(column for column in screen.obs if column.startswith("iris")) == [
        "iris_IFN",
        "iris_code",
        "iris_unfamiliar",
    ]


@pytest.mark.parametrize("uns_merge", [None, "same"])
def test_a_prediction_is_replaced_whole_after_a_concat_too(screen, cells, predicted, uns_merge):
    for seed, part in enumerate((screen, cells)):
        iw.predict(part, iw.train(screen, {"Old one": "IFN_class"}, steps=2, seed=seed))
    joined = anndata.concat([screen, cells], uns_merge=uns_merge)
    predicted(joined)
    assert sorted(column for column in joined.obs if column.startswith("iris")) == [
        "iris_IFN",
        "iris_code",
        "iris_unfamiliar",
    ]


def test_zeros_from_an_outer_join_are_noticed(screen, cells, model):
    vital = iw.predict(cells.copy(), model).genes.nlargest(150, "importance")["matched_to"]
    joined = anndata.concat(
        {"whole": screen, "cut": cells[:, ~cells.var_names.isin(vital)]}, join="outer", label="batch"
    )
    with pytest.warns(iw.IrisWarning, match="no counts at all in 'cut'. If they were not measured"):
        iw.predict(joined, model)


def test_key_added_keeps_two_side_by_side_and_overwrites_nothing_of_the_users(cells, model, predicted):
    predicted(cells)
    predicted(cells, key_added="second")
    assert (cells.obs["second_code"] == cells.obs["iris_code"]).all()
    assert list(store.read_all(cells, "prediction")) == ["prediction", "prediction_second"]
    cells.obs["my_code"] = "precious"
    with pytest.raises(iw.InputError, match="obs already has 'my_code'"):
        iw.predict(cells, model, key_added="my")


def test_a_simulated_model_refuses_real_cells_even_among_simulated_ones(cells, embryo, simulated_model, tmp_path):
    model = iw.load_model(simulated_model.save(tmp_path))
    for adata in (cells, anndata.concat([embryo, cells], join="outer")):
        with pytest.raises(iw.InputError, match="trained on simulated cells"):
            iw.predict(adata, model)
    with pytest.raises(iw.InputError, match="Simulated and real"):
        iw.train(iw.datasets.simulated_screens(400), query=cells)


def test_a_human_model_reads_mouse_cells_from_another_study(model, read_shared):
    spleen = read_shared("jaitin2014_spleen_lps")
    assert iw.predict(spleen, model).species == "mouse"
    assert roc_auc_score(spleen.obs["treatment"] == "LPS", spleen.obs["iris_IFN"]) > 0.9


def test_unstimulated_blood_is_hardly_called(predicted, read_shared):
    assert np.mean(predicted(read_shared("pbmc3k_10x")) > 0.5) < 0.03


def test_a_spatial_panel_is_too_small_for_a_transcriptome_model(model, read_shared):
    with pytest.raises(iw.InputError, match="For a targeted panel"):
        iw.predict(read_shared("lohoff2022_seqfish"), model)
