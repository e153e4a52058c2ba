import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

import iris_widgets as iw

PUBLISHED = """Respiratory mesenchyme,

Days,Medium
0-1,"6 µM CHIR99021, 40 ng/ml BMP4, 30 ng/ml Activin A, 20 ng/ml FGF2"
1-2,"BMP4 (30 ng/ml) + A83-01 + Wnt-C59 + 2 uM RA + PMA"
2-4,"BMP4; A83-01; C59; FGF2; retinoic acid; purmorphamine"
4-6,"BMP4, RA, PMA"
6-7,"BMP4, RA, PMA, CHIR 2 µM"
"""
"""The protocol that the IRIS paper improves, from its Methods."""


def lineage_of(*steps, cells=200):
    pathways = ["Wnt", "Bmp", "TgfB", "Fgf", "RA", "Shh"]
    obs = pd.DataFrame([[float(name in step.split()) for name in pathways] for step in steps for _ in range(cells)])
    obs = obs.set_axis([f"iris_{name}" for name in pathways], axis=1).assign(iris_pseudotime=range(len(obs)))
    return anndata.AnnData(obs=obs.rename(index=str))


def actions(table):
    return table.groupby("pathway")["action"].agg(" ".join).to_dict()


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        (tmp_path / "published.csv").write_text(text, encoding="utf-8")
        return tmp_path / "published.csv"

    return write


def test_steps_are_named_staged_dosed_and_supported(traced, cardiac_lineage):
    table = iw.propose_protocol(traced)
    steps = table.drop_duplicates("step")
    assert steps["name"].tolist() == cardiac_lineage
    assert steps["stage"].iloc[[0, -1]].tolist() == ["E6.5 to E7.0", "E8.0 to E8.5"]
    assert steps["day"].tolist() == [0, 1, 2, 4, 7]
    assert actions(table)["Wnt"] == "withhold add add inhibit inhibit"
    assert actions(table)["Fgf"] == "add add add add withhold"
    assert table.query("pathway == 'Wnt'")["reagent"].tolist() == ["", "CHIR99021", "CHIR99021", "Wnt-C59", "Wnt-C59"]
    row = table.iloc[7]
    interval = binomtest(round(row["share"] * row["cells"]), row["cells"]).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(interval, abs=1e-4)


def test_steps_can_be_the_stages(traced):
    table = iw.propose_protocol(traced, by="stage").query("pathway == 'Wnt'")
    obs = traced.obs.dropna(subset="iris_pseudotime")
    shares = (obs["iris_Wnt"] > 0.5).groupby(obs["stage"], observed=True).mean()
    assert dict(zip(table["stage"], table["share"], strict=True)) == pytest.approx(shares.to_dict())


def test_noise_makes_no_steps_and_a_split_vote_or_disagreeing_samples_decide_nothing():
    adata, rng = lineage_of("Wnt", cells=3000), np.random.default_rng(0)
    adata.obs["iris_Bmp"] = rng.random(3000)
    adata.obs["sample"] = np.where(np.arange(3000) % 5, "large", "small")
    adata.obs["iris_RA"] = (adata.obs["sample"] == "large") * 1.0
    table = iw.propose_protocol(adata).set_index("pathway")
    assert table["state"].tolist() == ["on", "undecided", "off", "off", "undecided", "off"]
    assert table.loc["RA", ["action", "note"]].tolist() == ["test both", "The samples disagree."]


