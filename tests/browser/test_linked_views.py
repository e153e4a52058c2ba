import pytest
from playwright.sync_api import expect

from tests.browser.lab import button, picture, view


@pytest.fixture
def notebook(open_notebook, predicted_embryo):
    opened = open_notebook(predicted_embryo, "app.panel('explore')")
    picture(opened.explorer())
    return opened


def rows_drawn(within, mark):
    return within.locator(f".mark-{mark} path").evaluate_all("marks => marks.map(mark => mark.__data__.datum)")


def assert_selected(notebook, expression):
    notebook.wait_until(f"bool((app.selection == ({expression})).all())")
    size = notebook.value("app.selection.sum()")
    expect(notebook.explorer().get_by_label("Selection", exact=True)).to_contain_text(f"{size:,} selected")


def test_the_drawn_means_errors_and_counts_agree_with_pandas(notebook):
    explorer = notebook.explorer()
    notebook.run(
        """import pandas as pd
app.selection = adata.obs["stage"] != "E7.5"
part = adata.obs[app.selection]
bins = pd.cut(part.iris_pseudotime, [i / 35 for i in range(36)], include_lowest=True)
table = (part.iris_Wnt > 0.5).astype(float).groupby(bins, observed=True).agg(["mean", "sem"]).fillna(0)"""
    )
    picture(explorer)
    wnt = sorted(
        (r for r in rows_drawn(view(explorer, "Pseudotime"), "symbol") if r["pathway"] == "Wnt"),
        key=lambda r: r["time"],
    )
    assert [row["mean"] for row in wnt] == pytest.approx(notebook.value("table['mean']"))
    assert [row["high"] - row["mean"] for row in wnt] == pytest.approx(notebook.value("table['sem']"))
    bars = rows_drawn(explorer.get_by_label("Cells in each combination"), "rect")
    assert max(row["cells"] for row in bars) == notebook.value("adata.obs.iris_code.value_counts().max()")
    assert max(row["selected"] for row in bars) == notebook.value("part.iris_code.value_counts().max()")


def test_a_selection_in_any_view_reaches_the_others_and_the_anndata(notebook):
    explorer, mouse = notebook.explorer(), notebook.page.mouse
    before = picture(explorer)

    notebook.drag(explorer.get_by_role("slider"), [(0.6, 0.5), (0.995, 0.5)])
    assert_selected(notebook, "adata.obs.iris_pseudotime >= adata.obs.iris_pseudotime[app.selection].min()")
    assert 0.4 < notebook.value("adata.obs.iris_pseudotime[app.selection].min()") < 0.7
    assert all(shown != before[name] for name, shown in picture(explorer).items() if name != "dots")

    bar = explorer.get_by_label("Cells in each combination").locator(".mark-rect path").first.bounding_box()
    mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2)
    assert_selected(notebook, "adata.obs.iris_code == adata.obs.iris_code.value_counts().idxmax()")
    assert all(shown != before[name] for name, shown in picture(explorer).items() if name != "dots")

    explorer.get_by_label("Colour by").select_option(label="celltype")
    explorer.get_by_role("button", name="Foregut").click()
    explorer.get_by_role("button", name="Epiblast").click(modifiers=["Shift"])
    assert_selected(notebook, "adata.obs.celltype.isin(['Foregut', 'Epiblast'])")

    explorer.get_by_label("Colour by").select_option(label="Combination")
    button(explorer, "Clear").click()
    notebook.wait_until("not app.selection.any()")
    assert picture(explorer) == before


def test_a_lasso_that_crosses_itself_picks_the_same_cells_in_the_browser_as_in_python(notebook):
    explorer = notebook.explorer()
    notebook.start("import time; time.sleep(3)")  # so that the browser has to count by itself
    notebook.drag(explorer.locator("canvas"), [(0.5, 0.1), (0.8, 0.9), (0.1, 0.35), (0.95, 0.35), (0.25, 0.9)])
    shown = explorer.get_by_label("Selection", exact=True).locator("strong").inner_text()
    notebook.wait_until("bool(app.selection.any())")
    assert shown == f"{notebook.value('app.selection.sum()'):,} selected"


def test_the_lasso_follows_the_zoom(notebook):
    explorer = notebook.explorer()
    canvas, whole = explorer.locator("canvas"), [(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)]
    notebook.drag(canvas, whole)
    assert_selected(notebook, "True")
    canvas.hover(position={"x": 30, "y": canvas.bounding_box()["height"] / 2})
    notebook.page.mouse.wheel(0, -1200)
    picture(explorer)
    notebook.drag(canvas, whole)
    notebook.wait_until("not app.selection.all()")
    assert notebook.value("adata.obs.celltype[app.selection].mode()[0]") == "Epiblast"


def test_views_work_from_the_keyboard(notebook):
    brush = notebook.explorer().get_by_role("slider")
    brush.press("ArrowRight")
    brush.press("Shift+ArrowRight")
    assert_selected(notebook, "adata.obs.iris_pseudotime < 2 / 35")
    notebook.explorer().locator("canvas").press("Escape")
    notebook.wait_until("not app.selection.any()")


def test_users_text_stays_text_in_legend_and_tooltip(notebook):
    explorer, markup = notebook.explorer(), "<img src=x onerror=window.ran=1>"
    notebook.run(f"adata.obs['celltype'] = {markup!r} + adata.obs['celltype'].astype(str)")
    explorer.get_by_label("Colour by").select_option(label="celltype")
    explorer.get_by_label("Frequency by").select_option("celltype")
    expect(explorer.get_by_role("button", name=f"{markup}Foregut")).to_be_visible()
    canvas = explorer.locator("canvas")
    canvas.hover(position={"x": 30, "y": canvas.bounding_box()["height"] / 2})
    expect(explorer.get_by_role("tooltip")).to_contain_text(f"{markup}Epiblast")
    expect(explorer.get_by_role("tooltip")).to_contain_text("Wnt probability")
    assert explorer.locator("img").count() == 0


def test_a_panel_in_its_own_cell_is_linked_and_a_reloaded_page_gets_everything_back(notebook):
    notebook.run_cell(1)
    notebook.explorer(1).get_by_role("slider").press("ArrowRight")
    assert_selected(notebook, "adata.obs.iris_pseudotime < 1 / 35")
    notebook.explorer().scroll_into_view_if_needed()
    before = picture(notebook.explorer())
    notebook.command("docmanager:save")
    notebook.page.reload()
    assert picture(notebook.explorer()) == before
