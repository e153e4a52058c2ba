import shutil

from numpy.testing import assert_allclose

from tests.model.test_checkpoints import CHECKPOINTS, example


def test_the_papers_settings_are_trained_with_kept_and_written_as_code(open_page, screen, cells, reloaded):
    screen, cells = screen[:, :1500].copy(), cells[:, :1500].copy()
    page, fresh = open_page(cells, screens=screen), cells.copy()
    assert page["recipe"]["paper"] is None
    page.click("choose", recipe="paper")
    assert page["recipe"]["paper"]["covariates"] == [{"name": "cell_type", "ticked": False}]
    page.click("tick_covariate", name="cell_type", ticked=True)
    page.click("set_size", pathway="IFN", key="n_hidden", size=8)
    for stage in (0, 1):
        page.click("set_epochs", stage=stage, epochs=1)
    page.click("train")
    page.click("predict")
    assert page.app.model.provenance["arguments"]["covariates"] == ["cell_type"]
    assert len(page.app.model.networks[0].layers[0].bias) == 8
    exec(page.app.code, replayed := {"adata": fresh, "screens": screen})
    assert replayed["model"].provenance["arguments"] == page.app.model.provenance["arguments"]
    assert_allclose(replayed["model"].provenance["losses"], page.app.model.provenance["losses"], rtol=1e-3)
    assert open_page(reloaded(cells), screens=screen)["recipe"] == page["recipe"]


def test_a_bad_setting_is_not_stored_and_one_that_has_gone_is_dropped(open_page, screen, cells):
    page = open_page(cells, screens=screen)
    page.click("choose", recipe="paper")
    page.click("tick_covariate", name="cell_type", ticked=True)
    page.click("set_epochs", stage=0, epochs=0)
    assert "epochs must be a whole number" in page.notice
    del screen.obs["cell_type"]
    page.run_cell()
    assert (page["recipe"]["paper"]["epochs"], page["recipe"]["paper"]["covariates"]) == ([200, 5], [])


def test_checkpoints_are_offered_and_the_chosen_ones_are_found_again(open_page, tmp_path, reloaded):
    folder = tmp_path / "published"
    for version in ("0.20.3", "1.4.2"):
        shutil.copytree(CHECKPOINTS / version, folder / version)
    (folder / "1.4.2" / "RA" / "model.pt").write_text("cut short")
    adata = example("0.20.3")
    page = open_page(adata)
    page.click("load_model", path="published")
    offered = page["model"]["offered"]
    assert [each["pathway"] for each in offered] == ["RA", "Wnt", None, "Wnt"]
    assert "damaged" in offered[2]["note"]
    assert page.app.model is None
    page.click("load_model", path=[each["file"] for each in offered[:2]])
    assert (page["model"]["offered"], page["model"]["stored"]) == ([], True)
    page.app.close()

    again, fresh = open_page(reloaded(adata)), example("0.20.3")
    again.click("predict")
    exec(again.app.code, {"adata": fresh})
    for predicted in (again.app.adata, fresh):
        assert_allclose(predicted.obs["iris_Wnt"], adata.obs["p_Wnt"], atol=1e-5)


def test_the_report_counts_unfamiliar_cells(open_page, cells, model):
    cells.X = cells.X.toarray()
    cells.X[:50] = cells.X[:50, ::-1]
    page = open_page(cells, model=model)
    page.click("predict")
    assert cells.obs["iris_unfamiliar"].iloc[:50].all()
    expected = {"cells": cells.obs["iris_unfamiliar"].sum(), "column": "iris_unfamiliar"}
    assert page["reports"]["coverage"]["unfamiliar"] == expected
