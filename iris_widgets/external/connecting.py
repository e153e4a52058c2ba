"""Cut the ligand-target network down to external ligands and expressed genes, and measure what is left."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from iris_widgets.external import network
from iris_widgets.external.cutoffs import SENDER, Cuts
from iris_widgets.external.database import FACTOR, LIGAND, RECEPTOR, ROLES, TARGET
from iris_widgets.external.prior import Prior

_LEAST_WEIGHT = 0.75
"""What is left of a ligand's evidence if none of its receptors is detected. Their mRNA is often too scarce to see."""


def connect(prior: Prior, cuts: Cuts) -> tuple[dict[str, pd.DataFrame], str]:
    """Return the tables of `Signals`, and the reason if the network is empty."""
    levels = {role: prior.levels(role, cuts) for role in ROLES}
    ligands = _described(prior, cuts, levels)
    edges, reason = external_part(prior, cuts, ligands, levels)
    ligands["connected"] = ligands.index.isin(network.genes_in(edges, LIGAND))
    ranked, reached = "score" in ligands, ligands[ligands["connected"]]
    edges = network.through(edges, {LIGAND: reached.index[: cuts.n_ligands if ranked else None]})

    sent = ligands.get("sender_level", 1.0)
    levels[LIGAND] = pd.DataFrame({"level": sent, "group": ligands.get("sender", "")}, ligands.index)
    nodes = pd.concat([levels[role].loc[network.genes_in(edges, role)].assign(role=role) for role in ROLES])
    nodes = nodes.reset_index(names="gene")[["gene", "role", "level", "group"]]
    edges = network.with_strengths(edges, nodes, cuts.half_saturation)
    flows = network.max_flows(edges)
    totals = {role: flows.groupby(role)["flow"].sum() for role in (LIGAND, TARGET)}
    nodes["flow"] = [
        totals[role][gene] if role in totals else np.nan
        for gene, role in zip(nodes["gene"], nodes["role"], strict=True)
    ]
    nodes["exclusive"] = (nodes["role"] == RECEPTOR) & ~nodes["gene"].isin(_shared_receptors(prior, ligands))

    ligands["outflow"] = totals[LIGAND]
    if not ranked:
        ligands = ligands[ligands.pop("connected")].sort_values("outflow", ascending=False, kind="stable")
    ligands.insert(0, "rank", np.arange(1, len(ligands) + 1))
    merit = (-nodes["gene"].map(ligands["rank"])).where(nodes["role"] == LIGAND, nodes["level"]).to_numpy(float)
    nodes = nodes.iloc[np.lexsort([-merit, pd.factorize(nodes["role"])[0]])].reset_index(drop=True)
    layers = [LIGAND, RECEPTOR, FACTOR, *[SENDER] * ("sender" in ligands)]
    rows = [(own, np.nan if own in cuts.cutoffs else cuts.percentiles[own], prior.cutoff(own, cuts)) for own in layers]
    return {
        "ligands": ligands.reset_index(),
        "nodes": nodes,
        "edges": edges,
        "flows": flows,
        "pathways": _pathways(edges),
        "cutoffs": pd.DataFrame(rows, columns=["layer", "percentile", "cutoff"]),
    }, reason


def external_ligands(prior: Prior, cuts: Cuts) -> pd.DataFrame:
    """Return the candidates by gene, with their `level`, which is missing if unmeasured, and if they are `external`."""
    ligands = prior.candidates.set_index("gene")
    ligands["level"] = prior.levels(LIGAND, cuts)["level"]
    unmeasured = ligands["level"].isna() & cuts.keep_unmeasured
    return ligands.assign(external=(ligands["level"] < prior.cutoff(LIGAND, cuts)) | unmeasured)


def external_part(
    prior: Prior, cuts: Cuts, ligands: pd.DataFrame, levels: dict[str, pd.DataFrame]
) -> tuple[pd.DataFrame, str]:
    """Apply the cuts from the targets upwards, so that the first to empty the network can be named."""

    def expressed(role: str) -> tuple[str, Collection[str], str]:
        level, cutoff = levels[role]["level"], prior.cutoff(role, cuts)
        why = f"No {role} on a path to the targets is above the cut-off of {cutoff:.3g}. Lower the {role} cut-off."
        return role, level.index[level > cutoff], why

    internal = f"No ligand of the receptors that are left is below the cut-off of {prior.cutoff(LIGAND, cuts):.3g}."
    steps = [
        (
            TARGET,
            levels[TARGET].index,
            "No path of the database ends in a measured target. Give other targets, or more.",
        ),
        expressed(FACTOR),
        expressed(RECEPTOR),
        (LIGAND, ligands.index[ligands["external"]], f"{internal} Raise the ligand cut-off, or lower the others."),
    ]
    if "sender_level" in ligands:
        cutoff = prior.cutoff(SENDER, cuts)
        why = f"No external ligand is above the cut-off of {cutoff:.3g} in the senders. Lower the sender cut-off."
        steps.append((LIGAND, ligands.index[ligands["sender_level"] > cutoff], why))
    if cuts.exclusive:
        why = "Every receptor that is left has a ligand in these cells too. Allow those, or raise the ligand cut-off."
        steps.append((RECEPTOR, levels[RECEPTOR].index.difference(_shared_receptors(prior, ligands)), why))
    edges = prior.edges
    for role, genes, why in steps:
        if (edges := network.through(edges, {role: genes})).empty:
            return edges, why
    return edges, ""


def _described(prior: Prior, cuts: Cuts, levels: dict[str, pd.DataFrame]) -> pd.DataFrame:
    ligands = external_ligands(prior, cuts)
    binds = prior.binds.assign(level=prior.binds["to"].map(levels[RECEPTOR]["level"]).fillna(0))
    best = binds.sort_values("level", ascending=False, kind="stable").drop_duplicates("from").set_index("from")
    ligands["receptor"], ligands["receptor_level"] = best["to"], best["level"]
    if prior.senders.shape[1]:
        sent = prior.levels(SENDER, cuts)
        ligands["sender"], ligands["sender_level"] = sent["group"].where(sent["level"] > 0), sent["level"]
        ligands["sender"] = ligands["sender"].fillna("")
    if "evidence" not in ligands:
        return ligands
    seen = ligands["receptor_level"] / (ligands["receptor_level"] + prior.percentiles["highest"][50])
    weight = (_LEAST_WEIGHT + (1 - _LEAST_WEIGHT) * seen).where(ligands["evidence"] > 0, 1)
    ligands.insert(0, "score", ligands.pop("evidence") * weight)
    return ligands.sort_values("score", ascending=False, kind="stable")


def _shared_receptors(prior: Prior, ligands: pd.DataFrame) -> list[str]:
    """List the receptors of the ligands that these cells make themselves."""
    own = ligands.index[ligands["level"].notna() & ~ligands["external"]]
    return list(prior.binds.loc[prior.binds["from"].isin(own), "to"].unique())


def _pathways(edges: pd.DataFrame) -> pd.DataFrame:
    """Give each named pathway the activation index of its pairs and of all that is downstream."""
    names, rows = [set(filter(None, text.split(";"))) for text in edges["pathway"]], []
    later = (edges["layer"] != LIGAND).to_numpy()
    for name in sorted(set().union(*names)):
        own = network.through(edges[later | [name in named for named in names]], {})
        rows.append((name, network.activation_index(own), " ".join(network.genes_in(own, LIGAND))))
    table = pd.DataFrame(rows, columns=["pathway", "activation_index", "ligands"])
    return table.sort_values("activation_index", ascending=False, kind="stable", ignore_index=True)
