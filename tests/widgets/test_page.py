import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import iris_widgets as iw


def opened(page):
    """Return all that a page holds as bytes, its state, and a reader of its arrays."""
    whole = gzip.decompress(base64.b64decode(re.search(r'id="contents">(.*?)<', page.path.read_text("utf-8"))[1]))
    end = 4 + int.from_bytes(whole[:4], "little")

    def floats(place):
        low, high = np.frombuffer(whole, np.uint8, place["bytes"], end + place["$at"]).reshape(2, -1).astype(int)
        return np.where(high == 255, np.nan, place["low"] + (low + 256 * high) * place["span"] / place["steps"])

    return whole, json.loads(whole[4:end]), floats


@pytest.fixture
def analysed(traced, simulated_model, tmp_path):
    traced.obs["embryo"] = traced.obs["embryo"].map("Patient-{}".format)
    traced.obs["diagnosis"] = "confidential"
    iw.history(traced, progress=False)
    iw.propose_protocol(traced, "heart")
    iw.saliency(traced, simulated_model, progress=False)
    iw.select(traced, [{"is": {"embryo": ["Patient-e1"]}}], name="secret cohort")
    (tmp_path / "published.csv").write_text("day,Wnt\n0,on\n1,off\n")
    iw.compare_protocols(traced, tmp_path / "published.csv", "heart")
    return traced


def test_by_default_a_page_names_no_cell_sample_other_column_or_path(analysed, tmp_path, open_page):
    open_page(analysed).click("choose", colour="column:embryo", frequency_by="embryo")
    before = repr(analysed.uns["iris"])
    page = iw.export_html(analysed, tmp_path / "page.html")
    whole, state, _ = opened(page)
    private = ["Patient", "confidential", "diagnosis", "secret", "simulated_embryo_1", str(tmp_path)]
    assert [text for text in private if text.encode() in whole] == []
    assert [r["title"] for r in state["results"]] == ["Saliency", "History", "Protocol: heart", "Comparison"]
    assert state["holds"] == list(page.holds)
    assert "Left out of History, unless 'embryo' is shared: Samples; Every sample" in page.holds[-1]
    assert "Columns: celltype, stage." in repr(page)
    assert repr(analysed.uns["iris"]) == before


@pytest.mark.parametrize("afterwards", ["nothing", "pseudonyms", "deletion"])
def test_donors_numbers_stay_private_whatever_became_of_their_column(traced, tmp_path, afterwards):
    traced.obs["embryo"] = 884213 + np.arange(traced.n_obs) % 3
    iw.history(traced, progress=False)
    if afterwards != "nothing":
        traced.obs["embryo"] -= 884213
    if afterwards == "deletion":
        del traced.obs["embryo"]
    assert b'"884213"' not in opened(iw.export_html(traced, tmp_path / "page.html"))[0]


def test_the_names_of_screens_are_shared_only_if_asked_for(traced, simulated_screens, tmp_path):
    iw.evaluate(simulated_screens, methods=["response genes"], into=traced, progress=False)
    iw.condition_diversity(simulated_screens, into=traced, progress=False)
    assert b"sim_streak" not in opened(iw.export_html(traced, tmp_path / "page.html"))[0]
    assert b"sim_streak" in opened(iw.export_html(traced, tmp_path / "page.html", columns=["batch"]))[0]


def test_what_is_chosen_is_there_and_nothing_else(analysed, tmp_path):
    page = iw.export_html(analysed, tmp_path / "page.html", genes="axin2", columns=["embryo"], results="history")
    whole, state, floats = opened(page)
    assert "Samples" in [block["title"] for block in state["results"][0]["report"]["blocks"]]
    assert b"Cardiomyocytes" not in whole
    assert b"aliency" not in whole
    expected = np.log1p(1e4 * analysed[:, "AXIN2"].X.toarray()[:, 0] / analysed.X.sum(axis=1).A1)
    assert floats(state["colourings"]["gene:AXIN2"]["values"]) == pytest.approx(expected, abs=1e-3)


