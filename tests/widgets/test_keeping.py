import errno
from types import SimpleNamespace
from uuid import uuid4

import anndata
import numpy as np
import pandas as pd
import pytest

import iris_widgets as iw
from iris_widgets.data import store
from iris_widgets.data.basis import out_of_date
from iris_widgets.widgets.keeping import files, notebook_folder


@pytest.fixture
def clicked(open_page, cells, screen):
    """A closed Explorer whose clicks were kept, and the cells as they were before."""
    fresh, page = cells.copy(), open_page(cells, screens=screen, keep="kept")
    for action in ("train", "predict"):
        page.click(action)
    page.click("embed", method="diffmap")
    page.click("go", step="explore")
    page.click("select_cells", rules=[{"is": {"cell_type": ["B"]}}], add=False, ticket="1")
    page.app.close()
    return page, fresh


def test_running_the_notebook_again_brings_back_results_view_and_model_even_in_a_moved_folder(
    clicked, open_page, screen, tmp_path
):
    page, fresh = clicked
    (tmp_path / "kept").rename(tmp_path / "moved")
    again = open_page(fresh, screens=screen, keep="moved")
    pd.testing.assert_frame_equal(
        fresh.obs, page.app.adata.obs, check_like=True, check_dtype=False, check_categorical=False
    )
    assert np.array_equal(fresh.obsm["X_diffmap"], page.app.adata.obsm["X_diffmap"])
    assert (again["shell"]["step"], again.app.model.hash) == ("explore", page.app.model.hash)
    assert again.app.code == page.app.code


def test_running_only_the_explorers_cell_again_keeps_later_clicks_too(clicked, open_page, screen):
    _, fresh = clicked
    first = open_page(fresh.copy(), screens=screen, keep="kept")
    open_page(first.app.adata, screens=screen, keep="kept").click("name_selection", name="B")
    assert "iris_selected_B" in open_page(fresh, screens=screen, keep="kept").app.adata.obs


@pytest.mark.parametrize("change", ["cells", "counts", "results", "screens", "model"])
def test_clicks_on_other_input_are_not_shown_and_come_back_with_their_own(clicked, open_page, screen, model, change):
    _, fresh = clicked
    other, given = fresh[::-1].copy() if change == "cells" else fresh.copy(), {"screens": screen.copy()}
    if change == "counts":
        other.X = other.X * 2
    elif change == "results":
        iw.response_scores(other, {"IFN": ["ISG15"]})
    elif change == "screens":
        given["screens"].obs["IFN_class"] = screen.obs["IFN_class"].to_numpy()[::-1]
    elif change == "model":
        given["model"] = model
    page = open_page(other, keep="kept", **given)
    assert "earlier run" in page.notice
    assert "iris_IFN" not in other.obs
    page.click("go", step="signals")
    assert "iris_IFN" in open_page(fresh, screens=screen, keep="kept").app.adata.obs


def test_a_result_from_other_input_in_memory_is_not_replaced_by_the_kept_one(open_page, cells):
    for senders in (cells[:100], cells[100:]):
        adata = cells.copy()
        fresh = iw.external_signals(adata, "cell_type", ["ISG15", "MX1", "IFIT1"], senders=senders.copy())
        page = open_page(adata, keep="kept")
        page.click("go", step="signals")
        pd.testing.assert_frame_equal(iw.Signals.from_adata(adata).ligands, fresh.ligands)


def test_a_full_disk_is_reported_and_leaves_what_was_kept(clicked, open_page, screen, monkeypatch, tmp_path):
    def fail(_adata, path, **_options):
        path.write_bytes(b"half a file")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {file: file.read_bytes() for file in (tmp_path / "kept").rglob("*.*")}
    page = open_page(clicked[1], screens=screen, keep="kept")
    monkeypatch.setattr("anndata.AnnData.write_h5ad", fail)
    page.click("name_selection", name="B")
    page.app._session.keeper.stop()
    assert "not kept yet" in page.notice
    assert "No space left" in page.notice
    assert {file: file.read_bytes() for file in (tmp_path / "kept").rglob("*.*")} == before


