"""The paper's recipe, scANVI checkpoints and unfamiliar cells, by clicking."""

from playwright.sync_api import expect

from tests.browser.lab import button
from tests.model.test_checkpoints import CHECKPOINTS


def test_the_papers_recipe_is_set_trained_and_its_unfamiliar_cells_shown(open_notebook):
    notebook = open_notebook(
        """import iris_widgets as iw
screens, adata = iw.datasets.simulated_screens(600), iw.datasets.simulated_embryo(300)
screens.obs = screens.obs[["batch", "iris_simulated", "Wnt_class", "RA_class"]].assign(line=["H1", "H9"] * 300)
app = iw.Explorer(adata, screens=screens)
app"""
    )
    explorer = notebook.explorer()
    explorer.get_by_label("Recipe").select_option("paper")
    for label, number in {
        "scVI epochs": "3",
        "scANVI epochs": "1",
        "Layers of Wnt": "99",
        "Hidden units of RA": "16",
    }.items():
        explorer.get_by_label(label).fill(number)
        explorer.get_by_label(label).press("Tab")
    expect(explorer.get_by_label("Layers of Wnt")).to_have_value("8")
    explorer.get_by_role("checkbox", name="line").click()
    button(explorer, "Train").click()
    expect(explorer.get_by_text("Trained model")).to_be_visible(timeout=120_000)
    arguments = notebook.value("app.model.provenance['arguments']")
    assert (arguments["recipe"], arguments["epochs"], arguments["covariates"]) == ("paper", [3, 1], ["line"])
    assert (arguments["architecture"]["Wnt"]["n_layers"], arguments["architecture"]["RA"]["n_hidden"]) == (8, 16)
    expect(notebook.page.locator(".jp-OutputArea-output:visible")).to_have_count(1)

    notebook.run("adata.X = adata.X.toarray(); adata.X[:40] = adata.X[:40, ::-1]")
    button(explorer, "Predict").click()
    button(explorer, "Show them").click()
    expect(explorer.get_by_label("Colour by")).to_have_value("column:iris_unfamiliar")
    assert notebook.value("adata.obs['iris_unfamiliar'][:40].all()")


def test_one_checkpoint_is_ticked_for_each_pathway(open_notebook):
    notebook = open_notebook(
        f"""import anndata, pandas as pd, iris_widgets as iw
table = pd.read_csv({str(CHECKPOINTS / "0.20.3" / "expected.csv")!r}, index_col=0)
adata = anndata.AnnData(table.iloc[:, :-2].astype("f4"))
iw.Explorer(adata)"""
    )
    explorer = notebook.explorer()
    explorer.get_by_label("Saved model").fill(str(CHECKPOINTS))
    button(explorer, "Open model").click()
    expect(button(explorer, "Use 0 checkpoints")).to_be_disabled()
    for folder in ("1.4.2/Wnt", "0.20.3/Wnt", "1.4.2/RA"):
        explorer.get_by_role("checkbox", name=folder).check()
    expect(explorer.get_by_role("checkbox", name="1.4.2/Wnt")).not_to_be_checked()
    button(explorer, "Use 2 checkpoints").click()
    button(explorer, "Predict").click()
    expect(explorer.get_by_text("60 of the model's 60 genes matched")).to_be_visible()
    assert notebook.value("float((adata.obs['iris_Wnt'] - table['p_Wnt']).abs().max())") < 1e-5
