import subprocess
import sys
import threading

import anndata
import numpy as np
import pandas as pd
import pytest

import iris_widgets as iw
from iris_widgets.model.fast import fit


def pathway(page, name):
    return next(row for row in page["screens"]["table"]["pathways"] if row["name"] == name)


def test_the_table_counts_cells_as_a_crosstab_does(open_page, cells, screen):
    page = open_page(cells, screens=screen)
    expected = pd.crosstab(screen.obs["batch"], screen.obs["IFN_class"])[["Stim", "Ctrl"]]
    assert [row[:2] for row in pathway(page, "IFN")["cells"]] == expected.to_numpy().tolist()
    page.click("tick_screen", name="a", ticked=False)
    assert pathway(page, "IFN")["totals"] == expected.loc["b"].tolist()
    counts = page["screens"]["table"]["data"]["counts"]
    assert (counts["source"], counts["species"]) == ("X", "human")


def test_a_scarce_pathway_starts_unticked_and_once_ticked_is_marked_in_the_views(open_page, cells, screen):
    screen.obs["Shh_class"] = np.arange(screen.n_obs) < 20
    page = open_page(cells, screens=screen)
    assert (pathway(page, "Shh")["ticked"], pathway(page, "Shh")["shortage"]) == (False, "only 20 stimulated cells")
    page.click("tick_pathway", name="Shh", ticked=True)
    page.click("train")
    page.click("predict")
    page.click("go", step="explore")
    assert [row["unreliable"] for row in page["activity"]["pathways"]] == [False, True]
    assert all("Shh†" in entry["label"] for entry in page["colouring"]["entries"])


def test_labels_that_need_explaining_are_asked_about(open_page, cells, screen):
    screen.obs["IFN_class"] = screen.obs["IFN_class"].map({"Stim": "IFNb", "Ctrl": "mock"})
    page = open_page(cells, screens=screen)
    assert not pathway(page, "IFN")["usable"]
    page.click("label_pathway", name="IFN", column="IFN_class", stimulated=["IFNb"], control=["mock"])
    assert pathway(page, "IFN")["totals"][0] == (screen.obs["IFN_class"] == "IFNb").sum()
    page.click("label_pathway", name="code", column="IFN_class", stimulated=["IFNb"], control=["mock"])
    assert "reserved" in page.notice
    page.click("unlabel_pathway", name="IFN")
    assert not pathway(page, "IFN")["usable"]


def test_unticking_the_screen_at_fault_clears_the_problem(open_page, cells, screen):
    screen = anndata.concat([screen, anndata.AnnData(cells.X.log1p(), cells.obs.assign(batch="logged"), cells.var)])
    page = open_page(cells, screens=screen)
    assert "screen 'logged'" in page["screens"]["table"]["data"]["problem"]
    page.click("tick_screen", name="logged", ticked=False)
    assert page["screens"]["table"]["data"]["problem"] is None


@pytest.fixture
def paused_training(monkeypatch):
    """Hold a training job just before it would hand over its model."""
    reached, resume, real = threading.Event(), threading.Event(), fit.fit

    def held(*arguments):
        result = real(*arguments)
        reached.set()
        resume.wait(60)
        return result

    monkeypatch.setattr(fit, "fit", held)
    return reached, resume


def test_even_the_latest_cancel_leaves_the_anndata_as_it_was(open_page, cells, screen, paused_training):
    reached, resume = paused_training
    page, before = open_page(cells, screens=screen), cells.obs.copy()
    page.send("train")
    assert reached.wait(60)
    page.send("cancel", number=page["jobs"]["train"]["number"])
    assert page["jobs"]["train"]["status"] == "cancelled"
    resume.set()
    page.wait()
    assert page.app.model is None
    assert not cells.uns
    assert cells.obs.equals(before)


def test_a_cancel_that_arrives_late_spares_the_next_job(open_page, cells, screen, paused_training):
    page = open_page(cells, screens=screen)
    page.send("train")
    number = page["jobs"]["train"]["number"]
    page.send("cancel", number=number)
    page.send("train")
    page.send("cancel", number=number)
    paused_training[1].set()
    page.wait()
    assert page["jobs"]["train"]["status"] == "done"


def test_jobs_import_no_package_for_the_first_time():
    code = """
import sys, threading, iris_widgets as iw, iris_widgets.widgets.bridge
cells = iw.datasets.kang_ifn()[::10].copy()
app, late = iw.Explorer(cells, screens=cells), set()
def note(event, arguments):
    if event == "import" and threading.current_thread() is not threading.main_thread():
        late.add(arguments[0].split(".")[0])
sys.addaudithook(note)
for action, args in [("train", {}), ("predict", {}), ("embed", {"method": "diffmap"})]:
    app._act(action, args)
    app._session.jobs[action].thread.join()
    assert app._session.jobs[action].status == "done"
print(*late - set(sys.stdlib_module_names))
"""
    late = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not late & {"sklearn", "scipy", "narwhals", "sympy", "altair"}


