import numpy as np
import pandas as pd
import pytest
import torch
from scipy.optimize import curve_fit
from sklearn.metrics import mutual_info_score, roc_auc_score

import iris_widgets as iw
from iris_widgets.data.counts import find_counts
from iris_widgets.data.transforms import log_scaled
from iris_widgets.model.forward import Stack
from iris_widgets.model.resampling import Resampler
from tests.model.test_checkpoints import CHECKPOINTS


def inputs(adata, model):
    return log_scaled(find_counts(adata).of_genes(model.genes), model.transform.depth)


def logits(model, values):
    return sum(Stack(network.layers)(values) for network in model.networks)


def test_saliency_is_autograds_mean_gradient_times_the_spread_in_the_chosen_cells(model, cells):
    table = iw.saliency(cells, model, {"is": {"cell_type": ["B", "DC"]}}).set_index("gene").loc[list(model.genes)]
    values = torch.tensor(inputs(cells[cells.obs["cell_type"].isin(["B", "DC"])], model).toarray(), requires_grad=True)
    logits(model, values).sum().backward()
    assert table["gradient"].to_numpy() == pytest.approx(values.grad.mean(0).numpy(), abs=1e-5)
    assert table["saliency"].to_numpy() == pytest.approx(
        (values.grad.mean(0) * values.detach().std(0, correction=0)).numpy(), abs=1e-5
    )
    assert table.sort_values("rank")["saliency"].abs().is_monotonic_decreasing


def test_saliency_names_genes_as_the_data_do_and_leaves_out_those_that_they_lack(model, cells):
    mouse = cells[:, cells.var_names != "IFIT3"].copy()
    mouse.var_names = mouse.var_names.str.capitalize()
    table = iw.saliency(mouse, model, genes={"ifn": ["ISG15", "Ifit3"]})
    assert table.loc[table["response_gene"], ["gene", "name"]].to_numpy().tolist() == [["ISG15", "Isg15"]]
    assert "IFIT3" not in set(table["gene"])
    with pytest.raises(iw.InputError, match="10 or more cells, and there are 2"):
        iw.saliency(cells, model, [4, 5])


def test_on_the_planted_screens_saliency_puts_the_planted_genes_near_the_top(planted):
    model = iw.train(planted, progress=False)
    table = iw.saliency(planted.copy(), model, genes=planted.uns["response_genes"])
    marked = table[table["response_gene"]]
    assert marked.groupby("pathway").size().min() >= 8
    assert marked.groupby("pathway")["rank"].median().max() <= 20
    assert (marked["rank"] <= 200).all()
    assert (marked["saliency"] > 0).all()


def test_on_kang_interferon_terms_lead_the_enrichment(read_shared):
    kang = read_shared("kang2018_ifnb")
    iw.saliency(kang, iw.train(kang, {"IFN": "stim"}, progress=False))
    table = iw.enrichment(kang)
    leading = table[table["similar_to"] == ""].head(8)
    assert leading["term"][:3].str.contains("interferon|vir(?:us|al)").all()
    assert leading["term"].str.contains("interferon").sum() >= 2
    assert (leading["fdr"] < 0.01).all()
    assert "ISG15" in table["leading_genes"][0].split()


def test_a_gmt_file_is_scored_by_gseas_running_sum_under_any_gene_names(model, cells, tmp_path):
    ranking = iw.saliency(cells, model).sort_values("saliency", ascending=False)
    sets = {"up__<b>": ranking["gene"][:60:3].tolist(), "down": ranking["gene"][-40::2].tolist(), "tiny": ["ISG15"]}
    (file := tmp_path / "sets.gmt").write_text(
        "".join(f"{name}\t\t{chr(9).join(genes).lower()}\n" for name, genes in sets.items())
    )
    table = iw.enrichment(cells, file).set_index("term")
    assert table.index.tolist() == ["up__<b>", "down"]
    for term, row in table.iterrows():
        inside, weight = ranking["gene"].isin(sets[term]).to_numpy(), ranking["saliency"].abs().to_numpy()
        running = np.cumsum(np.where(inside, weight / weight[inside].sum(), -1 / (~inside).sum()))
        assert row["es"] == pytest.approx(running[np.abs(running).argmax()], abs=1e-3)
    with pytest.raises(iw.InputError, match="the largest has 1"):
        iw.enrichment(cells, {"tiny": ["ISG15"]})
    iw.saliency(cells, model, np.arange(50))
    assert cells.uns["iris"]["enrichment"]["stale"]


