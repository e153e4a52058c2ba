from playwright.sync_api import expect

from tests.browser.lab import IDLE, button, view

HELD_TRAINING = """import threading, iris_widgets as iw
from iris_widgets.model import training
go_on, train = threading.Event(), training.train
training.train = lambda *given, **named: go_on.wait() and train(*given, **named | {"steps": 20})
blood = iw.datasets.kang_ifn()
app = iw.Explorer(blood[::10].copy(), screens=blood[1::5].copy())
app"""


def test_training_outlives_a_double_click_an_interrupt_and_a_reload(open_notebook):
    notebook = open_notebook(HELD_TRAINING)
    explorer = notebook.explorer()
    button(explorer, "Train").dblclick()
    notebook.wait_until("'train' in app._session.jobs and app._session.jobs['train'].thread.is_alive()")
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.session.kernel.interrupt()")
    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.page.wait_for_function(IDLE)
    expect(button(explorer, "Cancel")).to_be_visible()
    notebook.run("go_on.set()")
    button(explorer, "Predict").click()
    notebook.wait_until("'iris_IFN' in app.adata.obs")


def test_twenty_explorers_of_one_anndata_all_draw_and_follow_a_selection(open_notebook):
    code = "import iris_widgets as iw\nadata = iw.datasets.kang_ifn()[::3].copy()\n"
    code += "iw.response_scores(adata, {'IFN': ['MX1']})\nfor _ in range(20):\n    display(iw.Explorer(adata))"
    page = open_notebook(code).page
    expect(page.locator(".iw canvas")).to_have_count(20, timeout=90_000)
    view(page.locator(".iw").last, "Combinations").locator(".iw-upset .mark-rect path").first.click(force=True)
    expect(page.locator(".iw output", has_text="selected")).to_have_count(20)
    page.wait_for_function(
        """() => [...document.querySelectorAll(".iw canvas")].every(
        canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""
    )