def test_rounding_changes_no_call(traced, tmp_path):
    values = np.resize(np.float32([0.5, 0.50001, 0.49999, np.nan, 0, 1]), traced.n_obs)
    traced.obs["iris_Wnt"] = values
    _, state, floats = opened(iw.export_html(traced, tmp_path / "page.html"))
    (shared,) = (floats(p["values"]) for p in state["parts"]["activity"]["pathways"] if p["name"] == "Wnt")
    assert np.array_equal(shared > 0.5, values > 0.5)
    assert shared == pytest.approx(values, abs=1e-3, nan_ok=True)


def test_140000_cells_with_values_that_do_not_compress_take_under_5_mb(traced, tmp_path):
    rng = np.random.default_rng(0)
    obs = traced.obs.iloc[rng.integers(traced.n_obs, size=140_000)].reset_index(drop=True).rename(index=str)
    for column in [*obs.filter(regex="^iris_(RA|Bmp|Fgf|Wnt|TgfB|Shh|pseudotime)$")]:
        obs[column] = rng.random(len(obs))
    atlas = AnnData(obs=obs, obsm={"X_umap": rng.random((len(obs), 2))}, uns=traced.uns)
    assert iw.export_html(atlas, tmp_path / "page.html").path.stat().st_size < 5e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": ["XQZ9"]}, "do not measure XQZ9"),
        ({"genes": ["AXIN2"] * 51}, "up to 50 genes"),
        ({"columns": ["donor"]}, "no obs column 'donor'"),
        ({"results": ["signals"]}, "no finished result 'signals'"),
        ({"embedding": "X_umap"}, "no embedding 'X_umap'"),
    ],
)
def test_what_cannot_be_shared_is_refused_and_no_file_is_left(traced, tmp_path, options, message):
    with pytest.raises(iw.InputError, match=message):
        iw.export_html(traced, tmp_path / "page.html", **options)
    assert list(tmp_path.iterdir()) == []


def test_the_button_renews_its_own_page_and_asks_before_it_replaces_another(traced, open_page, tmp_path):
    page, file = open_page(traced), tmp_path / "index.html"
    file.write_text("<h1>The lab's home page</h1>")
    form = {"path": "index.html", "title": "T", "genes": "AXIN2, ID1", "columns": ["stage"], "leftOut": []}
    page.click("export_page", form=form)
    assert "home page" in file.read_text()
    page.click("export_page", **page["shell"]["notice"]["confirm"]["args"])
    page.click("export_page", form=form | {"columns": []})
    assert "Columns: none. Expression of genes: AXIN2, ID1." in page.notice


def test_the_copied_python_writes_the_page_that_the_button_did(traced, open_page, tmp_path):
    page = open_page(traced)
    form = {"path": "page.html", "title": "It's mine", "genes": "AXIN2", "columns": ["stage"], "leftOut": []}
    page.click("export_page", form=form)
    clicked = (tmp_path / "page.html").read_bytes()
    (tmp_path / "page.html").unlink()
    exec(page.app.code.split("\n\n")[-1], {"iw": iw, "adata": traced})
    assert (tmp_path / "page.html").read_bytes() == clicked


def test_the_methods_give_each_results_parameters_and_the_versions_but_no_path(analysed, simulated_model, tmp_path):
    iw.history(analysed, bins=20, progress=False)
    text = iw.methods_text(analysed)
    for fact in ("cells are simulated", simulated_model.hash[:12], "bins = 20", "Primitive streak", np.__version__):
        assert fact in text
    assert f"from iris_widgets {iw.__version__}" in text
    assert str(tmp_path) not in text
    iw.predict(analysed, simulated_model, progress=False)
    assert "out of date" in iw.methods_text(analysed)


def test_a_long_table_is_fetched_whole(analysed, open_page):
    page = open_page(analysed)
    page.click("go", step="explain")
    block = page["explanation"]["report"]["blocks"][1]
    page.click("fetch_table", key=block["key"], ticket="t")
    assert len(block["rows"]) < block["total"] == len(page["table"]["rows"])
    assert pd.DataFrame(page["table"]["rows"])[0].tolist() == list(range(1, block["total"] + 1))
