"""The paper's benchmark: take a group of cells away, and see whether its ligands are found as external."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Unpack

import numpy as np
import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of
from iris_widgets.data.conventions import AUTO, CELL_TYPE, named_or_likely
from iris_widgets.data.saving import path_text
from iris_widgets.data.sheets import Table
from iris_widgets.errors import InputError
from iris_widgets.external import network
from iris_widgets.external.connecting import external_ligands, external_part
from iris_widgets.external.cutoffs import EXFINDER, RANKED, CutOptions, read_cuts
from iris_widgets.external.database import FACTOR, LIGAND, RECEPTOR, ROLES, read_database
from iris_widgets.external.levels import percentiles_of, read_levels
from iris_widgets.external.prior import prior_of
from iris_widgets.progress import Progress, reporting

MOST_SENDERS, _TARGETS = 30, 10
_COLUMNS = ["sender", "receiver", "ligand", "in_prior", "external", "recovered", "external_ligands"]


def sender_recovery(
    adata: AnnData,
    groupby: str = AUTO,
    *,
    method: str = RANKED,
    database: Sequence[Table] | None = None,
    layer: str | None = None,
    progress: bool | Progress = True,
    **options: Unpack[CutOptions],
) -> pd.DataFrame:
    """Remove each group in turn, and seek the external signals of each other one. Writes the record `recovery`.

    A group's own ligands are those above the 75th percentile of its genes, and five times as high as in any other
    group. One counts for a receiver that has a receptor for it above the median. The receiver's targets are its
    ten genes that most exceed the remaining cells'. The other arguments are those of `external_signals`.

    Returns
    -------
    For each `sender`, `receiver` and such `ligand`: whether it is `in_prior`, the ligand-target network; also
    `external`; and also `recovered`, with a path through expressed genes, among so many `external_ligands`.
    """
    store.check_writable(adata)
    cuts, column, cells = read_cuts(method, options), named_or_likely(adata, groupby, CELL_TYPE), adata.obs_names
    with reporting(progress) as reporter:
        tables, levels = read_database(database), read_levels(adata, column, layer, reporter)
        if not 3 <= len(groups := list(levels.means.columns)) <= MOST_SENDERS:
            raise InputError(f"This needs 3 to {MOST_SENDERS} groups, and there are {len(groups)}. Set groupby=.")
        tables, means, rows = levels.naming.database(tables, database is None, method == EXFINDER), levels.means, []
        reporter.stage("Removing each group", len(groups) * (len(groups) - 1))
        for sender, receiver in permutations(groups, 2):
            reporter.advance()
            rest, pairs = means.drop(columns=sender), tables[0]
            high, median = (
                percentiles_of(means[[sender]])["lowest"][75],
                percentiles_of(means[[receiver]])["lowest"][50],
            )
            own = means.index[(means[sender] > high) & (means[sender] > 5 * rest.to_numpy().max(1))]
            sent = pairs.loc[pairs["from"].isin(own) & pairs["to"].isin(means.index[means[receiver] > median]), "from"]
            if sent.empty:
                continue
            others = levels.cells.drop([sender, receiver])
            lead = means[receiver] - np.average(means[others.index], axis=1, weights=others)
            prior = prior_of(tables, list(lead.nlargest(_TARGETS).index), None, replace(levels, means=rest), None)
            inside = replace(cuts, groups={RECEPTOR: [receiver], FACTOR: [receiver]})
            by_role = {role: prior.levels(role, inside) for role in ROLES}
            ligands = external_ligands(prior, inside)
            found = network.genes_in(external_part(prior, inside, ligands, by_role)[0], LIGAND)
            kinds = (ligands.index, ligands.index[ligands["external"]], found)
            rows += [(sender, receiver, gene, *(gene in kind for kind in kinds), len(found)) for gene in sent.unique()]
        if not rows:
            raise InputError(
                f"No group of {column!r} has a ligand of its own that another can receive. Use coarser groups."
            )
        table = pd.DataFrame(rows, columns=_COLUMNS)
        arguments = {
            "groupby": column,
            "method": method,
            "database": [path_text(table) for table in database or ()] or None,
        }
        params = {"arguments": arguments | {"layer": layer}, "options": options, "basis": basis_of(adata, [column])}
        store.write(adata, keys.RECOVERY_RECORD, params, tables={"ligands": table}, cells=cells, progress=reporter)
    return table