@pytest.fixture
def in_cell(open_page, monkeypatch, tmp_path):
    """Open an Explorer as a notebook's cell does, after closing the earlier ones as a restart would."""
    pages = []

    def run(adata, notebook="work", cell="a1", restart=True, **options):
        while restart and pages:
            pages.pop().app.close()
        request = {"header": {"msg_id": str(uuid4())}, "metadata": {"cellId": cell}}
        monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / f"{notebook}.ipynb"))
        monkeypatch.setattr(notebook_folder, "get_ipython", lambda: SimpleNamespace(parent_header=request))
        pages.append(open_page(adata, **options))
        return pages[-1]

    return run


def keep_b_cells(page, name="B"):
    page.click("select_cells", rules=[{"is": {"cell_type": ["B"]}}], add=False, ticket="1")
    page.click("name_selection", name=name)


def test_by_default_clicks_come_back_with_a_model_that_still_asks_to_be_saved(in_cell, cells, screen, tmp_path):
    page = in_cell(cells.copy(), screens=screen)
    for action in ("train", "predict"):
        page.click(action)
    again = in_cell(cells, screens=screen)
    assert np.array_equal(cells.obs["iris_IFN"], page.app.adata.obs["iris_IFN"])
    assert (again.app.model.hash, again["model"]["stored"]) == (page.app.model.hash, False)
    assert again.app.code == page.app.code
    assert [file.name for file in tmp_path.iterdir()] == [".ipynb_checkpoints"]
    again.click("start_afresh")
    assert (again.app.model, again["shell"]["step"], "iris_IFN" in cells.obs) == (None, "screens", False)
    assert "iris_IFN" not in in_cell(cells.copy(), screens=screen).app.adata.obs
    assert len(list(tmp_path.rglob("until*/iris_model*/model.json"))) == 1


def test_clicks_made_after_a_cell_saved_the_model_come_back_after_that_cell(in_cell, cells, screen):
    for first in (True, False):
        adata, model = cells.copy(), iw.train(screen)
        iw.predict(adata, model)
        page = in_cell(adata, model=model)
        model.save("saved")
        page.run_cell()
        if first:
            page.click("go", step="signals")
    assert page["shell"]["step"] == "signals"


@pytest.mark.parametrize("options", [{"keep": False}, {"keep": None}, {"cell": None}])
def test_nothing_is_written_if_so_asked_or_outside_a_notebook(in_cell, cells, tmp_path, options):
    keep_b_cells(page := in_cell(cells, **options))
    page.app.close()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("proposed_by", ["click", "code"])
def test_code_below_the_explorer_does_on_every_run_what_it_did_on_the_first(in_cell, traced, proposed_by):
    steps = []
    for run in range(3):
        page = in_cell(adata := traced.copy())
        if proposed_by == "code":
            iw.propose_protocol(adata, progress=False)
        elif not run:
            page.click("propose", form={"lineage": "", "by": "", "sample": ""})
        steps.append(iw.edit_protocol(adata, 1, split=True)["step"].max())
        page.run_cell()
        page.click("edit_step", step=run + 1, name=f"run {run}")
    assert len(set(steps)) == 1
    assert list(iw.stored_protocol(adata)["name"].unique()[:3]) == ["run 0", "run 1", "run 2"]


def test_clicks_on_the_result_of_a_deleted_cell_are_offered_and_marked(in_cell, cells, predicted):
    page = in_cell(adata := cells.copy())
    predicted(adata)
    page.click("select_cells", rules=[{"is": {"iris_code": ["IFN+"]}}], add=False, ticket="1")
    page.click("name_selection", name="on")
    again = in_cell(cells)
    assert "iris_selected_on" not in cells.obs
    again.click(again["shell"]["notice"]["confirm"]["action"])
    assert cells.obs["iris_selected_on"].tolist() == adata.obs["iris_selected_on"].tolist()
    assert store.read(cells, "selection_on").stale


