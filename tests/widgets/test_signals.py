import altair as alt
import pandas as pd

import iris_widgets as iw

FORM = {
    "source": ["typed"],
    "genes": "ISG15, mx1 IFIT3; IRF7",
    "n": 20,
    "groupby": "cell_type",
    "method": "ranked",
    "database": ["", "", ""],
    "senders": "",
    "senderColumn": "",
}


def test_every_view_is_shown_again_from_a_file_and_its_code_gives_the_same_results(
    open_page, screen, reloaded, tmp_path
):
    screen.write_h5ad(tmp_path / "senders.h5ad")
    for number, table in enumerate(iw.signal_database()):
        table.to_csv(tmp_path / f"{number}.csv", sep=";")
    fresh, page = screen.copy(), open_page(screen)
    page.click("go", step="signals")
    own = {"database": ["0.csv", "1.csv", "2.csv"], "senders": "senders.h5ad", "source": ["group", "IFN_class", "Stim"]}
    page.click("find_ligands", form=FORM | own)
    page.click("adjust_ligands", percentiles={"sender": 0, "ligand": 80}, groups={"receptor": ["B", "DC"]})
    for view in ("pairs", "processes"):
        page.click("summarise_ligands", view=view)
    page.click("find_critical", form={"groupby": "cell_type", "genes": ""})
    page.click("trace_transition", factors="STAT1")
    page.click("test_recovery", form={"groupby": "cell_type", "method": "ranked"})
    assert (page.notice, [job["error"] for job in page["jobs"].values()]) == ("", [None] * 4)

    exec(page.app.code, {"adata": fresh})
    for key in ("signals", "pairs", "processes", "criticality", "transition", "recovery"):
        for name, table in screen.uns["iris"][key]["tables"].items():
            pd.testing.assert_frame_equal(fresh.uns["iris"][key]["tables"][name], table)
    again = open_page(reloaded(screen))
    for section, view in [*(("ligands", view) for view in page["sought"]["views"]), ("critical", ""), ("recovery", "")]:
        for shown in (page, again):
            shown.click("choose", signals_section=section, signals_view=view)
        assert again["sought"] == page["sought"]
        alt.VConcatChart.validate(page["sought"]["report"]["blocks"][0]["spec"])


def test_an_empty_network_says_which_cut_off_to_relax_and_keeps_the_ranking(open_page, cells):
    page = open_page(cells)
    page.click("go", step="signals")
    page.click("find_ligands", form=FORM)
    page.click("adjust_ligands", percentiles={"receptor": 100})
    assert "Lower the receptor cut-off" in page["sought"]["report"]["messages"][0][1]
    page.click("choose", signals_view="ranking")
    assert page["sought"]["report"]["blocks"][1]["total"] > 800
