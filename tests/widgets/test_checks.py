import threading

import altair as alt
import pandas as pd
import pytest

import iris_widgets as iw
from iris_widgets.data import store
from iris_widgets.validation import trials

TEST = {"split": {"holdout": "batch"}, "methods": ["response genes"], "repeats": 1, "groups": ["line"], "form": {}}


def shown(page, part, **choices):
    """Open a section, and check that nothing failed and that its charts are valid Vega-Lite."""
    page.click("choose", **choices)
    assert (page.notice, [job["error"] for job in page["jobs"].values() if job["error"]]) == ("", [])
    report = page[part]["report"]
    for block in report["blocks"]:
        if "spec" in block:
            alt.VConcatChart.validate(block["spec"])
    return {block["title"]: block for block in report["blocks"]} | {
        "messages": " ".join(text for _, text in report["messages"])
    }


def test_every_check_is_shown_survives_a_reload_and_is_replayed_by_its_python(
    open_page, simulated_screens, embryo, reloaded, tmp_path
):
    embryo = embryo[:400, :1100].copy()
    simulated_screens.obs["before"] = ["yes", "no", "no"] * 300
    original, page = embryo.copy(), open_page(embryo, simulated_screens)
    (tmp_path / "sets.gmt").write_text("\t".join(["first", "", *embryo.var_names[:40]]))
    page.click("set_genes", pathway="WNT", text="AXIN2 2, SP5")
    page.click("go", step="validate")
    page.click("run_test", **TEST)
    page.click("carry_over", labels={"Wnt": ["before"]}, form={})
    page.click("compare_conditions", form={"groupby": ["batch"], "signals": True})
    page.click("run_sweep", form={"n_layers": [1], "n_hidden": [2, 48], "n_latent": [8]})
    page.click("train_best")
    assert (
        page.app.model.provenance["arguments"]["architecture"]
        == page["recipe"]["fast"]
        == {"n_layers": 1, "n_hidden": 48, "n_latent": 8}
    )
    page.click("test_model", source="cells", labels={"Wnt": ["true_Wnt"]}, groups=["stage"], form={})
    page.click("audit_genes")
    page.click("select_cells", rules=[{"is": {"stage": ["E8.0"]}}], add=False, ticket="")
    page.click("find_saliency", selection=True)
    page.click("run_ablation", form={"source": "screen:sim_streak_d1", "rank_by": "dispersion"})
    page.click("run_enrichment", form={"own": True, "path": "sets.gmt", "min_size": 5})

    def everything(page):
        page.click("go", step="validate")
        found = [
            shown(page, "validation", validate_section="test", test_view=view)
            for view in ("roc", "calibration", "groups", "seeds", "folds")
        ]
        found += [
            shown(page, "validation", validate_section=name)
            for name in ("fixed", "audit", "sweep", "carry", "diversity")
        ]
        page.click("go", step="explain")
        return found + [
            shown(page, "explanation", explain_section=name) for name in ("saliency", "ablation", "enrichment")
        ]

    before = everything(page)
    assert "2 of 2 genes" in str(before[3]["Every run"]["rows"])
    assert "a selection of" in before[-3]["Top genes"]["caption"]
    assert "trained the model" in before[-2]["Accuracy as genes are resampled"]["caption"]
    assert everything(open_page(reloaded(embryo))) == before
    assert "iris" not in simulated_screens.uns

    exec(page.app.code, {"adata": original, "screens": simulated_screens})
    kinds = set(embryo.uns["iris"]) - {"format_version", "explorer", "model"}
    assert set(original.uns["iris"]) - {"format_version"} == kinds
    for key in kinds:
        clicked, replayed = (store.read(adata, key) for adata in (embryo, original))
        assert replayed.params.get("arguments") == clicked.params.get("arguments")
        assert {name: table.shape for name, table in replayed.tables.items()} == {
            name: table.shape for name, table in clicked.tables.items()
        }
    pd.testing.assert_frame_equal(
        *(iw.Evaluation.from_adata(adata, "each batch").metrics for adata in (embryo, original)), atol=0.02
    )


