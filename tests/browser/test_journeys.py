"""From screens to a reloaded file, by clicking, with the AnnData checked in the kernel."""

import re

from playwright.sync_api import expect

from tests.browser.lab import button, picture, view

REOPEN = "again = anndata.read_h5ad('{}.h5ad')\niw.Explorer(again)"
TOP_HALF = [(0.02, 0.02), (0.98, 0.02), (0.98, 0.5), (0.02, 0.5)]


def train_and_predict(notebook):
    explorer = notebook.explorer()
    button(explorer, "Train").click()
    expect(explorer.get_by_text(re.compile("Training on (CPU|CUDA GPU|Apple GPU)"))).to_be_visible()
    expect(explorer.get_by_text(re.compile(r"\d+ (s|min) left"))).to_be_visible()
    expect(explorer.get_by_label("Training loss").locator(".mark-line path")).to_have_attribute("d", re.compile("L"))
    button(explorer, "Predict").click(timeout=300_000)
    expect(explorer.get_by_text(re.compile(r"of the model's [\d,]+ genes matched"))).to_be_visible()
    button(explorer, "Explore").click()


def lasso_and_keep(notebook, name):
    explorer = notebook.explorer()
    before = picture(explorer)
    notebook.drag(explorer.locator("canvas"), TOP_HALF)
    notebook.wait_until("bool(app.selection.any())")
    size = notebook.value("adata.obs['iris_selected'].sum()")
    assert 0 < size < notebook.value("adata.n_obs")
    expect(explorer.get_by_label("Selection", exact=True)).to_contain_text(f"{size:,} selected")
    after = picture(explorer)
    assert all(after[name] != before[name] for name in ("cells", "pseudotime", "upset", "frequency"))

    explorer.get_by_label("Name of the selection").fill(name)
    button(explorer, "Keep").click()
    expect(button(explorer, name)).to_be_visible()
    assert notebook.value(f"adata.obs['iris_selected_{name}'].sum()") == size


def assert_reopened_looks_the_same(notebook):
    first = notebook.explorer()
    shown, text = picture(first), first.get_by_role("tabpanel").inner_text()
    notebook.run_cell(1)
    second = notebook.explorer(1)
    second.scroll_into_view_if_needed()
    assert picture(second) == shown
    assert second.get_by_role("tabpanel").inner_text() == text


def test_real_blood_cells_from_some_donors_to_the_others(open_notebook, shared_data):
    notebook = open_notebook(
        f"""import anndata, iris_widgets as iw
kang = anndata.read_h5ad({str(shared_data / "kang2018_ifnb.h5ad")!r})
held_out = kang.obs["donor"].astype(str).isin(["1016", "1244", "1488"])
screens, adata = kang[~held_out].copy(), kang[held_out].copy()
stimulated = adata.obs.pop("stim") == "STIM"
app = iw.Explorer(adata, screens=screens)
app""",
        REOPEN.format("kang"),
    )
    explorer = notebook.explorer()
    expect(explorer.get_by_text("human", exact=True)).to_have_count(2)
    expect(button(explorer, "Train")).to_be_disabled()
    explorer.get_by_label("Column that names the screens").select_option("donor")
    explorer.get_by_label("Pathway name").fill("IFN")
    explorer.get_by_label("Label column").select_option("stim")
    button(explorer, "Add").click()
    on, off = notebook.value(
        "screens.obs.query('donor.astype(\"str\") == \"1015\"').stim.value_counts()[['STIM', 'CTRL']]"
    )
    expect(explorer.get_by_role("row").filter(has_text="1015")).to_contain_text(f"{on:,} / {off:,}")
    explorer.get_by_role("checkbox", name="107", exact=True).uncheck()
    expect(explorer.get_by_text("1 pathway, 4 screens")).to_be_visible()

    train_and_predict(notebook)
    notebook.run("from sklearn.metrics import f1_score")
    assert notebook.value("f1_score(stimulated, adata.obs['iris_IFN'] > 0.5)") >= 0.95
    assert notebook.value("app.model.provenance['unlabelled_cells'] == adata.n_obs")
    assert sorted(notebook.value("app.model.provenance['screens']")) == ["101", "1015", "1039", "1256"]

    expect(explorer.locator("canvas")).to_be_visible(timeout=300_000)  # these cells came without a UMAP
    assert notebook.value("adata.obsm['X_umap'].shape == (adata.n_obs, 2)")
    button(explorer, "Order the cells").click()
    button(explorer, "Root").click()
    explorer.get_by_label("Start from").select_option("CD14+ Monocytes")
    button(explorer, "Order").click()
    expect(explorer.get_by_role("slider")).to_be_visible()
    explorer.get_by_label("Find a gene").press_sequentially("isg15")
    explorer.get_by_label("Find a gene").press("Enter")
    expect(view(explorer, "Cells")).to_contain_text("ISG15, log(1 + counts per 10,000)")
    lasso_and_keep(notebook, "top")

    notebook.run("app.selection = adata.obs['cell_type'] == 'B'; iw.save(adata, 'kang.h5ad', progress=False)")
    b_cells = notebook.value("(adata.obs['cell_type'] == 'B').sum()")
    expect(explorer.get_by_label("Selection", exact=True)).to_contain_text(f"{b_cells:,} selected")
    assert_reopened_looks_the_same(notebook)