def test_edits_are_kept_beside_the_evidence_and_not_lost_to_a_new_proposal(traced, reloaded):
    iw.propose_protocol(traced, "gut")
    iw.propose_protocol(traced)
    iw.edit_protocol(traced, 1, "WNT", action="add", dose="6 µM")
    iw.edit_protocol(traced, 3, days=3, name="Mesoderm")
    iw.edit_protocol(traced, 3, split=True)
    iw.edit_protocol(traced, 2, remove=True)
    adata = reloaded(traced)
    wnt = iw.stored_protocol(adata).query("pathway == 'Wnt'")
    assert wnt.iloc[0][["action", "reagent", "dose", "state", "edited"]].tolist() == [
        "add",
        "CHIR99021",
        "6 µM",
        "off",
        True,
    ]
    assert wnt[["step", "day", "end_day"]].to_numpy().tolist()[:3] == [[1, 0, 1], [2, 1, 2.5], [3, 2.5, 4]]
    assert not iw.stored_protocol(adata, "gut")["edited"].any()
    with pytest.raises(iw.InputError, match="'heart' has been edited"):
        iw.propose_protocol(adata)
    assert not iw.propose_protocol(adata, replace=True)["edited"].any()


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"step": 9, "days": 1}, "between 1 and 2"),
        ({"step": 1, "days": 0}, "more than 0"),
        ({"step": 1, "action": "add"}, "Give a pathway"),
        ({"step": 1, "pathway": "Wnt", "action": "boil"}, "no action 'boil'"),
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(edit, cause):
    table = iw.propose_protocol(adata := lineage_of("Wnt", "RA"))
    with pytest.raises(iw.InputError, match=cause):
        iw.edit_protocol(adata, **edit)
    pd.testing.assert_frame_equal(iw.stored_protocol(adata), table, check_dtype=False)


@pytest.mark.parametrize("align", ["signals", "days"])
def test_the_papers_finding_that_wnt_should_start_earlier_is_said(sheet, align):
    adata = lineage_of("Wnt Bmp TgfB Fgf", "Bmp RA Shh", "Bmp Fgf RA Shh", "Wnt Bmp RA Shh")
    iw.propose_protocol(adata)
    assert iw.compare_protocols(adata, sheet(PUBLISHED), align=align).findings == [
        "Wnt should start earlier: at day 4, not day 6.",
        "TgfB may need an inhibitor from day 4 to day 7.",
    ]


def test_a_lineage_that_covers_part_of_a_protocol_is_compared_with_that_part(sheet):
    iw.propose_protocol(adata := lineage_of("Bmp Fgf RA Shh", "Wnt Bmp RA Shh"))
    findings = iw.compare_protocols(adata, sheet(PUBLISHED)).findings
    assert "Wnt should start earlier: at day 4, not day 6." in findings
    assert findings[-1].startswith("Nothing matches the published step")


