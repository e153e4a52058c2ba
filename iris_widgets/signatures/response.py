"""Score cells by the genes that are known to respond to a pathway."""

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from iris_widgets.data import keys, store
from iris_widgets.data.count_marks import mark_counts
from iris_widgets.data.counts import find_counts
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.errors import InputError, listed
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.gene_sets import GeneSets, match_sets, weighted_sets


def response_scores(
    adata: AnnData, genes: GeneSets | None = None, *, layer: str | None = None, progress: bool | Progress = True
) -> pd.DataFrame:
    """Sum log1p(counts per 10,000) over each pathway's response genes, in place.

    Writes `obs["iris_<pathway>_response"]` and the record `uns["iris"]["response_<pathway>"]`.
    Scores of other pathways stay. A score is not a call: it has no threshold, and its scale differs
    between pathways. It is missing for a cell without counts.

    Parameters
    ----------
    genes
        Each pathway's genes, as in `{"IFN": ["ISG15", "MX1"]}`, or genes and weights, as in
        `{"IFN": {"ISG15": 2, "MX1": 1}}`. Or names of built-in pathways, as in `["WNT", "Hedgehog"]`.
        By default all six: RA, Bmp, Fgf, Wnt, TgfB and Shh. `read_gene_sets` reads them from a spreadsheet.
    layer
        `"X"`, `"raw"` or a layer. By default, the counts are found by their values.

    Returns
    -------
    One row per `pathway`: how many genes were `found` of the `total`, and which were `missing`.
    A pathway with none found gets no score.
    """
    sets = weighted_sets(RESPONSE_GENES if genes is None else genes)
    for pathway in sets:
        store.check_writable(adata, keys.named(keys.RESPONSE_RECORD, pathway), (keys.response(pathway),))

    with reporting(progress) as reporter:
        reporter.stage("Matching genes")
        counts = find_counts(adata, layer)
        matched = match_sets(counts.genes, list(sets.values()))
        if not matched.genes:
            names = dict.fromkeys(name for weights in sets.values() for name in weights)
            raise InputError(
                f"None of the response genes ({listed(names, 5)}) is in the data, whose genes have names such as "
                f"{listed(counts.genes.table['name'], 3)}. Use counts of all genes, or give your own lists with genes=."
            )
        reporter.stage("Scoring", adata.n_obs)
        scores = counts.log_normalised_sums(matched.genes, matched.matrix, progress=reporter)

        report, mark = [], mark_counts(adata)
        results = zip(sets.items(), scores.T, matched.found, matched.total, matched.missing, strict=True)
        for (pathway, weights), score, found, total, missing in results:
            row = {"pathway": pathway, "found": found, "total": total, "missing": ", ".join(missing)}
            store.write(
                adata,
                keys.named(keys.RESPONSE_RECORD, pathway),
                row | {"genes": weights, "layer": layer, "counts": mark},
                obs={keys.response(pathway): score} if found else {},
                cells=counts.cells,
                progress=reporter,
            )
            report.append(row)
        if unscored := [row["pathway"] for row in report if not row["found"]]:
            reporter.warn(f"No score for {listed(unscored)}: the data have none of the response genes.")
    return pd.DataFrame(report)


def high_score(scores: NDArray[np.float64]) -> float:
    """Return a value, equal to no score, above which lies the top quarter without ties such as zeros."""
    known = scores[~np.isnan(scores)]
    highest_other = np.quantile(known, 0.75, method="lower") if len(known) else 0.0
    return float(highest_other + known[known > highest_other].min(initial=highest_other + 1)) / 2
