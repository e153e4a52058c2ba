"""A lineage's signaling history: each pathway's trend, and the order of the combinations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.columns import as_list
from iris_widgets.data.conventions import AUTO, SAMPLE, members, named_or_likely
from iris_widgets.data.expression import expression_of
from iris_widgets.errors import InputError, check_choice, checked_seed, listed, whole_number
from iris_widgets.histories import sequence
from iris_widgets.histories.bins import BINS
from iris_widgets.histories.curves import ERRORS, Averaging, curves
from iris_widgets.histories.findings import history_findings
from iris_widgets.histories.lineages import Lineage, read_lineage
from iris_widgets.histories.recording import keep
from iris_widgets.histories.statistics import LEAST_CELLS, agreement, corrected, spearman
from iris_widgets.metrics import Doubles
from iris_widgets.model.calls import Calls, read_calls
from iris_widgets.model.codes import THRESHOLD, Code
from iris_widgets.progress import Progress, reporting

MOST_GENES = 30
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """What `history` returns. Every table starts with the `lineage`, and is empty where it does not apply.

    With a sample column, a test also counts the `samples` that have enough cells, and those that `agree` with it.

    Attributes
    ----------
    curves
        For each `pathway` and `measure` (`frequency` of calls, `probability`, or `score`): the `mean` and
        its `error` at each `position`, and the `cells` in that bin.
    trends
        For each `pathway` and `measure`: Spearman's `rho` with the position, its `p_value` and `fdr`, and the
        means in the `first` and `last` tenth of the cells.
    samples
        Each `sample`'s own `rho`.
    codes
        The common combinations in order: each `code`, the `signals` that are on in it, its `cells` and their
        `share`, and their positions: the `median`, the quartiles `low` and `high`, and the deciles `start` and `end`.
    timeline
        Each `code`'s share of the cells along the axis, as in `curves`.
    pairs
        The chance that a cell of the `first` code lies `before` one of the `second`, with the one-sided
        Mann-Whitney `p_value` and its `fdr`.
    expected, expected_pairs
        As `codes` and `pairs`, for the order that you gave.
    order_test
        How many of the expected `codes` occur; their `concordance`, which is the mean of `before` over their
        pairs; and the share of their orders, `p_orders`, and of shuffles of the cells, `p_cells`, that fit as well.
    gene_curves, gene_trends
        As `curves` and `trends`, for each `gene`'s log1p(counts per 10,000).
    """

    curves: pd.DataFrame
    trends: pd.DataFrame
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    codes: pd.DataFrame = field(default_factory=pd.DataFrame)
    timeline: pd.DataFrame = field(default_factory=pd.DataFrame)
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    expected: pd.DataFrame = field(default_factory=pd.DataFrame)
    expected_pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    order_test: pd.DataFrame = field(default_factory=pd.DataFrame)
    gene_curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    gene_trends: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def findings(self) -> list[str]:
        """What the history shows, in sentences."""
        return [text for _, text in history_findings(vars(self))]

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def history(
    adata: AnnData,
    lineages: str | Iterable[str] | None = None,
    *,
    expected: Sequence[Code] | Mapping[str, Sequence[Code]] | None = None,
    genes: Iterable[str] | None = None,
    pathways: Iterable[str] | None = None,
    prediction: str | None = None,
    bins: int = BINS,
    bandwidth: float | None = None,
    errors: str = ERRORS[0],
    min_share: float = 0.02,
    sample_key: str | None = AUTO,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
) -> History:
    """Follow each pathway along a lineage, and find the order of the combinations. Writes the record `history`.

    Errors and tests count cells as independent, so look at whether the samples agree.

    Parameters
    ----------
    lineages
        The names under which `pseudotime` kept them; by default the current one.
    expected
        The order to test, as in `["Wnt+ RA-", "Wnt- RA+"]`, or one for each lineage's name. A pathway that
        is not named may be on or off.
    genes
        Up to 30 marker genes to follow along the axis, as a check.
    pathways
        Those to follow and to combine; by default all.
    prediction
        The `key_added` of a prediction, or `"response"` for the scores, which have no combinations. By
        default the prediction, or else the scores.
    bandwidth
        Smooth with a Gaussian of this share of the axis, as in 0.1, instead of averaging in `bins`.
    errors
        `"standard"` or `"bootstrap"`.
    min_share
        Combinations in a smaller share of the cells are left out, as are all but the 12 commonest.
    sample_key
        The column that names embryos or other replicates, or None. By default it is found by its name.
    """
    store.check_writable(adata)
    check_choice(errors, ERRORS, "kind of error")
    for name, share, least in (("bandwidth", 1 if bandwidth is None else bandwidth, 0.01), ("min_share", min_share, 0)):
        if not isinstance(share, Real) or not least <= share <= 1:
            raise InputError(f"{name} must be a share between {least} and 1, as in 0.1, not {share!r}.")
    how = Averaging(whole_number(bins, "bins", 2, 200), bandwidth, errors, checked_seed(seed))
    genes = list(dict.fromkeys(as_list(() if genes is None else genes)))
    if len(genes) > MOST_GENES:
        raise InputError(f"That is {len(genes):,} genes, and the limit is {MOST_GENES}. Give fewer.")
    calls = read_calls(adata, prediction, pathways, scores=True)
    chosen = [read_lineage(adata, name) for name in dict.fromkeys(as_list(lineages) or [None])]
    orders = _orders(expected, chosen, calls)
    sample_column = named_or_likely(adata, sample_key, SAMPLE)

    parts = defaultdict(list)
    with reporting(progress) as reporter:
        reporter.stage("Following the lineage", len(chosen))
        for lineage in chosen:
            rows = lineage.rows(calls.known)
            position, values, samples = lineage.position[rows], calls.values[rows], members(adata, sample_column, rows)
            measures = {"score": values} if calls.scores else {"frequency": values > THRESHOLD, "probability": values}
            labels = pd.DataFrame([(n, m) for m in measures for n in calls.pathways], columns=["pathway", "measure"])
            tables = _followed(labels, position, np.hstack([*measures.values()]), samples, how, reporter)
            if not calls.scores:
                common = sequence.common_codes(calls.pathways, values, position, min_share)
                tables |= _ordered(common, position, samples, how, reporter)
            if order := orders.get(lineage.title):
                given = sequence.expected_codes(order, calls.pathways, values > THRESHOLD)
                tables["expected"] = sequence.spans(given, position)
                tables["expected_pairs"] = sequence.pair_tests(given, position, list(samples.values()))
                tables["order_test"] = pd.DataFrame([sequence.order_test(given, position, how.seed)])
            if genes:
                names, expression = expression_of(adata, genes, rows, layer, reporter)
                found = _followed(pd.DataFrame({"gene": names}), position, expression, samples, how, reporter)
                tables |= {f"gene_{name}": found[name] for name in ("curves", "trends")}
            for name, table in tables.items():
                parts[name].append(table.assign(lineage=lineage.title)[["lineage", *table.columns]])
            reporter.advance()

        tables = {name: pd.concat([t for t in own if len(t)] or own, ignore_index=True) for name, own in parts.items()}
        arguments: dict[str, Any] = {
            "lineages": [lineage.name for lineage in chosen] if chosen[0].name or len(chosen) > 1 else None,
            "expected": orders or None,
            "genes": genes or None,
            "min_share": min_share,
            "sample_key": sample_key,
            "layer": layer,
        }
        read = [*(lineage.column for lineage in chosen), sample_column]
        keep(adata, keys.HISTORY_RECORD, calls, arguments | vars(how), tables, read, reporter, sample_key=sample_column)
    return History(**tables)


def _orders(expected: Any, lineages: list[Lineage], calls: Calls) -> dict[str, list[dict[str, bool]]]:
    titles = [lineage.title for lineage in lineages]
    orders = {} if expected is None else expected if isinstance(expected, Mapping) else dict.fromkeys(titles, expected)
    if strange := [name for name in orders if name not in titles]:
        raise InputError(f"expected names {listed(strange)}, and the lineages are {listed(titles)}. Use those names.")
    if orders and calls.scores:
        raise InputError("Response scores have no combinations whose order could be tested. Run iw.predict first.")
    return {name: sequence.read_expected(order, calls.pathways) for name, order in orders.items()}


def _labelled(labels: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    return labels.merge(table, left_index=True, right_on="column").drop(columns="column")


def _followed(
    labels: pd.DataFrame,
    position: Doubles,
    values: NDArray[np.floating],
    samples: Mapping[str, NDArray[np.intp]],
    how: Averaging,
    progress: Progress,
) -> Tables:
    """Return the curves and trends of values, whose columns are the rows of `labels`."""
    (rho, p), (early, late) = spearman(position, values), np.quantile(position, [0.1, 0.9])
    ends = {"first": values[position <= early].mean(0, float), "last": values[position >= late].mean(0, float)}
    tables = {
        "curves": _labelled(labels, curves(position, values, how, progress)),
        "trends": labels.assign(rho=rho, p_value=p, fdr=corrected(p), **ends, cells=len(position)),
    }
    own = {
        name: spearman(position[rows], values[rows])[0] for name, rows in samples.items() if len(rows) >= LEAST_CELLS
    }
    if own:
        tables["trends"] = tables["trends"].assign(**agreement(np.array([*own.values()]), rho))
        tables["samples"] = pd.concat([labels.assign(sample=n, cells=len(samples[n]), rho=r) for n, r in own.items()])
    return tables


def _ordered(
    common: sequence.Sorted,
    position: Doubles,
    samples: Mapping[str, NDArray[np.intp]],
    how: Averaging,
    progress: Progress,
) -> Tables:
    codes = sequence.spans(common, position)
    shares = curves(position, np.eye(len(codes) + 1, dtype=np.float32)[common.number, :-1], how, progress)
    return {
        "codes": codes,
        "timeline": _labelled(codes[["code", "signals"]], shares),
        "pairs": sequence.pair_tests(common, position, list(samples.values())),
    }
