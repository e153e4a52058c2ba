import anndata
import numpy as np
import pandas as pd
import pytest

import iris_widgets as iw
from iris_widgets.data import store
from iris_widgets.widgets.buffers import unpacked_index

VIEW_PARTS = ["cells", "points", "colouring", "activity", "grouping", "axis", "lineage", "toolbar", "reports"]


@pytest.fixture
def explore(open_page):
    def open_(adata, **options):
        page = open_page(adata, **options)
        page.click("go", step="explore")
        return page

    return open_


def shown_selection(page):
    bits = np.frombuffer(page["selection"]["bits"], np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()


def legend_of_cells(page):
    colouring = page["colouring"]
    entries = [*colouring["entries"], {"label": None, "colour": None}]
    return pd.DataFrame([entries[at] for at in unpacked_index(colouring["index"])])


def test_results_from_code_show_up_at_once_in_every_explorer(explore, cells, predicted):
    pages = explore(cells), explore(cells)
    probabilities = predicted(cells)
    pages[0].app.selection = [4, 9]
    for page in pages:
        assert page["activity"]["pathways"][0]["values"] == probabilities.tobytes()
        assert shown_selection(page) == [4, 9]


def test_plain_edits_of_the_anndata_show_after_the_cell(explore, cells):
    page = explore(cells)
    cells.obs["iris_selected"] = np.arange(cells.n_obs) == 7
    cells.obsm["X_mine"] = cells.obsm["X_umap"] * 2
    page.run_cell()
    assert shown_selection(page) == [7]
    assert "X_mine" in [option["value"] for option in page["cells"]["embeddings"]]
    cells.obs["cell_type"] = cells.obs["cell_type"].cat.rename_categories({"B": "B cells"})
    page.run_cell()
    assert "B cells" in set(legend_of_cells(page)["label"])
    cells._inplace_subset_obs(np.arange(5, 50))
    page.run_cell()
    assert (shown_selection(page), page["selection"]["cells"]) == ([2], 45)


def test_legend_and_points_agree_and_colours_stay_fixed(explore, cells):
    whole = legend_of_cells(explore(cells)).groupby("label")["colour"].first()
    cells.obs.loc[cells.obs["cell_type"] == "B", "cell_type"] = None
    page = explore(cells)
    shown = legend_of_cells(page)
    assert shown["label"].fillna("-").tolist() == cells.obs["cell_type"].astype(object).fillna("-").tolist()
    assert "B" not in [entry["label"] for entry in page["colouring"]["entries"]]
    assert shown.groupby("label")["colour"].first().to_dict() == whole.drop("B").to_dict()


@pytest.mark.parametrize("calls", [True, False], ids=["calls", "scores"])
def test_each_combination_selects_exactly_the_cells_drawn_for_it(explore, embryo, simulated_model, calls):
    iw.predict(embryo, simulated_model) if calls else iw.response_scores(embryo)
    page = explore(embryo)
    combinations = page["activity"]["combinations"]
    assert page["activity"]["calls"] == calls == ("iris_code" in embryo.obs)
    for at, entry in enumerate(combinations["entries"][:10]):
        page.click("select_cells", rules=[entry["rule"]], add=False, ticket=str(at))
        assert shown_selection(page) == np.flatnonzero(unpacked_index(combinations["index"]) == at).tolist()


def test_the_probabilities_of_very_many_cells_follow_when_they_are_needed(explore, cells, predicted, monkeypatch):
    monkeypatch.setattr("iris_widgets.widgets.panels.combinations._FEW_CELLS", 10)
    expected = predicted(cells).astype(np.float32).tobytes()
    for action, arguments in {"send_values": {}, "choose": {"measure": "probability"}}.items():
        page = explore(cells)
        assert page["activity"]["pathways"][0]["values"] is None
        page.click(action, **arguments)
        assert page["activity"]["pathways"][0]["values"] == expected


def test_odd_columns_do_not_break_the_explorer(explore, cells):
    cells.obs["lists"] = [[1, row % 2] for row in range(cells.n_obs)]
    cells.obs = pd.concat([cells.obs, cells.obs[["IFN_class"]]], axis=1)
    page = explore(cells, screens=cells)
    page.click("choose", colour="column:lists")
    assert [entry["label"] for entry in page["colouring"]["entries"]] == ["[1, 0]", "[1, 1]"]
    assert page.notice == ""


def test_genes_of_a_backed_file_can_be_shown_after_a_save(explore, cells):
    page = explore(anndata.read_h5ad(iw.save(cells, "cells.h5ad"), backed="r"))
    page.click("save_data", path="copy.h5ad")
    page.click("choose", colour="gene:MX1")
    shown = np.frombuffer(page["colouring"]["values"], np.float32)
    assert ((shown > 0) == (cells[:, "MX1"].X.toarray().ravel() > 0)).all()


def test_genes_are_found_by_any_of_their_names(explore, cells):
    page = explore(cells)
    for typed, first in {"isg1": "ISG15", "CXCL8": "IL8", "ENSG00000187608": "ISG15"}.items():
        page.click("search_genes", text=typed)
        assert page["cells"]["search"]["genes"][0] == first


def test_a_named_selection_is_not_replaced_or_deleted_unasked(explore, cells):
    page = explore(cells)
    iw.select(cells, [1], name="kept")
    iw.select(cells, [2])
    page.click("name_selection", name="kept")
    page.click("forget_selection", name="kept")
    page.click("recall_selection", name="kept")
    assert shown_selection(page) == [1]
    page.click("forget_selection", name="kept", confirmed=True)
    assert "iris_selected_kept" not in cells.obs


def test_a_job_does_not_write_to_cells_that_changed_under_it(cells):
    names = cells.obs_names
    cells._inplace_subset_obs(np.arange(cells.n_obs)[::-1])
    with pytest.raises(iw.InputError, match="changed while this was running"):
        store.write(cells, "response_P", {}, obs={"iris_P_response": np.arange(cells.n_obs)}, cells=names)


@pytest.fixture
def clicked_through(explore, embryo, cardiac_lineage):
    page = explore(embryo, screens=iw.datasets.simulated_screens(800))
    page.click("label_pathway", name="W/β \"'\\", column="Shh_class", stimulated=[], control=[])
    page.click("tick_pathway", name="Shh", ticked=False)
    page.click("tick_screen", name="sim_ectoderm_d4", ticked=False)
    for action in ("train", "score", "predict"):
        page.click(action)
    page.click("go", step="explore")
    page.click("embed", method="diffmap")
    page.click("order_cells", groupby="celltype", lineage=cardiac_lineage, use_rep=None)
    page.click("select_cells", rules=[{"is": {"stage": ["E6.5"]}}], add=False, ticket="1")
    page.click("order_cells", from_selection=True, use_rep=None)
    page.click("name_selection", name="'); raise SystemExit #")
    page.click("select_cells", rules=[{"inside": {"X_tree": [[0, 0], [1, 0], [1, 1]]}}], add=True, ticket="2")
    page.click("choose", colour="gene:AXIN2", frequency_by="stage", camera={"x": 0.1, "y": 0, "zoom": 2})
    assert [job["error"] for job in page["jobs"].values() if job["error"]] == []
    return page


def test_the_shown_code_gives_the_same_results(clicked_through, embryo):
    fresh = iw.datasets.simulated_embryo(embryo.n_obs)
    exec(clicked_through.app.code, {"adata": fresh, "screens": iw.datasets.simulated_screens(800)})
    pd.testing.assert_frame_equal(fresh.obs, embryo.obs, check_like=True)
    np.testing.assert_array_equal(fresh.obsm["X_diffmap"], embryo.obsm["X_diffmap"])


def test_an_order_from_code_is_kept_by_a_click_and_replayed(explore, embryo):
    embryo.obs["cluster"] = embryo.obs["celltype"].cat.codes.astype(str)
    fresh, page = embryo.copy(), explore(embryo)
    iw.pseudotime(embryo, "cluster", root=embryo.obs_names[5])
    before = embryo.obs["iris_pseudotime"].copy()
    page.click("order_cells", column="true_time")
    exec(page.app.code, {"adata": fresh})
    assert (embryo.obs["iris_pseudotime_earlier order"] == before).all()
    pd.testing.assert_frame_equal(fresh.obs, embryo.obs, check_like=True)


def test_a_new_explorer_of_the_saved_file_shows_the_same(clicked_through, open_page, embryo, reloaded):
    again = open_page(reloaded(embryo))
    assert again["shell"]["step"] == "explore"
    assert again["shell"]["colours"] == clicked_through["shell"]["colours"]
    assert [part for part in VIEW_PARTS if again[part] != clicked_through[part]] == []
    assert shown_selection(again) == shown_selection(clicked_through)
    assert again.app.code == clicked_through.app.code


def test_labels_have_the_colours_of_the_calls_that_they_should_match(open_page, cells, predicted):
    predicted(cells)
    page, colours = open_page(cells), {}
    for colour in ("combination:", "column:IFN_class"):
        page.click("choose", colour=colour)
        colours |= {entry["label"]: entry["colour"] for entry in page["colouring"]["entries"]}
    assert (colours["Stim"], colours["Ctrl"]) == (colours["IFN+"], colours["IFN-"])
