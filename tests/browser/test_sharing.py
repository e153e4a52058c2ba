import io
from xml.etree import ElementTree

import nbformat
import pandas as pd
from nbconvert import HTMLExporter
from PIL import Image
from playwright.sync_api import expect

from tests.browser.lab import IDLE, button, figure, picture, view

ODD = "=1+1 <img src=x onerror=alert(1)></script>"


def downloaded(within, name):
    with within.page.expect_download() as download:
        button(within, name).click()
    return download.value.path().read_bytes()


def test_a_shared_page_is_linked_like_the_explorer_without_kernel_or_network(open_notebook, predicted_embryo, lab):
    notebook = open_notebook(predicted_embryo)
    explorer = notebook.explorer()
    notebook.run(f"adata.obs['note'] = {ODD!r}; iw.history(adata)")
    live = picture(explorer)
    button(explorer, "Share").click()
    explorer.get_by_label("note", exact=True).check()
    explorer.get_by_label("Genes to share").fill("AXIN2")
    explorer.get_by_label("Title", exact=True).fill(ODD)
    button(explorer, "Write page").click()
    expect(explorer.get_by_role("status").filter(has_text="Wrote")).to_contain_text("Columns: celltype, stage, note.")
    explorer.get_by_text("Methods text").click()
    assert "Spearman" in explorer.get_by_label("Methods for these results").input_value()

    with lab.browser.new_context(offline=True, viewport={"width": 1280, "height": 1000}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto((lab.folder / "iris_results.html").as_uri())
        shared = page.locator(".iw")
        before = picture(shared)
        assert before["dots"].count("#") == live["dots"].count("#")
        assert downloaded(shared, "Download Combinations as CSV") == downloaded(
            explorer, "Download Combinations as CSV"
        )
        shared.get_by_label("Colour by").select_option(label="celltype")
        view(shared, "Cells").get_by_role("button", name="Epiblast").click()
        size = notebook.value("(adata.obs.celltype == 'Epiblast').sum()")
        expect(shared.get_by_label("Selection", exact=True)).to_contain_text(f"{size:,} selected")
        assert all(picture(shared)[name] != before[name] for name in ("cells", "pseudotime", "upset", "frequency"))
        shared.get_by_label("Colour by").select_option(label="note")
        assert f"'{ODD}" in downloaded(shared, "Download Cells as CSV").decode()
        assert ODD in ElementTree.fromstring(downloaded(shared, "Download Cells as SVG")).itertext()
        expect(figure(shared, "Pathways").locator("svg")).to_be_visible()
        assert (page.title(), shared.get_by_role("heading", level=1).inner_text(), faults) == (ODD, ODD, [])


def test_charts_download_as_svg_png_and_csv(open_notebook, predicted_embryo):
    notebook = open_notebook(predicted_embryo)
    explorer = notebook.explorer()
    picture(explorer)
    for name in ("Cells", "Pseudotime", "Combinations", "Frequencies"):
        image = Image.open(io.BytesIO(downloaded(explorer, f"Download {name} as PNG")))
        assert image.width > 900
        assert len(image.convert("RGB").getcolors(10**6)) > 20
    assert "Wnt" in ElementTree.fromstring(downloaded(explorer, "Download Pseudotime as SVG")).itertext()
    bars = pd.read_csv(io.BytesIO(downloaded(explorer, "Download Combinations as CSV")))
    assert bars["cells"].tolist() == notebook.value("adata.obs.iris_code.value_counts().values")

    notebook.run("genes = iw.markers(adata, adata.obs.celltype == 'Epiblast')")
    explorer.get_by_role("tab", name="History").click()
    button(explorer.get_by_role("navigation"), "Markers").click()
    assert len(pd.read_csv(io.BytesIO(downloaded(explorer, "Download Markers as CSV")))) > 5
    explorer.get_by_text("Higher genes").click()
    higher = pd.read_csv(io.BytesIO(downloaded(explorer, "Download the table Higher genes as CSV")))
    assert len(higher) == notebook.value("(genes.auc > 0.5).sum()") > 500


def test_a_saved_notebook_shows_a_picture_without_its_kernel_and_run_all_brings_the_clicks_back(open_notebook, lab):
    code = "import iris_widgets as iw\napp = iw.Explorer(iw.datasets.kang_ifn())\napp"
    notebook = open_notebook(code)
    explorer, still = notebook.explorer(), notebook.page.locator(".jp-RenderedImage img")
    button(explorer, "Score response genes").wait_for()
    first = still.get_attribute("src")
    explorer.get_by_role("tab", name="Explore").click()
    view(explorer, "Cells").get_by_role("button", name="NK cells").click()
    expect(still).not_to_have_attribute("src", first)
    expect(still).to_be_hidden()
    notebook.command("docmanager:save")
    saved = nbformat.read(lab.folder / notebook.page.evaluate("jupyterapp.shell.currentWidget.context.path"), 4)
    assert "widgets" not in saved.metadata
    assert HTMLExporter().from_notebook_node(saved)[0].count('src="data:image/png') == 1

    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel().then(() => {})")
    notebook.page.reload()
    expect(still).to_be_visible()
    notebook.page.wait_for_function(IDLE)
    notebook.command("notebook:run-all-cells")
    expect(explorer.get_by_label("Selection", exact=True)).to_contain_text("143 selected")
