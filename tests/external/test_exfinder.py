"""Agreement with the R package exFINDER 1.0.0."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, csr_matrix

import iris_widgets as iw
from iris_widgets.external import network

TARGETS = ["ISG15", "ISG20", "IFI6", "IFIT3", "IFIT1", "LY6E", "MX1", "IFIT2", "TNFSF10", "RSAD2"]
ROLES = {"Ligand": "ligand", "Receptor": "receptor", "TF": "factor", "Target": "target"}


@pytest.fixture(scope="module")
def reference(shared_data):
    return shared_data.parent / "exfinder"


@pytest.fixture(scope="module")
def files(reference):
    return [reference / "database" / f"{name}.csv.gz" for name in ("ligand_receptor", "receptor_tf", "tf_target")]


@pytest.fixture(scope="module")
def kang(read_shared):
    return read_shared("kang2018_ifnb")


def test_the_r_packages_network_is_reproduced_from_sparse_counts(kang, reference, files, monkeypatch):
    for kind in (csr_array, csr_matrix):
        dense = kind.toarray
        monkeypatch.setattr(
            kind, "toarray", lambda m, *a, dense=dense, **o: dense(m, *a, **o) if m.shape[0] < 100 else 1 / 0
        )
    found = iw.external_signals(kang, "cell_type", TARGETS, method="exfinder", database=files)
    nodes, edges, flows, scalars = (
        pd.read_csv(reference / "expected_ifn" / f"{name}.csv").replace(ROLES)
        for name in ("nodes", "edges", "max_flow", "scalars")
    )
    assert_allclose([*found.cutoffs["cutoff"][:2], found.activation_index], scalars.iloc[0], atol=1e-5)
    for ours, theirs, keys in [
        (found.nodes.set_index(["gene", "role"])["level"], nodes["Size"], nodes[["Gene", "Role"]]),
        (found.edges.set_index(["from", "to", "layer"])["strength"], edges["Weight"], edges.iloc[:, :3]),
        (found.flows.set_index(["ligand", "target"])["flow"], flows["MaxFlow"], flows.iloc[:, :2]),
    ]:
        assert len(ours) == len(theirs)
        assert_allclose(ours[pd.MultiIndex.from_frame(keys)], theirs, atol=1e-5)
    assert found.ligands.index[:2].tolist() == ["IL7", "CXCL12"]
    assert (len(found.ligands), found.critical_ligand) == (17, "IL7")
    assert found.critical_target == flows.groupby("Sink")["MaxFlow"].sum().idxmax()
    assert iw.adjust_signals(kang, keep_unmeasured=True).ligands["level"].isna().any()


def test_the_vignettes_strengths_activation_and_flows_are_reproduced(reference):
    nodes, edges, totals = (
        pd.read_csv(reference / "vignettes" / f"vignette_{name}.tsv.gz", sep="\t").replace(ROLES)
        for name in ("nodes", "edges", "total_flow")
    )
    nodes, edges, found = nodes.rename(columns={"size": "level"}), edges.rename(columns={"from_role": "layer"}), {}
    for chunk in ("v2_c28", "v3_c29", "v3_c36"):
        found[chunk] = network.with_strengths(edges[edges["chunk"] == chunk], nodes[nodes["chunk"] == chunk])
        assert_allclose(found[chunk]["strength"], found[chunk]["weight"], atol=1e-5)
    assert network.activation_index(found["v2_c28"]) == pytest.approx(0.02236483, abs=1e-7)
    flows, totals = network.max_flows(found["v3_c36"]), totals[totals["chunk"] == "v3_c37"]
    ours = [flows.loc[flows[row.role] == row.gene, "flow"].sum() for row in totals.itertuples()]
    assert_allclose(ours, totals["total_flow"], atol=1e-5)


def test_an_rda_table_is_read_as_the_same_edges(kang, reference, files):
    import rdata

    table = rdata.read_rda(reference / "LR_layer1_human.rda")["LR_layer1_human"].rename(columns=str)
    found = [
        iw.external_signals(kang, "cell_type", TARGETS, method="exfinder", database=[first, *files[1:]]).edges
        for first in (reference / "LR_layer1_human.rda", table)
    ]
    assert len(found[0]) > 100
    pd.testing.assert_frame_equal(*found)


@pytest.mark.parametrize("own_tables", [False, True])
def test_by_default_a_type_one_interferon_is_in_the_top_five(kang, files, own_tables):
    ligands = iw.external_signals(kang, "cell_type", TARGETS, database=files if own_tables else None).ligands
    assert len(ligands) > 800
    assert ligands["score"].is_monotonic_decreasing
    best = ligands.loc["IFNB1"]
    assert (best["rank"] <= 5, best["external"], best["p_corrected"] < 0.01) == (True, True, True)
    assert "ISG15" in best["process_targets"].split()
    assert ligands.loc[["IL7", "CXCL12", "TNFSF10"], "rank"].min() > 30


def test_mouse_cells_treated_with_lps_point_to_interferon_under_mouse_names(read_shared):
    found = iw.external_signals(read_shared("jaitin2014_spleen_lps"), "treatment", "LPS")
    assert "Ifnb1" in found.ligands.index[:5]
    assert {"Ifnar1", "Stat1"} <= set(found.nodes["gene"])


def test_random_targets_rarely_give_a_significant_ligand(kang_example):
    rng, adata = np.random.default_rng(0), kang_example[::10].copy()
    best = [
        iw.external_signals(adata, None, rng.choice(adata.var_names, 20, replace=False), seed=seed).ligands
        for seed in range(10)
    ]
    assert sum(ligands["p_corrected"].min() < 0.05 for ligands in best) <= 2
    assert 0.01 < np.mean([(ligands["p_value"] < 0.05).mean() for ligands in best]) < 0.1
