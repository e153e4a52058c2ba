"""Walks through the deeper analyses."""

from typing import Any

from scripts.screenshots.camera import LINEAGE, run, shoot
from tests.browser.lab import button

CHECKS = """import iris_widgets as iw
screens, adata = iw.datasets.simulated_screens(1800), iw.datasets.simulated_embryo(3000)
screens = screens[:1350].copy()
screens.obs["line"], screens.obs["step1"] = ["H1", "H9"] * 675, ["CHIR", "vehicle", "vehicle"] * 450
iw.Explorer(adata, screens=screens)"""
INTERFERON = """import iris_widgets as iw
adata = iw.datasets.kang_ifn()
iw.Explorer(adata, model=iw.train(adata, progress=False))"""
HISTORY = """import numpy as np, iris_widgets as iw
adata = iw.datasets.simulated_embryo(6000)
adata.obs["embryo"] = np.arange(6000) % 4
iw.predict(adata, iw.train(iw.datasets.simulated_screens(), progress=False), progress=False)
gut = ["Epiblast", "Primitive streak", "Definitive endoderm", "Foregut"]
iw.pseudotime(adata, "celltype", gut, name="gut", progress=False)
open("published.csv", "w").write('day,medium\\n0-1,"CHIR, BMP4, Activin, FGF2"\\n1-2,"CHIR, BMP4, FGF2, A83-01"\\n'
    '2-6,"BMP4, FGF2, C59, A83-01"\\n6-7,"BMP4, C59, A83-01"\\n7-8,"BMP4, RA, C59, A83-01"')
screen = iw.datasets.simulated_screens(2400)
wells = [f"Bar{number}" for number in range(1, 49)]
open("sheet.csv", "w").write("barcode,Wnt\\n" + "".join(f"{well},{at % 2}\\n" for at, well in enumerate(wells)))
screen.obs.assign(tag=np.random.choice([*wells, *["Doublet", "Negative"] * 4], 2400))["tag"].to_csv("tags.csv")
screen.write_h5ad("counts.h5ad")
iw.Explorer(adata)"""


