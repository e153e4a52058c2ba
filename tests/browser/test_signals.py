"""Signals, by clicking."""

from playwright.sync_api import expect

from tests.browser.lab import button, figure, view


def test_typed_targets_give_a_network_whose_ligands_can_be_followed_and_whose_cut_offs_move(open_notebook):
    notebook = open_notebook("import iris_widgets as iw\nadata = iw.datasets.kang_ifn()\niw.Explorer(adata)")
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Signals").click()
    explorer.get_by_label("Target genes").fill("ISG15 ISG20 IFI6 IFIT3 IFIT1 MX1")
    button(explorer, "Find ligands").click()
    network = figure(explorer, "Network")
    lines = network.locator(".mark-rule.role-mark line")
    expect(network).to_be_visible()
    expect(lines).to_have_count(notebook.value("len(iw.Signals.from_adata(adata).edges)"))

    network.get_by_text("IFNB1").click()
    notebook.run("from iris_widgets.external.network import through; found = iw.Signals.from_adata(adata)")
    followed = notebook.value("len(through(found.edges, {'ligand': ['IFNB1']}))")
    expect(network.locator(".mark-rule.role-mark line[stroke='#6c78e0']")).to_have_count(followed)
    network.get_by_text("STAT1").click()
    expect(view(explorer, "Cells").get_by_text("STAT1, log")).to_be_visible()

    explorer.get_by_label("Factors above").fill("100")
    expect(explorer.get_by_text("Lower the factor cut-off")).to_be_visible()
    explorer.get_by_label("Factors above").fill("10")
    button(explorer, "Pairs").click()
    button(explorer, "Cluster the pairs").click()
    expect(figure(explorer, "Pairs").get_by_text("IFNB1")).to_be_visible()
