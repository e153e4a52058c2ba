import io
from itertools import product

import numpy as np
import pytest
from IPython.display import DisplayHandle
from PIL import Image, ImageColor

import iris_widgets as iw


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