def checks(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Explain").click()
    button(explorer, "Get a model").wait_for()
    shoot(notebook, "21-no-model")
    explorer.get_by_role("tab", name="Validate").click()
    explorer.get_by_role("checkbox", name="shuffled labels").check()
    explorer.get_by_role("checkbox", name="line").check()
    run(explorer, "Held-out test", "Run test")
    shoot(notebook, "22-folds")
    explorer.get_by_label("Hold out").select_option("groups")
    for number, view in enumerate(("roc", "calibration", "groups"), start=23):
        explorer.get_by_label("Show").select_option(view)
        shoot(notebook, f"{number}-{view}")
    button(explorer, "Carry-over").click()
    explorer.get_by_label("Wnt earlier").select_option("step1")
    run(explorer, "Carry-over", "Compare")
    shoot(notebook, "26-carry-over")
    run(explorer, "Conditions", "Cluster conditions")
    shoot(notebook, "27-conditions")
    button(explorer, "Architecture").click()
    explorer.get_by_role("checkbox", name="256").uncheck()
    run(explorer, "Architecture", "Run sweep")
    shoot(notebook, "28-sweep")
    button(explorer, "Train the best").click()
    explorer.get_by_text("Trained model").wait_for()
    explorer.get_by_role("tab", name="Validate").click()
    button(explorer, "New cells").click()
    explorer.get_by_label("Wnt label").select_option("true_Wnt")
    explorer.get_by_label("RA label").select_option("true_RA")
    run(explorer, "New cells", "Score model")
    shoot(notebook, "29-new-cells")
    notebook.run("adata._inplace_subset_var(adata.var_names[:1000])")
    run(explorer, "Missing genes", "Audit genes")
    shoot(notebook, "30-audit")
    explorer.get_by_role("tab", name="Explain").click()
    run(explorer, "Saliency", "Find saliency")
    explorer.locator(".iw-figure .mark-text.role-mark text").first.click()
    shoot(notebook, "31-saliency")
    run(explorer, "Ablation", "Ablate genes")
    shoot(notebook, "32-ablation")
    button(explorer, "Response genes").click()
    explorer.get_by_label("New pathway", exact=True).fill("NOTCH")
    explorer.get_by_label("Genes of the new pathway").fill("HES1 2, HEY1, SIM0700")
    button(explorer, "Add").click()
    shoot(notebook, "33-response-genes")


def interferon(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Explain").click()
    run(explorer, "Saliency", "Find saliency")
    run(explorer, "Enrichment", "Run GSEA")
    shoot(notebook, "34-enrichment")


def history(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="History").click()
    button(explorer, "Lineage").first.click()
    for group in ["Definitive endoderm", "Foregut", *LINEAGE[2:]]:
        explorer.locator(".iw-picker").get_by_role("button", name=group).click()
    explorer.get_by_label("Name", exact=True).fill("heart")
    button(explorer, "Order").click()
    explorer.get_by_role("img", name="heart").wait_for()
    button(explorer, "Show its diffusion map").click()
    shoot(notebook, "35-lineage")
    button(explorer, "Go to its history").click()
    explorer.get_by_role("checkbox", name="gut").check()
    explorer.get_by_label("Lineage of the expected order").select_option("heart")
    button(explorer, "Test an expected order").click()
    for name in ("TgfB in combination 1", "RA in combination 1", "RA in combination 1", "RA in combination 2"):
        button(explorer, name).click()
    explorer.get_by_label("Marker genes").fill("AXIN2, HOXA1")
    button(explorer, "Find history").click()
    for number, view in enumerate(("Pathways", "Combinations", "Expected order", "Marker genes", "Samples"), start=36):
        button(explorer, view).click()
        shoot(notebook, f"{number}-{view}")
    for number, (section, action) in enumerate([("Usage", "Count combinations"), ("Groups", "Test groups")], start=41):
        run(explorer, section, action)
        shoot(notebook, f"{number}-{section}")
    button(explorer, "Receptors").click()
    explorer.get_by_label("Receptors of RA").fill("HOXA1")
    run(explorer, "Receptors", "Test receptors")
    shoot(notebook, "43-receptors")
    button(explorer, "Markers").click()
    explorer.get_by_label("Compare", exact=True).select_option(label="Cardiomyocytes")
    explorer.get_by_label("With", exact=True).select_option(label="RA on with off")
    run(explorer, "Markers", "Find markers")
    shoot(notebook, "44-markers")
    button(explorer, "Clusters").click()
    button(explorer, "Find clusters").click()
    explorer.get_by_label("Name of cluster 0").fill("Neural")
    explorer.get_by_label("Name of cluster 0").press("Enter")
    shoot(notebook, "45-clusters")
    protocols(notebook)


def protocols(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Protocol").click()
    run(explorer, "Proposal", "Propose protocol")
    button(explorer, "Step 4").click()
    explorer.get_by_label("Action for Shh").select_option("test both")
    shoot(notebook, "46-protocol")
    button(explorer, "Compare").click()
    explorer.get_by_label("Published protocol").fill("published.csv")
    run(explorer, "Compare", "Compare protocols")
    shoot(notebook, "47-comparison")
    button(explorer, "Next screen").click()
    for label, number in {"Steps": "2", "Random conditions": "54", "Replicates": "2"}.items():
        explorer.get_by_role("spinbutton", name=label).fill(number)
        explorer.get_by_role("spinbutton", name=label).press("Tab")
    button(explorer, "Add the last steps of the proposal").click()
    run(explorer, "Next screen", "Design screen")
    shoot(notebook, "48-design")
    button(explorer, "Read a screen").click()
    for label, path in {"Counts: ": "counts.h5ad", "Each cell": "tags.csv", "Condition sheet": "sheet.csv"}.items():
        explorer.get_by_label(label).fill(path)
    run(explorer, "Read a screen", "Read screen")
    shoot(notebook, "49-read-back")


def signals(notebook: Any) -> None:
    explorer = notebook.explorer()
    explorer.get_by_role("tab", name="Signals").click()
    explorer.get_by_label("Targets from").select_option("pathway")
    shoot(notebook, "50-signals")
    run(explorer, "Ligands", "Find ligands")
    explorer.locator(".iw-figure").get_by_text("IFNB1").click()
    shoot(notebook, "51-network")
    button(explorer, "Ranking").click()
    shoot(notebook, "52-ranking")
    explorer.get_by_label("Method").select_option("exfinder")
    button(explorer, "Network").click()
    run(explorer, "Ligands", "Find ligands")
    for slider in ("Receptors above", "Factors above"):
        explorer.get_by_label(slider).fill("40")
    explorer.get_by_text("Restrict the layers").click()
    shoot(notebook, "53-dense")
    explorer.get_by_text("Restrict the layers").click()
    for number, view in enumerate(("Expression", "Flows", "Pathways"), start=54):
        button(explorer, view).click()
        shoot(notebook, f"{number}-{view}")
    steps = [("Pairs", "Cluster the pairs"), ("Processes", "Find GO processes"), ("Recovery", "Remove each group")]
    for number, (section, action) in enumerate([*steps, ("Criticality", "Find criticality")], start=57):
        run(explorer, section, action)
        shoot(notebook, f"{number}-{section}")


WALKS = {checks: CHECKS, interferon: INTERFERON, history: HISTORY, signals: INTERFERON}
