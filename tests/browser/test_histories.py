"""History and Protocol, by clicking."""

import pandas as pd
from playwright.sync_api import expect

import iris_widgets as iw
from tests.browser.lab import button, figure, view


def test_a_chosen_lineage_becomes_a_history_an_exported_protocol_and_a_plate_map(
    open_notebook, lab, simulated_model, cardiac_lineage
):
    embryo = iw.datasets.simulated_embryo(3000)
    iw.predict(embryo, simulated_model)
    iw.save(embryo, lab.folder / "unordered.h5ad")
    (lab.folder / "published.csv").write_text("day,medium\n0,CHIR + BMP4 + FGF2\n2,BMP4 + FGF2\n4,BMP4\n6,BMP4 + RA\n")
    notebook = open_notebook("import anndata, iris_widgets as iw\niw.Explorer(anndata.read_h5ad('unordered.h5ad'))")
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Protocol").click()
    button(explorer, "Choose a lineage").click()
    for group in cardiac_lineage:
        button(view(explorer, "Lineage"), group).click()
    explorer.get_by_label("Name", exact=True).fill("<i>heart")
    button(explorer, "Order").click()
    expect(explorer.get_by_text("DC1 orders the groups")).to_be_visible()

    button(explorer, "Go to its history").click()
    button(explorer, "Test an expected order").click()
    for name in ("Fgf in combination 1", "Fgf in combination 2", "Fgf in combination 2"):
        button(explorer, name).click()
    button(explorer, "Find history").click()
    expect(explorer.get_by_text("<i>heart: the combinations come in the expected order")).to_be_visible()
    expect(figure(explorer, "Pathways").locator(".mark-line.role-mark path")).to_have_count(6)
    button(explorer, "Combinations").click()
    expect(figure(explorer, "Combinations in order").get_by_text("RA + Bmp", exact=True)).to_be_visible()
    button(explorer, "Markers").click()
    explorer.get_by_label("Compare", exact=True).select_option(label="All cells")
    explorer.get_by_label("With", exact=True).select_option(label="RA on with off")
    button(explorer, "Find markers").click()
    (gene := figure(explorer, "Markers").locator(".mark-text.role-mark text").first).click()
    expect(view(explorer, "Cells").get_by_text(f"{gene.text_content()}, log")).to_be_visible()

    explorer.get_by_role("tab", name="Protocol").click()
    button(explorer, "Propose protocol").click()
    expect(explorer.get_by_text("A hypothesis to test")).to_be_visible()
    button(explorer, "Step 5").click()
    explorer.get_by_label("Action for Shh").select_option("add")
    expect(figure(explorer, "Proposed protocol").get_by_text("Purmorphamine")).to_be_visible()
    explorer.get_by_label("RA dose").fill("0.5 µM")
    button(explorer, "Export protocol").click()
    expect(explorer.get_by_text("Exported to")).to_be_visible()
    last = pd.read_excel(lab.folder / "protocol.xlsx").query("step == 5").set_index("pathway")
    assert last["action"].tolist() == ["add", "add", "withhold", "inhibit", "inhibit", "add"]
    assert last.loc["RA", ["name", "dose"]].tolist() == ["Cardiomyocytes", "0.5 µM"]
    button(explorer, "Compare").click()
    explorer.get_by_label("Published protocol").fill("published.csv")
    button(explorer, "Compare protocols").click()
    expect(explorer.get_by_text("Shh should be added")).to_be_visible()

    button(explorer, "Next screen").click()
    button(explorer, "Add the last steps of the proposal").click()
    button(explorer, "Design screen").click()
    expect(figure(explorer, "Plates").locator(".mark-symbol.role-mark path")).to_have_count(7)
    button(explorer, "Export plate map").click()
    expect(explorer.get_by_text("Exported to")).to_contain_text("plate_map.xlsx")
    assert pd.read_excel(lab.folder / "plate_map.xlsx")["Shh step 1"].value_counts().to_dict() == {"on": 6, "off": 1}