def test_the_simulated_embryo_from_screens_to_its_history(open_notebook, cardiac_lineage):
    notebook = open_notebook(
        """import anndata, iris_widgets as iw
adata, screens = iw.datasets.simulated_embryo(), iw.datasets.simulated_screens()
app = iw.Explorer(adata, screens=screens)
app""",
        REOPEN.format("simulated"),
    )
    explorer = notebook.explorer()
    expect(explorer.get_by_title("These cells are simulated")).to_be_visible()
    train_and_predict(notebook)

    button(explorer, "Order the cells").click()
    for group in cardiac_lineage:
        button(view(explorer, "Pseudotime"), group).click()
    button(explorer, "Order").click()
    expect(explorer.get_by_role("slider")).to_be_visible()
    assert notebook.value("adata.obs['iris_pseudotime'].corr(adata.obs['true_time'], 'spearman')") > 0.97
    codes = notebook.value(
        "adata.obs.groupby('celltype', observed=True).iris_code.agg(lambda c: c.mode()[0]).to_dict()"
    )
    assert codes["Primitive streak"] == "RA- Bmp+ Fgf+ Wnt+ TgfB+ Shh-"
    assert codes["Cardiac mesoderm"] == "RA- Bmp+ Fgf+ Wnt- TgfB- Shh-"

    explorer.get_by_label("Frequency by").select_option("stage")
    expect(view(explorer, "Combinations")).to_contain_text("E7.5")
    lasso_and_keep(notebook, "mesoderm")
    button(explorer, "Zoom in").click()
    notebook.wait_until("'\"zoom\": 1.5' in adata.uns['iris']['explorer']['params']")
    button(explorer, "Save").click()
    explorer.get_by_label("File for the cells").fill("simulated.h5ad")
    button(explorer, "Save file").click()
    expect(explorer.get_by_text("Saved the cells")).to_be_visible()
    assert_reopened_looks_the_same(notebook)


def test_an_atlas_without_screens_shows_the_ra_score_rising(open_notebook, shared_data):
    path = str(shared_data / "semrau2017_ra_626g.h5ad")
    notebook = open_notebook(f"import anndata, iris_widgets as iw\niw.Explorer(anndata.read_h5ad({path!r}))")
    explorer = notebook.explorer()
    expect(explorer.get_by_label("Saved model")).to_be_visible()
    button(explorer, "Score response genes").click()
    expect(explorer.get_by_role("row").filter(has_text="RA")).to_contain_text("2 of 9")
    button(explorer, "Explore").click()
    expect(explorer.get_by_text("Scores, not calls", exact=True)).to_be_visible()
    button(explorer, "Order the cells").click()
    button(explorer, "Existing column").click()
    explorer.get_by_label("Column", exact=True).select_option("time_matched")
    button(explorer, "Order").click()

    dots = view(explorer, "Pseudotime").locator(".mark-symbol path")
    dots.first.wait_for()
    rows = dots.evaluate_all("dots => dots.map(dot => dot.__data__.datum)")
    ra = {row["time"]: row["mean"] for row in rows if row["pathway"] == "RA"}
    assert min(mean for hour, mean in ra.items() if hour > 45) > 5 * max(mean for hour, mean in ra.items() if hour < 15)


def test_the_values_of_a_dose_column_are_given_their_meanings(open_notebook):
    notebook = open_notebook(
        """import iris_widgets as iw
screens = iw.datasets.kang_ifn()
screens.obs["dose"] = ["vehicle", "low", "high"] * 1000
iw.Explorer(screens, screens=screens)"""
    )
    explorer = notebook.explorer()
    button(explorer, "Add a pathway").click()
    explorer.get_by_label("Pathway name").fill("Dosed")
    explorer.get_by_label("Label column").select_option("dose")
    expect(button(explorer, "Add")).to_be_disabled()
    explorer.get_by_label("“high” means").select_option(label="stimulated")
    button(explorer, "Add").click()
    expect(explorer.get_by_role("table")).to_contain_text("1,000 / 1,000")
    button(explorer, "dose: high / vehicle").click()
    explorer.get_by_label("“low” means").select_option(label="stimulated")
    button(explorer, "Apply").click()
    expect(explorer.get_by_role("table")).to_contain_text("2,000 / 1,000")


def test_the_kernel_works_during_training_and_cancel_changes_nothing(open_notebook):
    notebook = open_notebook(
        """import iris_widgets as iw, iris_widgets.model.fast.fit
iris_widgets.model.fast.fit.default_steps = lambda cells: 50_000
adata = iw.datasets.simulated_embryo(1000)
before = adata.obs.copy()
app = iw.Explorer(adata, screens=iw.datasets.simulated_screens(1000))
app"""
    )
    explorer = notebook.explorer()
    button(explorer, "Train").click()
    expect(explorer.get_by_text(re.compile("left$"))).to_be_visible()
    assert notebook.value("6 * 7") == 42
    # A cell that keeps the kernel busy until the job has been cancelled.
    notebook.start("import time\nwhile app._session.jobs['train'].status == 'running': time.sleep(0.05)")
    button(explorer, "Cancel").click()
    expect(explorer.get_by_text("Cancelled. Nothing was changed.")).to_be_visible()
    notebook.wait_until("not app._session.jobs['train'].thread.is_alive()")
    assert notebook.value("adata.obs.equals(before) and not adata.uns and app.model is None")
    button(explorer, "Train").click()  # the Explorer still answers
    button(explorer, "Cancel").click()
    expect(explorer.get_by_text("Cancelled. Nothing was changed.")).to_be_visible()
