import networkx as nx
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from numpy.testing import assert_allclose
from scipy.stats import hypergeom

import iris_widgets as iw
from iris_widgets.external.criticality import index_of
from iris_widgets.signatures.gene_sets import go_processes

TARGETS = ["ISG15", "IFIT3", "MX1", "IFIT1", "IRF7", "CXCL10"]
CUTS = {"cutoffs": {"ligand": 1, "receptor": 1, "factor": 1}, "method": "exfinder", "keep_unmeasured": True}


def edges(text, **columns):
    return pd.DataFrame([pair.split(">") for pair in text.split()], columns=["from", "to"]).assign(**columns)


@pytest.fixture
def toy():
    """Two groups. WNT3A is not measured, BMP4 is silent, FGF2 is made by group a, and MYC has two roles."""
    counts = {
        "BMP4": [0, 0],
        "FGF2": [9, 0],
        "FZD7": [9, 9],
        "BMPR2": [0, 9],
        "MYC": [9, 9],
        "ID1": [9, 3],
        "ACTB": [70, 99],
    }
    obs = pd.DataFrame({"celltype": ["a/1", "b"] * 20}, index=map(str, range(40)))
    adata = AnnData(np.tile(pd.DataFrame(counts).to_numpy("f4"), (20, 1)), obs, pd.DataFrame(index=list(counts)))
    database = (
        edges("WNT3A>FZD7 BMP4>BMPR2 FGF2>BMPR2", pathway=["WNT", "BMP", ""]),
        edges("FZD7>MYC BMPR2>MYC"),
        edges("MYC>MYC MYC>ID1"),
    )
    return adata, lambda **options: iw.external_signals(
        adata, targets=["MYC", "id1"], database=database, **CUTS | options
    )


@pytest.fixture
def found(cells):
    return iw.external_signals(cells, targets=TARGETS, n_ligands=40)


def test_a_gene_keeps_both_of_its_roles_and_pathways_get_their_own_index(toy):
    signals = toy[1]()
    assert signals.nodes.groupby("role")["gene"].agg(set).to_dict() == {
        "ligand": {"WNT3A", "BMP4"},
        "receptor": {"FZD7", "BMPR2"},
        "factor": {"MYC"},
        "target": {"MYC", "ID1"},
    }
    assert signals.nodes.loc[signals.nodes["exclusive"], "gene"].tolist() == ["FZD7"]
    assert len(signals.prior) == 7
    wnt = signals.pathways.set_index("pathway").loc["WNT", "activation_index"]
    assert wnt == pytest.approx(toy[1](exclusive=True).activation_index)
    assert wnt < signals.activation_index


def test_layers_can_be_restricted_to_groups(toy):
    assert toy[1](groups={"receptor": "a/1"}).ligands.index.tolist() == ["WNT3A"]
    assert "FGF2" in toy[1](groups={"ligand": ["b"]}).ligands.index
    level = toy[1](groups={"target": ["b"]}).nodes.set_index("gene").loc["ID1", "level"]
    assert level == pytest.approx(np.log1p(3e4 / 129))


def test_ligands_are_traced_to_senders_of_another_species(toy):
    obs = pd.DataFrame({"celltype": ["skin", "gut"] * 10}, index=map(str, range(20)))
    counts = np.tile(np.array([[0, 0, 90, 9], [8, 0, 90, 2]], "f4"), (10, 1))
    senders = AnnData(counts, obs, pd.DataFrame(index=["Wnt3a", "Bmp4", "Actb", "Gapdh"]))
    signals = toy[1](senders=senders, percentiles={"sender": 0})
    assert signals.ligands["sender"].to_dict() == {"WNT3A": "gut"}
    assert signals.nodes["level"][0] == pytest.approx(np.log1p(800))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cutoffs": {"factor": 20}}, "No factor .* Lower the factor cut-off"),
        ({"cutoffs": {"receptor": 20}}, "No receptor .* Lower the receptor cut-off"),
        ({"cutoffs": {"ligand": 0}, "keep_unmeasured": False}, "Raise the ligand cut-off"),
        ({"exclusive": True, "keep_unmeasured": False}, "has a ligand in these cells too"),
    ],
)
def test_an_empty_network_names_its_layer_and_can_be_saved_and_refilled(toy, reloaded, options, cause):
    adata, find = toy
    whole = find()
    with pytest.warns(iw.IrisWarning, match=cause):
        empty = iw.adjust_signals(adata, **options)
    assert (len(empty.ligands), empty.activation_index, empty.critical_ligand) == (0, 0, None)
    with pytest.raises(iw.InputError, match=cause):
        iw.signal_pairs(adata)
    again = iw.adjust_signals(reloaded(adata), cutoffs=CUTS["cutoffs"], keep_unmeasured=True, exclusive=False)
    pd.testing.assert_frame_equal(again.flows, whole.flows)


