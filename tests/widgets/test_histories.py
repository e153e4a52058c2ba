import copy

import pandas as pd
import pytest

import iris_widgets as iw

TRENDS = {
    "lineages": ["heart", "gut"],
    "pathways": ["Wnt", "RA"],
    "expected": {"heart": [{"Wnt": True, "RA": False}, {"RA": True}]},
    "genes": "axin2",
    "smooth": True,
    "errors": "bootstrap",
    "sample": "embryo",
}
DESIGN = {
    "pathways": ["Wnt", "RA", "Bmp"],
    "steps": 2,
    "controls": [{"name": "it's <b>", "on": [["Wnt", "Fgf"]]}],
    "varied": [[], ["RA"]],
    "allFlips": True,
    "flips": 0,
    "random": 4,
    "min_distance": 3,
    "wells": 24,
    "replicates": 2,
    "shuffle": True,
    "seed": 1,
}
PROPOSAL = {"lineage": "heart", "by": "", "sample": ""}


def messages(page, part):
    return " ".join(text for _, text in page[part]["report"]["messages"])


def test_every_section_is_shown_again_from_a_file_and_its_code_gives_the_same_results(
    open_page, embryo, simulated_model, cardiac_lineage, reloaded, tmp_path
):
    embryo.obs["embryo"] = ["a", "b"] * 750
    fresh, page = embryo.copy(), open_page(embryo, model=copy.copy(simulated_model).save(tmp_path / "model"))
    (tmp_path / "published.csv").write_text("day,Wnt\n0,on\n2,off\n")
    page.click("predict")
    page.click("find_clusters", form={"resolution": "0.5", "space": ""})
    page.click("name_cluster", cluster="0", name="first/β")
    page.click("order_cells", groupby="celltype", lineage=["Epiblast", "Neuroectoderm"], name="gut", axis="pseudospace")
    page.click("order_cells", groupby="celltype", lineage=cardiac_lineage, name="heart")
    iw.select(embryo, range(200), name="some")
    iw.select(embryo, range(300, 900))
    page.click("find_history", form=TRENDS)
    page.click("find_usage", form={"groupby": ["iris_cluster"], "sample": ""})
    page.click("test_groups", form={"groupby": "celltype", "cells": ["selected"], "sample": "embryo"})
    page.click("test_receptors", form={"receptors": {"RA": "HOXA1"}, "cells": ["all"], "sample": ""})
    page.click("find_markers", form={"cells": ["kept", "some"], "other": ["group", "stage", "E8.5"], "sample": ""})
    page.click("propose", form=PROPOSAL)
    page.click("edit_step", step=1, pathway="Wnt", reagent="'); 1/0 #")
    page.click("edit_step", step=2, days="1,5")
    page.click("compare", form={"path": "published.csv", "align": "signals"})
    page.click("design_screen", form=DESIGN)
    assert [job["error"] for job in page["jobs"].values()] == [None] * 9

    with pytest.warns(iw.IrisWarning, match="No receptor"):
        exec(page.app.code, {"adata": fresh})
    assert fresh.obs["iris_cluster"].equals(embryo.obs["iris_cluster"])
    for key in (
        "history",
        "usage",
        "groups",
        "receptors",
        "markers",
        "protocol_heart",
        "comparison",
        "design",
        "plates",
    ):
        for name, table in embryo.uns["iris"][key]["tables"].items():
            pd.testing.assert_frame_equal(fresh.uns["iris"][key]["tables"][name], table)

    again = open_page(reloaded(embryo))
    sections = [
        ("history", "traced", name) for name in ("lineages", "usage", "groups", "receptors", "markers", "trends")
    ]
    sections += [("protocol", "protocol", "propose"), ("protocol", "protocol", "compare")]
    for step, part, section in [*sections, ("protocol", "next_screen", "design")]:
        for view in ("pathways", "combinations", "expected", "genes", "samples")[: 5 if section == "trends" else 1]:
            for own in (page, again):
                own.click("choose", **{f"{step}_section": section}, history_view=view)
                own.click("go", step=step)
                assert own.notice == ""
            assert "out of date" not in messages(page, part)
            assert again[part]["report"] == page[part]["report"]


def test_a_new_prediction_or_a_subset_marks_the_history_and_the_edited_protocol(open_page, traced, simulated_model):
    iw.history(traced)
    iw.propose_protocol(traced)
    subset = open_page(traced[:2000].copy())
    subset.click("go", step="history")
    assert "out of date: the cells changed" in messages(subset, "traced")
    page = open_page(traced)
    page.click("go", step="protocol")
    iw.predict(traced, simulated_model)
    page.click("edit_step", step=1, name="Start")
    assert "out of date" in messages(page, "protocol")


def test_edits_and_files_are_replaced_only_when_confirmed(open_page, traced, tmp_path):
    page = open_page(traced)
    page.click("go", step="protocol")
    page.click("propose", form=PROPOSAL)
    page.click("export_protocol", path="heart.csv")
    page.click("edit_step", step=1, name="Start")
    for action, arguments, changed in [
        ("export_protocol", {"path": "heart.csv"}, lambda: "Start" in (tmp_path / "heart.csv").read_text("utf-8")),
        ("propose", {"form": PROPOSAL}, lambda: page["protocol"]["rows"][0]["name"] == "Epiblast"),
    ]:
        page.click(action, **arguments)
        assert not changed()
        confirm = page["shell"]["notice"]["confirm"]
        page.click(confirm["action"], **confirm["args"])
        assert changed()


def test_an_exported_plate_map_is_read_back_and_opened_as_the_screens(open_page, embryo, tmp_path):
    page = open_page(embryo)
    page.click("go", step="protocol")
    page.click("design_screen", form=DESIGN | {"wells": 96})
    page.click("export_plates", path="map.csv")
    wells = pd.read_csv(tmp_path / "map.csv")["well"]
    embryo.write_h5ad(tmp_path / "run.h5ad")
    wells.sample(1500, replace=True, random_state=0).set_axis(embryo.obs_names).to_csv(tmp_path / "tags.csv")
    form = {"counts": "run.h5ad", "barcodes": "tags.csv", "conditions": "map.csv", "name": "", "target": "run.h5ad"}
    page.click("choose", protocol_section="readback")
    page.click("read_screen", form=form)
    assert "exists already" in page.notice
    page.click("read_screen", form=form | {"target": "screen.h5ad"})
    assert "1,500 cells are labelled" in messages(page, "next_screen")
    page.click("open_screens", path=page["next_screen"]["saved"])
    assert [row["name"] for row in page["screens"]["table"]["pathways"]] == ["Wnt", "RA", "Bmp"]
    assert "iw.read_screen(" in page.app.code
