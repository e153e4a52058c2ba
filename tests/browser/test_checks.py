"""Validate and Explain, by clicking."""

import copy
import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, figure, view


def test_validate_goes_from_a_cancelled_test_to_the_best_architecture_and_its_audit(open_notebook):
    notebook = open_notebook(
        """import iris_widgets as iw, iris_widgets.model.fast.fit as fit
fit.default_steps = lambda cells: 60
screens, adata = iw.datasets.simulated_screens(1200)[:900].copy(), iw.datasets.simulated_embryo(400)
screens.obs = screens.obs[["batch", "iris_simulated", "Wnt_class"]].assign(step1=["CHIR", "none", "none"] * 300)
screens.obs["batch"] = screens.obs["batch"].cat.rename_categories(["<b>a</b>", "b'\\"", "c"])
app = iw.Explorer(adata, screens=screens)
app""",
        'iw.charts.metrics(iw.Evaluation.from_adata(adata, "each batch").metrics)',
    )
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Validate").click()
    explorer.get_by_role("checkbox", name="shuffled labels").check()
    button(explorer, "Run test").click()
    expect(explorer.get_by_text("it has 1 of 3 folds")).to_be_visible(timeout=90_000)
    button(explorer, "Cancel").click()
    expect(explorer.get_by_text("Cancelled. Finished folds are kept.")).to_be_visible()
    button(explorer, "Run test").click()
    expect(explorer.get_by_text("not finished")).to_have_count(0, timeout=90_000)
    expect(figure(explorer, "Folds").locator(".mark-symbol.role-mark path")).to_have_count(8 * 3)
    explorer.get_by_text("Every fold").click()
    auroc = notebook.value("iw.Evaluation.from_adata(adata, 'each batch').metrics['auroc'][0]")
    expect(explorer.get_by_role("row").nth(1)).to_contain_text(f"IRISWnt<b>a</b>{auroc:.3f}".removesuffix(".000"))
    for choice, title in {
        "roc": "ROC",
        "calibration": "Calibration",
        "groups": "Pooled, and within matched groups",
    }.items():
        explorer.get_by_label("Show").select_option(choice)
        expect(figure(explorer, title).get_by_text("IRIS", exact=True)).to_be_visible()

    button(explorer, "Carry-over").click()
    explorer.get_by_label("Wnt earlier").select_option("step1")
    button(explorer, "Compare").click()
    expect(figure(explorer, "False positives").get_by_text("<b>a</b>")).to_be_visible()
    button(explorer, "Conditions").click()
    button(explorer, "Cluster conditions").click()
    expect(figure(explorer, "Conditions").locator(".mark-rect.role-mark path")).to_have_count(36)

    button(explorer, "Architecture").click()
    for legend, size in (("Layers", "2"), ("Hidden units", "256"), ("Latent dimensions", "32")):
        explorer.get_by_role("group", name=legend).get_by_role("checkbox", name=size, exact=True).uncheck()
    button(explorer, "Run sweep").click()
    expect(figure(explorer, "Held-out AUPRC").locator(".mark-rect.role-mark path")).to_have_count(2, timeout=90_000)
    button(explorer, "Train the best").click()
    expect(explorer.get_by_text("Trained model")).to_be_visible()
    assert notebook.value("app.model.provenance['arguments']['architecture']['n_latent']") == 10

    explorer.get_by_role("tab", name="Validate").click()
    button(explorer, "New cells").click()
    explorer.get_by_label("Labelled cells").select_option("screens")
    button(explorer, "Score model").click()
    expect(explorer.get_by_role("alert")).to_contain_text("trained on labelled cells")
    explorer.get_by_label("Labelled cells").select_option("cells")
    explorer.get_by_label("Wnt label").select_option("true_Wnt")
    button(explorer, "Score model").click()
    expect(explorer.get_by_label("Show")).to_be_visible()
    button(explorer, "Missing genes").click()
    button(explorer, "Audit genes").click()
    expect(explorer.get_by_text("These cells measure every gene")).to_be_visible()

    notebook.run_cell(1)  # with no network, which the fixture checks
    expect(notebook.page.locator(".jp-RenderedVegaCommon5 :is(canvas, svg.marks)")).to_be_visible()


def test_explain_goes_from_a_salient_gene_to_enrichment_and_a_new_pathway(open_notebook, lab, model):
    copy.copy(model).save(lab.folder / "interferon")
    (lab.folder / "lists.csv").write_text("My lists\n\npathway;gene;weight\nIFN;ISG15;1,5\n;MX1;\n")
    notebook = open_notebook(
        """import iris_widgets as iw
adata = iw.datasets.kang_ifn()[1::2].copy()
app = iw.Explorer(adata, model="interferon")
app"""
    )
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Explain").click()
    button(explorer, "Response genes").click()
    explorer.get_by_label("Spreadsheet").fill("lists.csv")
    button(explorer, "Read genes").click()
    expect(explorer.get_by_label("Genes of IFN")).to_have_value("ISG15 1.5, MX1")
    explorer.get_by_label("Genes of IFN").fill("ISG15 2, IFIT3")
    button(explorer, "Apply").click()
    button(explorer, "Score response genes").click()
    notebook.wait_until("'iris_IFN_response' in adata.obs")
    notebook.run("other = adata.copy(); iw.response_scores(other, {'x': {'ISG15': 2, 'IFIT3': 1}}, progress=False)")
    assert notebook.value("adata.obs['iris_IFN_response'].sum()") == pytest.approx(
        notebook.value("other.obs['iris_x_response'].sum()")
    )

    button(explorer, "Saliency").click()
    button(explorer, "Find saliency").click()
    figure(explorer, "Top genes").get_by_text("★ IFIT3").click()
    expect(view(explorer, "Cells").get_by_text("IFIT3, log")).to_be_visible()
    notebook.drag(view(explorer, "Cells").locator("canvas"), [(0.05, 0.05), (0.6, 0.05), (0.6, 0.95), (0.05, 0.95)])
    explorer.get_by_label("Cells to explain").select_option("selected")
    button(explorer, "Find saliency").click()
    expect(explorer.get_by_text(re.compile("In a selection of"))).to_contain_text(
        f"{notebook.value('app.selection.sum()'):,} cells"
    )

    button(explorer, "Enrichment").click()
    button(explorer, "Run GSEA").click()
    expect(figure(explorer, "Enriched gene sets").get_by_text(re.compile("interferon")).first).to_be_visible(
        timeout=90_000
    )
    button(explorer, "Ablation").click()
    button(explorer, "Ablate genes").click()
    expect(figure(explorer, "Accuracy as genes are resampled").get_by_text("★")).to_have_count(2)
    expect(explorer.get_by_role("table", name="Genes that halve the accuracy").get_by_role("row")).to_have_count(2)