def test_moving_a_cut_off_gives_what_a_new_run_does(cells, found):
    iw.adjust_signals(cells, cutoffs={"factor": 0.5}, percentiles={"receptor": 60})
    moved = iw.adjust_signals(cells, percentiles={"factor": 20})
    new = iw.external_signals(cells.copy(), targets=TARGETS, n_ligands=40, percentiles={"receptor": 60, "factor": 20})
    for table in ("ligands", "edges", "flows", "cutoffs"):
        pd.testing.assert_frame_equal(getattr(moved, table), getattr(new, table))
    assert len(moved.edges) != len(found.edges)


def test_flows_are_those_of_networkx(found):
    graph, following = nx.DiGraph(), {"ligand": "receptor", "receptor": "factor", "factor": "target"}
    for start, end, role, strength in found.edges[["from", "to", "layer", "strength"]].to_numpy():
        graph.add_edge((role, start), (following[role], end), capacity=strength)
    some = found.flows[::3]
    expected = [
        nx.maximum_flow_value(graph, ("ligand", a), ("target", b))
        for a, b in zip(some["ligand"], some["target"], strict=True)
    ]
    assert_allclose(some["flow"], expected, atol=1e-6)


def test_a_ligand_gets_no_evidence_from_being_a_target_itself(cells):
    without, among = (
        iw.external_signals(cells, targets=genes).ligands.loc["CXCL10"] for genes in (TARGETS[:-1], TARGETS)
    )
    assert among["score"] < without["score"] + 0.3


def test_pairs_with_the_same_paths_share_a_cluster(toy):
    toy[1]()
    pairs = iw.signal_pairs(toy[0], k=2)
    assert pairs.groupby("ligand")["cluster"].agg(set).map(len).tolist() == [1, 1]
    assert pairs["cluster"].nunique() == 2


def test_processes_have_the_hypergeometric_p_and_the_papers_two_shares(cells, found):
    top, sets = iw.signal_processes(cells).iloc[0], go_processes()
    annotated, members = set().union(*sets.values()), set(sets[top["term"]])
    inside, genes = found.nodes["gene"].isin(top["genes"].split()), set(found.nodes["gene"])
    assert set(top["genes"].split()) >= genes & members
    assert top["gene_share"] == inside.mean()
    assert top["expression_share"] == pytest.approx(found.nodes["level"][inside].sum() / found.nodes["level"].sum())
    p = hypergeom.sf(len(top["genes"].split()) - 1, len(annotated), len(members), len(genes))
    assert np.log(top["p_value"]) == pytest.approx(np.log(p), rel=0.03)
    iw.adjust_signals(cells, n_ligands=3)
    assert cells.uns["iris"]["processes"]["stale"]


def test_targets_come_from_markers_a_selection_or_a_pathway(cells, model):
    markers = iw.signal_targets(cells, "B", groupby="cell_type", n=10)
    assert "CD79A" in markers
    assert iw.signal_targets(cells, cells.obs["cell_type"] == "B", n=10) == markers
    assert "iris" not in cells.uns
    with pytest.raises(iw.InputError, match="Give model="):
        iw.signal_targets(cells, pathway="IFN")
    ligands = iw.external_signals(cells, targets=iw.signal_targets(cells, pathway="ifn", model=model)).ligands
    assert "IFNB1" in ligands.index[:5]


