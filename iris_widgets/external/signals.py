"""Find the ligands from outside a sample that may drive some of its genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

import pandas as pd
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import basis_of, out_of_date
from iris_widgets.data.columns import as_list, as_text, check_anndata
from iris_widgets.data.conventions import AUTO, CELL_TYPE, few_groups, named_or_likely
from iris_widgets.data.count_files import read_counts
from iris_widgets.data.saving import StrPath, path_text
from iris_widgets.data.sheets import Table
from iris_widgets.errors import InputError, checked_seed, listed
from iris_widgets.external.connecting import connect
from iris_widgets.external.cutoffs import EXFINDER, RANKED, CutOptions, read_cuts
from iris_widgets.external.database import LIGAND, TARGET, read_database
from iris_widgets.external.levels import Levels, read_levels
from iris_widgets.external.network import activation_index
from iris_widgets.external.prior import Prior, prior_of
from iris_widgets.external.ranking import rank_ligands
from iris_widgets.external.targets import MOST_TARGETS, signal_targets
from iris_widgets.progress import Progress, reporting


@dataclass(frozen=True, eq=False, repr=False)
class Signals:
    """What `external_signals` returns. Genes have the data's own names.

    Attributes
    ----------
    ligands
        Every candidate by gene, best first, with its `rank`; its `level` in these cells, and whether that makes it
        `external`; its best expressed `receptor`; and its total `outflow`, if it is in the network. The default
        method adds the `score`, its `p_value`, and `p_corrected` for all ligands; the z of the GO processes and of
        the factors, each with the strongest set and its targets; and whether a path is `connected`.
    nodes
        Each `gene` in its `role`: its `level`, the `group` that has it, its total `flow` out of a ligand or into a
        target, and whether a receptor is `exclusive` to external ligands.
    edges
        `from` and `to`, the `layer` of the first, any named `pathway`, and the `strength`.
    flows
        The maximum `flow` from each `ligand` to each `target`.
    pathways, cutoffs
        Each named `pathway`'s `activation_index`; each `layer`'s `percentile` and `cutoff`.
    prior
        The edges of the ligand-target network, before any cut-off.
    """

    ligands: pd.DataFrame
    nodes: pd.DataFrame
    edges: pd.DataFrame
    flows: pd.DataFrame
    pathways: pd.DataFrame
    cutoffs: pd.DataFrame
    prior: pd.DataFrame
    record: store.Record = field(kw_only=True)

    @staticmethod
    def from_adata(adata: AnnData) -> "Signals":
        """Read the external signals that an AnnData keeps."""
        store.check_writable(adata)
        if (record := store.read(adata, keys.SIGNALS_RECORD)) is None:
            raise InputError("These cells have no external signals yet. Run iw.external_signals first.")
        tables = (record.tables[name] for name in ("nodes", "edges", "flows", "pathways", "cutoffs", "prior"))
        return Signals(record.tables["ligands"].set_index("gene"), *tables, record=record)

    @property
    def activation_index(self) -> float:
        """The activity of the whole network, from 0 to 1. It grows with the network's size too."""
        return activation_index(self.edges)

    @property
    def critical_ligand(self) -> str | None:
        """The ligand with the most outflow."""
        return self._critical(LIGAND)

    @property
    def critical_target(self) -> str | None:
        """The target with the most inflow."""
        return self._critical(TARGET)

    @property
    def expression(self) -> pd.DataFrame:
        """The `mean` expression of each measured `gene` of the network, with its `role`, in each `group`."""
        genes = self.nodes[["gene", "role"]].join(Prior.restored(self.record).means.add_prefix("in "), "gene", "inner")
        table = genes.melt(["gene", "role"], var_name="group", value_name="mean")
        return table.assign(group=table["group"].str.removeprefix("in "))

    def _critical(self, role: str) -> str | None:
        flows = self.flows.groupby(role, sort=False)["flow"].sum()
        return str(flows.idxmax()) if len(flows) else None

    def __repr__(self) -> str:
        shown = self.ligands.filter(["score", "p_corrected", "external", "receptor", "outflow", "process"])[:10]
        facts = (
            self.record.params["empty"] or f"{len(self.edges):,} edges; activation index {self.activation_index:.3f}"
        )
        return f"{shown.to_string(float_format='{:.3f}'.format, na_rep='')}\n{facts}" if len(shown) else facts