def test_cancel_keeps_the_finished_folds_and_writes_no_more(open_page, simulated_screens, embryo, monkeypatch):
    second, resume, calls, real = threading.Event(), threading.Event(), [], trials.learn

    def learn(*arguments):
        calls.append(1)
        if len(calls) == 2:
            second.set()
            resume.wait(60)
        return real(*arguments)

    monkeypatch.setattr(trials, "learn", learn)
    page = open_page(embryo, simulated_screens)
    page.click("go", step="validate")
    page.send("run_test", **TEST)
    assert second.wait(60)
    page.send("cancel", number=page["jobs"]["test"]["number"])
    resume.set()
    page.wait()
    assert "it has 1 of 3 folds" in shown(page, "validation")["messages"]
    page.click("run_test", **TEST)
    assert "not finished" not in shown(page, "validation")["messages"]
    assert len(calls) == 4


def test_a_result_from_a_cell_shows_up_and_says_when_the_model_is_another(open_page, cells, model, screen):
    page = open_page(cells, screen, model)
    page.click("go", step="explain")
    iw.saliency(cells, model)
    assert shown(page, "explanation")["messages"] == ""
    page.click("colour_by_gene", name="ISG15")
    assert page["colouring"]["title"].startswith("ISG15, log")
    page.click("train")
    page.click("go", step="explain")
    assert "from another model" in shown(page, "explanation")["messages"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda adata: adata[:200].copy(), "the cells"),
        (lambda adata: adata[:, 1:].copy(), "the genes"),
        (lambda adata: setattr(adata, "obs", adata.obs.assign(IFN_class="Stim")), "obs['IFN_class']"),
    ],
)
def test_a_result_says_when_its_input_has_changed(open_page, cells, model, reloaded, change, cause):
    iw.evaluate_model(cells, model)
    adata = reloaded(cells)
    page = open_page(adata)
    page.click("go", step="validate")
    page.click("choose", validate_section="fixed")
    assert "out of date" not in shown(page, "validation")["messages"]
    other = change(adata)
    assert f"out of date: {cause} changed" in shown(open_page(other or adata), "validation")["messages"]


def test_response_genes_are_edited_read_scored_and_only_replaced_when_confirmed(open_page, cells, tmp_path):
    page = open_page(cells)
    page.click("go", step="explain")
    page.click("set_genes", pathway="=IFN/β", text="ISG15 2, nope")
    page.click("score")
    expected = cells.copy()
    iw.response_scores(expected, {"x": {"ISG15": 2}})
    assert cells.obs["iris_=IFN_β_response"].tolist() == expected.obs["iris_x_response"].tolist()

    (tmp_path / "genes.csv").write_text("pathway;gene\n=IFN/β;MX1\nHedgehog;GLI1\n", encoding="utf-8")
    page.click("read_genes", path="genes.csv")
    assert page["gene_lists"]["sets"][-1]["text"] == "ISG15 2, nope"
    confirm = page["shell"]["notice"]["confirm"]
    page.click(confirm["action"], **confirm["args"])
    sets = {row["pathway"]: (row["text"], row["outdated"]) for row in page["gene_lists"]["sets"]}
    assert (len(sets), sets["=IFN/β"], sets["Shh"]) == (7, ("MX1", True), ("GLI1", True))

    page.click("forget_genes", pathway="=IFN/β", confirmed=True)
    page.click("forget_genes", pathway="Shh", confirmed=True)
    assert not any(row["edited"] for row in page["gene_lists"]["sets"])
    assert "iris_=IFN_β_response" not in cells.obs


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("run_test", TEST, "no screens"),
        ("audit_genes", {}, "no model"),
        ("train_best", {}, "Run the sweep first"),
        ("carry_over", {"labels": {}, "form": {}}, "Run one first"),
        ("set_genes", {"pathway": "code", "text": "ISG15"}, "reserved"),
        ("read_genes", {"path": "nothing.xlsx"}, "no file"),
    ],
)
def test_a_check_that_lacks_its_input_says_what_to_do(open_page, cells, action, arguments, message):
    page = open_page(cells)
    page.click(action, **arguments)
    assert message in page.notice