def test_the_group_with_a_fluctuating_module_is_the_most_critical_and_leads_to_its_paths(cells):
    rng, genes = np.random.default_rng(0), ["STAT1", *cells.var_names[:299]]
    rate = np.tile(rng.lognormal(1.5, 0.5, 300), (600, 1))
    rate[200:400, :20] *= np.exp(rng.normal(size=(200, 1)) * rng.choice([-1, 1], 20))
    obs = pd.DataFrame({"celltype": np.repeat(["early", "tipping", "late"], 200)}, index=map(str, range(600)))
    table = iw.criticality(AnnData(rng.poisson(rate).astype("f4"), obs, pd.DataFrame(index=genes))).set_index("group")
    assert table["index"].idxmax() == "tipping"
    assert table.loc["tipping", "index"] > 5 * max(table["random"].max(), table["index"].drop("tipping").max())
    assert set(table.loc["tipping", "genes"].split()) <= set(genes[:20])

    edges = iw.external_signals(cells, targets=TARGETS).edges
    iw.criticality(cells, genes=["stat1", "ISG15", "MX1"])
    paths = iw.transition_network(cells)
    assert set(paths.loc[paths["layer"] == "factor", "from"]) == {"STAT1"}
    assert len(paths.query("layer == 'receptor'")) == len(edges.query("layer == 'receptor' and to == 'STAT1'"))


def test_with_much_data_the_index_is_mojtahedis_ratio():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(800, 1)) * rng.normal(size=400) + rng.normal(0, 2, 400) + rng.normal(size=(800, 400))
    genes, cells = (np.corrcoef(own)[np.triu_indices(len(own), 1)] for own in (values.T, values))
    assert index_of(values)[0] == pytest.approx(np.abs(genes).mean() / cells.mean(), rel=0.03)


def test_a_removed_groups_ligands_are_recovered_as_they_are_from_the_remaining_cells(read_shared):
    adata = read_shared("bastidasponce2019_pancreas")
    table = iw.sender_recovery(adata, "CellType")
    assert table["recovered"].mean() > 0.4
    sender, receiver, ligand = table[table["recovered"]].iloc[0][:3]
    rest = adata[adata.obs["CellType"] != sender].copy()
    external = [iw.external_signals(own, "CellType", receiver).ligands.loc[ligand, "external"] for own in (adata, rest)]
    assert external == [False, True]


@pytest.mark.parametrize(
    ("species", "pair"), [("human", "SHH PTCH1"), ("mouse", "Shh Ptch1"), ("zebrafish", "shhb ptch1")]
)
def test_the_database_comes_in_three_species_with_its_sources(species, pair):
    tables = iw.signal_database(species)
    assert pair in set(tables[0]["from"] + " " + tables[0]["to"])
    assert all(len(table) > 1500 and table["source"].str.len().min() > 0 for table in tables)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"targets": []}, "Give 1 to 200 targets"),
        ({"targets": ["ISG15"]}, "No ligand has any evidence for 'ISG15'"),
        ({"targets": ["XQZ9"]}, "Nothing is known of the targets 'XQZ9'"),
        ({"method": "best"}, "no method 'best'"),
        ({"percentiles": 90}, "must be given by layer"),
        ({"percentiles": {"tf": 90}}, "no layer for percentiles called 'tf'"),
        ({"groups": {"receptor": ["Liver"]}}, "no receptor group 'Liver'"),
        ({"database": [edges("A>B")]}, "three tables"),
        ({"database": [edges(">B")] * 3}, "No row of the ligand"),
        (
            {"database": [pd.DataFrame({"ligand": ["A"]})] * 3},
            "ligand-receptor edges, a table with the columns 'from', 'to'",
        ),
    ],
)
def test_what_cannot_be_sought_is_refused_and_nothing_is_written(cells, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.external_signals(cells, **{"targets": TARGETS} | options)
    assert "iris" not in cells.uns


def test_a_misspelt_group_is_answered_with_the_groups(cells):
    with pytest.raises(iw.InputError, match=r"No cell has 'BB' in 'cell_type'.*'B'"):
        iw.external_signals(cells, "cell_type", "BB")