def external_signals(
    adata: AnnData,
    groupby: str | None = AUTO,
    targets: Iterable[str] | str | None = None,
    *,
    method: str = RANKED,
    database: Sequence[Table] | None = None,
    senders: AnnData | StrPath | None = None,
    sender_groupby: str | None = AUTO,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
    **options: Unpack[CutOptions],
) -> Signals:
    """Rank the ligands that may drive some targets, and trace the external ones to them. Writes the record `signals`.

    Parameters
    ----------
    groupby
        The column of cell types, or None to pool all cells. By default it is found by its name.
    targets
        Up to 200 genes, such as `signal_targets` gives; or one group of `groupby`, for its 20 best markers.
    method
        `"ranked"` scores every ligand against random targets. `"exfinder"` is the R package's method, which
        ranks the external ligands by their outflow.
    database
        Ligand-receptor, receptor-factor and factor-target tables with the columns `from` and `to`, as DataFrames,
        spreadsheets or exFINDER's .rda files. The first may have a column `pathway`.
    senders, sender_groupby
        Other cells, or their h5ad file. Only ligands that they express enter the network, at that level.
    percentiles, cutoffs
        By layer, as in `{"receptor": 75}`: a percentile of the genes' means, or else a level. A `"ligand"` is
        external below its cut-off. A `"receptor"`, a `"factor"`, and a ligand in a `"sender"` count above theirs.
    groups
        By layer, the groups in which its genes are looked for, as in `{"receptor": ["Gut"], "target": ["Gut"]}`.
    exclusive
        Keep only receptors for which these cells make no ligand themselves.
    keep_unmeasured
        Whether ligands that were not measured are external. By default they are, except for `"exfinder"`.
    n_ligands
        How many of the best external ligands the default method's network has; 10 by default.
    half_saturation
        The product of two levels that gives an edge the strength 0.5; 2 by default.
    """
    store.check_writable(adata)
    cuts, seed = read_cuts(method, options), checked_seed(seed)
    column, cells = named_or_likely(adata, groupby, CELL_TYPE), adata.obs_names
    with reporting(progress) as reporter:
        reporter.stage("Reading the database")
        tables, typed = read_database(database), _typed_targets(adata, column, targets, method, layer, reporter)
        sent = None if senders is None else _sender_levels(senders, sender_groupby, reporter)
        levels = read_levels(adata, column, layer, reporter)
        tables, names = levels.naming.database(tables, database is None, method == EXFINDER), levels.naming.names(typed)
        genes = list(dict.fromkeys(name for own in names.values() for name in own))
        reporter.stage("Ranking the ligands")
        ranking = rank_ligands(tables, levels.naming.identity, genes, seed) if method == RANKED else None
        prior = prior_of(tables, genes, ranking, levels, sent)
        if ranking is not None and len(ranking) and (ranking[["process", "factor"]] == "").all(axis=None):
            raise InputError(
                f"No ligand has any evidence for {listed(genes)}: that takes two targets in one process or regulon. "
                'Give more targets, or follow the paths to these with method="exfinder".'
            )
        found, empty = connect(prior, cuts)

        sources = {"database": [path_text(table) for table in database or ()] or None, "senders": path_text(senders)}
        arguments = {"groupby": column, "targets": typed, "method": method, **sources, "sender_groupby": sender_groupby}
        params, kept = prior.stored()
        params |= {"arguments": arguments | {"layer": layer, "seed": seed}, "options": options, "empty": empty}
        params |= {"cautions": _cautions(genes, levels), "basis": basis_of(adata, [column])}
        store.write(adata, keys.SIGNALS_RECORD, params, tables=kept | found, cells=cells, progress=reporter)
        for text in filter(None, [*params["cautions"], empty]):
            reporter.warn(text)
    return Signals.from_adata(adata)


def adjust_signals(adata: AnnData, *, progress: bool | Progress = True, **options: Unpack[CutOptions]) -> Signals:
    """Move the cut-offs of the stored `external_signals`, without reading the counts again.

    It takes that function's arguments from `percentiles` on. Those that are not given stay as they were.
    """
    with store.lock, reporting(progress) as reporter:
        record = Signals.from_adata(adata).record
        read_cuts(method := record.params["arguments"]["method"], options)
        merged = _merged(record.params["options"], dict(options))
        tables, empty = connect(Prior.restored(record), read_cuts(method, merged))
        store.amend(adata, keys.SIGNALS_RECORD, {"options": merged, "empty": empty}, tables)
        for text in filter(None, [empty, *(f"This result {text}" for text in out_of_date(adata, record))]):
            reporter.warn(text)
        return Signals.from_adata(adata)


def _merged(earlier: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Change the options layer by layer. A new percentile replaces that layer's level."""
    levels = earlier.get("cutoffs", {})
    earlier = earlier | {"cutoffs": {name: levels[name] for name in levels if name not in given.get("percentiles", {})}}
    by_layer = {name: earlier.get(name, {}) | dict(own) for name, own in given.items() if isinstance(own, Mapping)}
    return {name: value for name, value in (earlier | given | by_layer).items() if value != {}}


def _typed_targets(
    adata: AnnData, column: str | None, targets: Any, method: str, layer: str | None, progress: Progress
) -> list[str]:
    if column and isinstance(targets, str | int) and as_text(targets) in few_groups(adata, column).categories:
        return signal_targets(adata, targets, groupby=column, layer=layer, progress=progress)
    if column and isinstance(targets, str) and method == RANKED:  # which has no use for a single gene
        groups = listed(few_groups(adata, column).categories, 40)
        raise InputError(f"No cell has {targets!r} in {column!r}. Choose from {groups}, or give a list of genes.")
    typed = list(dict.fromkeys(str(gene).strip() for gene in as_list(() if targets is None else targets)))
    if not 0 < len(typed) <= MOST_TARGETS:
        raise InputError(
            f'Give 1 to {MOST_TARGETS} targets, as in targets=["ISG15", "MX1"], or a group. There are {len(typed):,}.'
        )
    return typed


def _sender_levels(senders: AnnData | StrPath, groupby: str | None, progress: Progress) -> Levels:
    check_anndata(cells := senders if isinstance(senders, AnnData) else read_counts(senders))
    return read_levels(cells, named_or_likely(cells, groupby, CELL_TYPE), None, progress)


def _cautions(targets: list[str], levels: Levels) -> list[str]:
    absent = [gene for gene in targets if gene not in levels.means.index]
    return [f"These cells do not measure {listed(absent)}, which the network therefore leaves out."] * bool(absent)