def test_the_users_own_embedding_is_never_replaced(in_cell, cells):
    in_cell(cells.copy()).click("embed", method="diffmap")
    cells.obsm["X_diffmap"] = own = np.ones((cells.n_obs, 3))
    in_cell(cells).click("start_afresh")
    assert cells.obsm["X_diffmap"] is own


def test_only_the_latest_settings_are_kept_by_default(in_cell, cells, tmp_path):
    page = in_cell(cells)
    for number in range(files.MOST_KEPT + 2):
        iw.select(cells, [number], name="from code")
        page.click("go", step="explore")
    page.app.close()
    assert len(list(tmp_path.rglob("*.h5ad"))) == files.MOST_KEPT


def test_a_clicked_result_of_code_below_is_current_again_once_that_has_run(in_cell, cells, predicted):
    for clicks in (True, False):
        page = in_cell(adata := cells.copy())
        predicted(adata)
        page.run_cell()
        if clicks:
            page.click("test_groups", form={"groupby": "cell_type", "cells": ["all"], "sample": ""})
    record = store.read(adata, "groups")
    assert out_of_date(adata, record) == []
    assert len(record.tables["tests"]) > 1


def test_a_duplicated_notebook_starts_from_the_originals_clicks_and_leaves_them_alone(in_cell, cells):
    keep_b_cells(in_cell(cells.copy()))
    assert "iris_selected_B" not in in_cell(cells.copy(), cell="other").app.adata.obs
    keep_b_cells(copy := in_cell(cells.copy(), "work-Copy1"), "later")
    assert {"iris_selected_B", "iris_selected_later"} <= set(copy.app.adata.obs)
    assert set(in_cell(cells).app.adata.obs) & {"iris_selected_B", "iris_selected_later"} == {"iris_selected_B"}


def test_two_explorers_of_one_anndata_come_back_without_complaint(in_cell, cells):
    iw.select(cells, [1], name="old")
    for clicks in (True, False):
        first, second = in_cell(adata := cells.copy()), in_cell(adata, cell="b2", restart=False)
        if clicks:
            keep_b_cells(first)
            second.click("forget_selection", name="old", confirmed=True)
    assert set(adata.obs) & {"iris_selected_B", "iris_selected_old"} == {"iris_selected_B"}
    second.click("start_afresh")
    assert "iris_selected_old" in adata.obs
    in_cell(cells), in_cell(cells, cell="b2", restart=False)
    assert "iris_selected_B" not in cells.obs


def test_clicks_on_top_of_a_saved_file_come_back_when_the_notebook_now_reads_that(in_cell, cells):
    keep_b_cells(in_cell(cells))
    iw.save(cells, "saved.h5ad", progress=False)
    keep_b_cells(in_cell(anndata.read_h5ad("saved.h5ad")), "later")
    assert "iris_selected_later" in in_cell(anndata.read_h5ad("saved.h5ad")).app.adata.obs


@pytest.mark.parametrize("axis", ["obs", "var"])
def test_clicks_come_back_after_a_filter_was_added_above_the_explorer(in_cell, cells, axis):
    def filtered(adata):
        getattr(adata, f"_inplace_subset_{axis}")(np.arange(len(getattr(adata, axis))) % 2 == 0)
        return adata

    keep_b_cells(in_cell(adata := cells.copy()))
    keep_b_cells(in_cell(filtered(adata), restart=False), "later")
    obs = in_cell(filtered(cells)).app.adata.obs
    assert obs["iris_selected_B"].tolist() == obs["iris_selected_later"].tolist() == (obs["cell_type"] == "B").tolist()


def test_an_explorer_of_a_subset_keeps_its_clicks_when_the_whole_was_looked_at(in_cell, cells):
    for clicks in (True, False):
        whole = in_cell(adata := cells.copy())
        part = in_cell(adata[::2].copy(), cell="b2", restart=False)
        if clicks:
            whole.click("go", step="explore")
            keep_b_cells(part)
    assert "iris_selected_B" in part.app.adata.obs


def test_another_notebook_with_the_same_cell_id_borrows_nothing(in_cell, cells):
    keep_b_cells(in_cell(cells))
    assert in_cell(iw.datasets.simulated_embryo(100), "other").notice == ""
