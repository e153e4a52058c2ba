import errno
import io
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython.display import DisplayHandle
from PIL import Image, ImageColor

import iris_widgets as iw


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


def test_running_only_the_explorers_cell_again_keeps_later_clicks_too(clicked, open_page):
    page, fresh = clicked
    open_page(page.app.adata, keep="kept").click("name_selection", name="B")
    assert "iris_selected_B" in open_page(fresh, keep="kept").app.adata.obs


@pytest.mark.parametrize("change", ["cells", "counts", "results"])
def test_results_of_other_input_are_set_aside_and_neither_shown_nor_lost(clicked, open_page, tmp_path, change):
    _, fresh = clicked
    if change == "cells":
        fresh = fresh[::-1].copy()
    elif change == "counts":
        fresh.X = fresh.X * 2
    else:
        iw.response_scores(fresh, {"IFN": ["ISG15"]})
    assert "starts afresh" in open_page(fresh, keep="kept").notice
    assert "iris_IFN" not in fresh.obs
    assert sorted(file.name for file in (tmp_path / "kept").glob("until*/*")) == ["iris_kept.h5ad", "iris_model"]


def test_a_result_from_other_input_in_memory_is_not_replaced_by_the_kept_one(open_page, cells):
    for senders in (cells[:100], cells[100:]):
        adata = cells.copy()
        fresh = iw.external_signals(adata, "cell_type", ["ISG15", "MX1", "IFIT1"], senders=senders.copy())
        page = open_page(adata, keep="kept")
        page.click("go", step="signals")
        pd.testing.assert_frame_equal(iw.Signals.from_adata(adata).ligands, fresh.ligands)
    assert len(list(Path("kept").glob("until*"))) == 1


def test_a_full_disk_is_reported_and_leaves_what_was_kept(clicked, open_page, monkeypatch, tmp_path):
    def fail(_adata, path, **_options):
        path.write_bytes(b"half a file")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {file: file.read_bytes() for file in (tmp_path / "kept").rglob("*.*")}
    page = open_page(clicked[1], keep="kept")
    monkeypatch.setattr("anndata.AnnData.write_h5ad", fail)
    page.click("name_selection", name="B")
    page.app._keeper.close()
    assert "not kept yet" in page.notice
    assert "No space left" in page.notice
    assert {file: file.read_bytes() for file in (tmp_path / "kept").rglob("*.*")} == before


@pytest.mark.parametrize("colour", ["combination:", "column:true_time", "column:stage", "gene:AXIN2", "column:nothing"])
def test_the_picture_is_drawn_for_any_colouring_and_selection(open_page, traced, monkeypatch, colour):
    pictures = []
    monkeypatch.setattr(DisplayHandle, "display", lambda _, obj, **_options: pictures.append(obj["image/png"]))
    traced.obs["nothing"] = np.nan
    iw.response_scores(traced)
    page = open_page(traced)
    for result, cells in product(["prediction", "response"], [[0], traced.obs["celltype"] == "Neural tube", []]):
        page.click("choose", colour=colour, result=result)
        page.app.selection = cells
        page.app._ipython_display_()
    assert len(set(pictures)) == 6


def test_the_notebooks_picture_follows_the_results(open_page, cells, predicted, monkeypatch):
    pictures = []
    for method in ("display", "update"):
        monkeypatch.setattr(DisplayHandle, method, lambda _, obj, **_options: pictures.append(obj["image/png"]))
    page = open_page(cells)
    page.app._ipython_display_()
    page.run_cell()
    assert len(pictures) == 1
    predicted(cells)
    page.run_cell()
    colour = ImageColor.getrgb(page["shell"]["colours"]["IFN"])
    bars = [np.array(Image.open(io.BytesIO(picture)))[500:, 1400:] for picture in pictures]
    assert [(pixels == colour).all(axis=2).any() for pixels in bars] == [False, True]
    open_page(cells, picture=False).app._ipython_display_()
    assert len(pictures) == 2