@pytest.mark.parametrize(
    "text",
    [
        "day,WNT,BMP\n0,on,\n1,inhibit,+\n3,off,30 ng/ml\n",
        "Day;CHIR (µM);IWP2 (µM);BMP4 (ng/ml);comment\nD0;2,5;0;0;plate\nD1-2;0;5;30;\nD3;0;0;30;\n",
        "step,duration,pathway,action\n1,24 h,Wnt,add\n2,2 days,Wnt,inhibit\n,,Bmp,add\n3,1,Bmp,add\n",
        "from,to,reagent,dose\n0,1,CHIR99021,3 µM\n1,3,XAV939,\n1,4,rhBMP4,10 ng/ml\n",
        "day,end day,pathway,state,reagent\n0,1,Wnt,on,\n1,3,Wnt,off,C59\n1,4,BMP,on,\n",
        'days,medium\n0 to 1,"3 µM CHIR, no BMP4"\n1 to 3,WNT inhibitor and BMP\n3 to 4,"BMP4, 0 µM CHIR"\n',
        "day,medium\n0,RPMI/CHIR w/o insulin\n1,IWP2/BMP4\n3,BMP4; CHIR withdrawal\n",
        'Day,Basal medium,Growth factors,Small molecules\n0,RPMI,,CHIR\n1,RPMI,"BMP4\nVEGF",C59\n3,minus CHIR,BMP4,\n',
        "day,reagent,action,dose\n0,CHIR,add,3\n1,IWP2,add,5\n1,BMP4,add,3\n3,CHIR,withhold,\n3,C59,,none\n3,BMP4,,\n",
        "day,pathway,action,reagent\n0,Wnt,add,CHIR\n1,Wnt,add,IWP2\n1,BMP,add,\n3,BMP,add,\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*not read as any signal")
def test_a_published_protocol_is_read_however_it_is_laid_out(sheet, text):
    table = iw.read_protocol(sheet(text))
    assert actions(table) == {"Wnt": "add inhibit withhold", "Bmp": "withhold add add"}
    assert table[["day", "end_day"]].drop_duplicates().to_numpy().tolist() == [[0, 1], [1, 3], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("when,Wnt\n1,on\n", "headed day, duration or step"),
        ("day,Wnt\n1,perhaps\n", "what 'perhaps' in row 2 of published.csv does to Wnt"),
        ("day,Wnt\n2026-01-02,on\n", "turns 4-7 into a date"),
        ("day,medium\n1,CHIR + C59\n", "both added and inhibited"),
        ("day,medium\n1,B27\n", "names no pathway"),
        ("time (h),Wnt\n24,on\n", "in hours"),
        ("step,days,medium\n1,1,CHIR\n2,3,BMP4\n", "or how long it lasts"),
        ("day,medium\n0,Wnt and BMP inhibitors\n", "two ways"),
        ("day,medium\n0,without CHIR and BMP4\n", "two ways"),
        ("day,signals\n0,Wnt+ Bmp+\n", "not one pathway"),
    ],
)
def test_a_protocol_that_could_be_misread_is_refused(sheet, text, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.read_protocol(sheet(text))


def test_a_unit_in_full_width_brackets_is_read_like_any_other(tmp_path):
    (file := tmp_path / "published.csv").write_text("day,BMP4\uff08ng/ml\uff09\n0,30\n1,40\n", encoding="utf-8")
    assert iw.read_protocol(file)[["pathway", "action"]].to_numpy().tolist() == [["Bmp", "add"]] * 2


def test_every_reagent_of_a_list_is_read_and_no_other(sheet):
    with pytest.warns(iw.IrisWarning, match="'the column Notes', 'SB'"):
        table = iw.read_protocol(sheet("day,medium,Notes\n-1,SB431542/LDN193189 FGF 2; SB 202190,add RA later\n"))
    assert actions(table) == {"TgfB": "inhibit", "Bmp": "inhibit", "Fgf": "add"}
    assert set(table["dose"]) == {""}


def test_edits_go_to_the_current_lineage_and_an_outdated_protocol_is_said(traced, sheet):
    iw.pseudotime(traced, "celltype", ["Epiblast", "Neuroectoderm"])
    iw.propose_protocol(traced)
    iw.pseudotime(traced, column="iris_pseudotime_gut")
    iw.propose_protocol(traced)
    iw.edit_protocol(traced, 1, "Wnt", dose="1 µM")
    assert iw.stored_protocol(traced, "gut")["edited"].sum() == 1
    with pytest.warns(iw.IrisWarning, match="out of date"):
        assert not iw.stored_protocol(traced, "unnamed lineage")["edited"].any()
    with pytest.warns(iw.IrisWarning, match="proposed protocol is out of date"):
        iw.compare_protocols(traced, sheet(PUBLISHED), "unnamed lineage")


def test_steps_without_days_are_compared_by_step_and_unknown_reagents_are_named(sheet):
    iw.propose_protocol(adata := lineage_of("Wnt", "Wnt RA"))
    with pytest.warns(iw.IrisWarning, match="'PIK90'"):
        found = iw.compare_protocols(adata, sheet("step,reagents\n1,CHIR + RA + PIK90\n2,CHIR + RA\n"))
    assert found.findings == ["RA should start later: at the end of step 1, not the start of step 1."]


@pytest.mark.parametrize("name", ["protocol.csv", "protocol.xlsx"])
def test_an_export_is_a_hypothesis_keeps_text_as_text_and_reads_back(tmp_path, name):
    iw.propose_protocol(adata := lineage_of("Wnt", "RA"))
    table = iw.edit_protocol(adata, 1, "Wnt", reagent='=HYPERLINK("x")', note="{=1+1}")
    path = iw.export_protocol(table, tmp_path / name)
    if name.endswith("csv"):
        assert pd.read_csv(path)["reagent"][0] == '\'=HYPERLINK("x")'
        assert pd.read_csv(path)["status"].str.contains("hypothesis").all()
    else:
        cells = [cell for page in openpyxl.load_workbook(path) for row in page for cell in row]
        assert {cell.data_type for cell in cells} == {"s", "n"}
        assert "inhibit: Wnt-C59 1 µM" in {cell.value for cell in cells}
    read = iw.read_protocol(path)
    pd.testing.assert_frame_equal(read, table[read.columns], check_dtype=False)

    assert iw.export_protocol(table, path) == path
    with pytest.raises(iw.InputError, match="exists, with other content"):
        iw.export_protocol(table[:6], path)
    assert len(iw.read_protocol(iw.export_protocol(table[:6], path, overwrite=True))) == 6