def test_enrichment_asks_for_a_saliency(cells):
    with pytest.raises(iw.InputError, match=r"Run iw\.saliency"):
        iw.enrichment(cells)


def test_resampling_gives_what_the_network_gives_on_resampled_values(model, cells):
    values, groups = inputs(cells, model), [np.arange(0, 500, 2), np.arange(1, 900, 2)]
    *_, found = Resampler(model, np.ones(len(model.genes), bool), values).resampled(
        "IFN", groups, np.random.default_rng(0)
    )
    dense, rng = values.toarray(), np.random.default_rng(0)
    for gene in np.concatenate(groups):
        dense[:, gene] = dense[rng.integers(300, size=300), gene]
    assert found == pytest.approx(logits(model, torch.tensor(dense))[:, 0].numpy(), abs=1e-3)


def test_ablation_runs_from_the_models_auroc_to_chance_with_an_exponential_fit(model, cells, predicted):
    result = iw.ablation(cells, model, genes={"IFN": ["ISG15"]})
    curve, fit, on = result.curves, result.fits.iloc[0], cells.obs["IFN_class"] == "Stim"
    assert curve["auroc"][0] == pytest.approx(roc_auc_score(on, predicted(cells)), abs=1e-3)
    assert (curve["genes"].iloc[-1], curve["auroc"].iloc[-1]) == (len(model.genes), pytest.approx(0.5, abs=0.1))
    (decay,), _ = curve_fit(lambda genes, rate: np.exp(-rate * genes), curve["genes"], curve["left"], [0.01])
    assert fit["half_fitted"] == pytest.approx(np.log(2) / decay, rel=1e-2)
    assert np.interp(fit["half_observed"], curve["genes"], curve["left"]) == pytest.approx(0.5)

    (marked,) = result.genes[result.genes["response_gene"]].itertuples()
    levels = np.ceil(inputs(cells, model)[:, [model.genes.index("ISG15")]].toarray()[:, 0] / 0.5).astype(int)
    assert (marked.rank <= 3, marked.value) == (True, pytest.approx(mutual_info_score(on, levels)))


def test_genes_can_be_ranked_by_expression_or_dispersion(model, cells):
    counts = find_counts(cells).of_genes(model.genes).toarray()
    scaled = pd.DataFrame(1e4 * counts / counts.sum(1, keepdims=True), columns=model.genes)
    for rank_by, values in {"expression": scaled.mean(), "dispersion": scaled.var() / scaled.mean()}.items():
        assert (
            iw.ablation(cells, model, rank_by=rank_by).genes["gene"][:5].tolist() == values.nlargest(5).index.tolist()
        )


def test_ablation_says_what_it_scores_against(model, cells, kang_example):
    assert iw.ablation(cells, model).fits["against"][0] == "labels"
    assert iw.ablation(kang_example[:400].copy(), model).fits["against"][0] == "training labels"
    controls = cells[cells.obs["IFN_class"] == "Ctrl"].copy()
    assert iw.ablation(controls, model).fits["reason"][0] == "fewer than 10 cells are on, or are off"
    del cells.obs["IFN_class"]
    assert iw.ablation(cells, model).fits[["against", "auroc"]].iloc[0].tolist() == ["own calls", 1]


def test_a_scanvi_checkpoint_is_explained_too():
    from anndata import AnnData

    table = pd.read_csv(CHECKPOINTS / "1.4.2" / "expected.csv", index_col=0)
    adata, model = AnnData(table.iloc[:, :-2].astype("f4")), iw.load_model(CHECKPOINTS / "1.4.2")
    adata.obs["WNT_class"] = table["p_Wnt"] > table["p_Wnt"].median()
    assert iw.saliency(adata, model).groupby("pathway").size().tolist() == [60, 60]
    assert iw.ablation(adata, model).fits["auroc"].tolist() == [1]
    assert iw.evaluate_model(adata, model).metrics["auroc"][0] == 1