def test_a_double_click_trains_once(open_page, cells, screen, paused_training):
    page = open_page(cells, screens=screen)
    page.send("train")
    first = page.app._session.jobs["train"]
    page.send("train")
    assert page.app._session.jobs["train"] is first
    paused_training[1].set()
    page.wait()


def test_a_failure_shows_its_cause_and_changes_nothing(open_page, cells, screen, monkeypatch):
    monkeypatch.setattr(fit, "LEARNING_RATE", 1e30)
    page = open_page(cells, screens=screen)
    page.click("train")
    assert "diverged" in page["jobs"]["train"]["error"]
    assert not cells.uns


def test_one_object_can_hold_both_screens_and_atlas(open_page, screen):
    page = open_page(screen)
    page.click("open_screens", path=None)
    page.click("tick_screen", name="b", ticked=False)
    page.click("train")
    assert page.app.model.provenance["unlabelled_cells"] == 300
    assert "iw.train(\n    adata," in page.app.code or "iw.train(adata," in page.app.code


def test_after_a_reload_the_model_is_read_only_when_a_step_needs_it(open_page, cells, screen, reloaded):
    page = open_page(cells, screens=screen)
    page.click("train")
    page.click("save_model", path="model")
    table = page["screens"]["table"]
    page.app.close()
    again = open_page(reloaded(cells))
    assert again.app.model is None
    assert again["screens"]["table"] == table
    again.click("predict")
    assert again.app.model.hash == page.app.model.hash


def test_an_unsaved_model_survives_a_rerun_of_the_cell_and_is_not_discarded_unasked(open_page, cells, screen, model):
    page = open_page(cells, screens=screen)
    page.click("train")
    again = open_page(cells, screens=screen)
    again.click("load_model", path=str(model.save("other")))
    assert again.app.model is page.app.model
    assert "has not been saved" in again.notice


def test_training_again_asks_before_it_loses_an_unsaved_model_that_took_long(open_page, cells, screen):
    page = open_page(cells, screen)
    page.click("train")
    (first := page.app.model).provenance["seconds"] = 1800
    page.click("train")
    assert page.app.model is first
    page.click("train", **page["shell"]["notice"]["confirm"]["args"])
    assert page.app.model is not first


def test_a_model_saved_from_code_is_remembered(open_page, cells, screen, reloaded):
    page = open_page(cells, screens=screen)
    page.click("train")
    folder = page.app.model.save("model")
    again = reloaded(cells)
    page.app.close()
    assert open_page(again)["model"]["summary"]["path"] == str(folder)


def test_the_code_does_not_pass_other_cells_off_as_the_query(open_page, cells, screen):
    iw.predict(cells, iw.train(screen, query=screen[::2], steps=2))
    assert "query=query" in open_page(cells).app.code


def test_the_model_that_predicted_is_the_one_remembered(open_page, cells, screen, model):
    open_page(cells, screens=screen).click("train")
    open_page(cells, model=model.save("given")).click("predict")
    assert open_page(cells)["model"]["summary"]["hash"] == model.hash


def test_the_code_does_not_load_a_folder_that_now_holds_another_model(open_page, cells, screen):
    page = open_page(cells, screens=screen)
    for ticked in (True, False):
        page.click("tick_screen", name="a", ticked=ticked)
        page.click("train")
        page.click("save_model", path="model", replace=True)
        if ticked:
            page.click("predict")
    fresh = cells.copy()
    exec(page.app.code, {"adata": fresh, "screens": screen})
    assert (fresh.obs["iris_IFN"] == cells.obs["iris_IFN"]).all()


def test_another_model_at_the_remembered_path_is_not_used_silently(open_page, cells, model, simulated_model, reloaded):
    iw.predict(cells, iw.load_model(model.save("model")))
    simulated_model.save("model")
    again = open_page(reloaded(cells))
    again.click("predict")
    assert "now holds another model" in again.notice


def test_the_save_button_asks_before_it_overwrites(open_page, cells, tmp_path):
    (tmp_path / "mine.h5ad").write_text("precious")
    page = open_page(cells)
    page.click("save_data", path="mine.h5ad")
    assert (tmp_path / "mine.h5ad").read_text() == "precious"
    confirm = page["shell"]["notice"]["confirm"]
    page.click(confirm["action"], **confirm["args"])
    assert anndata.read_h5ad(tmp_path / "mine.h5ad").shape == cells.shape


def test_data_without_counts_can_still_be_looked_at(open_page, cells):
    cells.X = cells.X.log1p()
    page = open_page(cells)
    page.click("go", step="explore")
    assert "log-transformed" in page["shell"]["data"]["problem"]
    assert page["points"]["embedding"] == "X_umap"


def test_a_view_is_explored_and_says_where_its_results_go(open_page, cells, model):
    page = open_page(cells[:100], model=model)
    assert "is a view" in page.notice
    page.click("predict")
    assert "iris_IFN" in page.app.adata.obs
    assert "iris_IFN" not in cells.obs
