"""All that does not depend on the cut-offs. It is stored with the result, so that they can be moved at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from iris_widgets.data.store import Record
from iris_widgets.errors import check_choice
from iris_widgets.external.cutoffs import SENDER, Cuts
from iris_widgets.external.database import LIGAND, TARGET, Database
from iris_widgets.external.levels import Levels, percentiles_of
from iris_widgets.external.network import NEXT_ROLE, through


@dataclass(frozen=True, eq=False)
class Prior:
    """The ligand-target network by prior knowledge alone, and what the cells say of its genes.

    Attributes
    ----------
    candidates
        Each ligand `gene`, with any evidence for it.
    binds
        All ligand-receptor pairs of the candidates, whether or not they lead to a target.
    means, senders
        The measured genes by the groups of the cells, and by those of the senders, if there are any.
    percentiles
        For 0 to 100, the `highest` and `lowest` of the groups' percentiles, and the lowest of the `sender` groups'.
    """

    edges: pd.DataFrame
    candidates: pd.DataFrame
    binds: pd.DataFrame
    means: pd.DataFrame
    senders: pd.DataFrame
    percentiles: pd.DataFrame

    def cutoff(self, layer: str, cuts: Cuts) -> float:
        """Return the level that ligands must stay below, or that the genes of another layer must exceed."""
        column = {LIGAND: "highest", SENDER: SENDER}.get(layer, "lowest")
        return cuts.cutoffs.get(layer, float(self.percentiles[column][cuts.percentiles[layer]]))

    def levels(self, layer: str, cuts: Cuts) -> pd.DataFrame:
        """Return each measured gene's highest mean `level` in the groups that count for a layer, and that `group`."""
        means = self.senders if layer == SENDER else self.means
        for name in (groups := cuts.groups.get(layer) or list(means.columns)):
            check_choice(name, means.columns, f"{layer} group")
        values = means[groups].to_numpy()
        return pd.DataFrame({"level": values.max(1), "group": np.array(groups, object)[values.argmax(1)]}, means.index)

    def stored(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """Return the parameters and tables that `restored` reads. Groups' names cannot be those of columns."""
        tables = {
            "prior": self.edges,
            "candidates": self.candidates,
            "binds": self.binds,
            "percentiles": self.percentiles,
        }
        for name, means in {"means": self.means, "senders": self.senders}.items():
            tables[name] = means.set_axis([f"group_{at}" for at in range(means.shape[1])], axis=1).reset_index(
                names="gene"
            )
        return {"means": list(self.means.columns), "senders": list(self.senders.columns)}, tables

    @staticmethod
    def restored(record: Record) -> "Prior":
        """Read the record of some external signals."""
        tables = record.tables
        means = (tables[name].set_index("gene").set_axis(record.params[name], axis=1) for name in ("means", "senders"))
        return Prior(
            tables["prior"], tables["candidates"], tables["binds"], next(means), next(means), tables["percentiles"]
        )


def layered(tables: Database) -> pd.DataFrame:
    """Put a database's three tables into one."""
    layers = [table[["from", "to"]].assign(layer=role) for role, table in zip(NEXT_ROLE, tables, strict=True)]
    layers[0]["pathway"] = tables[0].get("pathway", "")
    return pd.concat(layers, ignore_index=True).fillna({"pathway": ""})


def prior_of(
    tables: Database, targets: list[str], ranking: pd.DataFrame | None, levels: Levels, senders: Levels | None
) -> Prior:
    """Follow the database back from the targets, and keep the levels of the genes that are met."""
    edges = through(layered(tables), {TARGET: targets})
    candidates = edges.loc[edges["layer"] == LIGAND, ["from"]].drop_duplicates().set_axis(["gene"], axis=1)
    candidates = candidates.reset_index(drop=True) if ranking is None else ranking
    binds = tables[0].loc[tables[0]["from"].isin(candidates["gene"]), ["from", "to"]]
    genes = {*edges["from"], *targets, *binds["from"], *binds["to"]}
    percentiles, sent = (
        percentiles_of(levels.means).assign(**{SENDER: 0.0}),
        pd.DataFrame(index=pd.Index([], dtype=object)),
    )
    if senders is not None:
        names = pd.Series(senders.naming.names(candidates["gene"]), dtype=object).explode()
        sent = senders.means.reindex(names).set_axis(names.index).dropna().groupby(level=0).max()
        percentiles[SENDER] = percentiles_of(senders.means)["lowest"]
    return Prior(edges, candidates, binds, levels.means[levels.means.index.isin(genes)], sent, percentiles)
