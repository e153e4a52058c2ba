"""Choose the genes whose outside signal is sought."""

from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.errors import InputError, whole_number
from iris_widgets.histories.markers import compare, read_side
from iris_widgets.metrics import SIGNIFICANT
from iris_widgets.model.codes import known_pathway
from iris_widgets.model.model import Model
from iris_widgets.progress import Progress, reporting
from iris_widgets.signatures.saliency import saliency

TARGETS, MOST_TARGETS = 20, 200
_LEAST_SHARE, _LEAST_FOLD = 0.25, 0.25


def signal_targets(
    adata: AnnData,
    cells: Any = None,
    *,
    groupby: str | None = None,
    pathway: str | None = None,
    model: Model | None = None,
    n: int = TARGETS,
    layer: str | None = None,
    progress: bool | Progress = True,
) -> list[str]:
    """List `n` targets for `external_signals`, best first: the markers of some cells, or the genes behind a pathway.

    Parameters
    ----------
    cells, groupby
        As for `markers`. A marker is significantly higher than in all other cells, by a log2 fold change of
        0.25 or more, and is seen in a quarter of these.
    pathway, model
        Take the genes that speak most for a pathway in the stored saliency. If there is none of the `model`,
        that is found first, and stored.
    """
    store.check_writable(adata)
    n = whole_number(n, "The number of targets", 1, MOST_TARGETS)
    if (cells is None) == (pathway is None):
        raise InputError("Say where the targets come from: some cells, or a pathway=.")
    with reporting(progress) as reporter:
        if pathway is None:
            inside = read_side(adata, cells, groupby).mask
            table = compare(adata, inside, ~inside, None, layer, reporter)[0]
            table = table[
                (table["share"] >= _LEAST_SHARE) & (table["log2_fold"] >= _LEAST_FOLD) & (table["fdr"] < SIGNIFICANT)
            ]
        else:
            record = store.read(adata, keys.SALIENCY_RECORD)
            if model is not None and (record is None or record.params["model"]["hash"] != model.hash):
                table = saliency(adata, model, layer=layer, progress=reporter)
            elif record is None:
                raise InputError("The genes behind a pathway come from a model. Give model=, or run iw.saliency first.")
            else:
                table = record.tables["genes"]
            table = table[
                (table["pathway"] == known_pathway(pathway, table["pathway"].unique())) & (table["saliency"] > 0)
            ]
    if table.empty:
        raise InputError("No gene marks these cells. Choose cells that differ more from the rest, or list the targets.")
    return list(table["name"][:n])
