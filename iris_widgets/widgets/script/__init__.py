"""Write the Python that gives an AnnData's results, from the parameters stored beside them."""

from anndata import AnnData

from iris_widgets.widgets.script import analyses, cells, models


def script(adata: AnnData, own_screens: bool = False) -> str:
    """Return code that, run on the original `adata` and screens, gives the same results."""
    screens = "adata" if own_screens else "screens"
    uses = models.uses(adata, screens)
    of_cells = (cells.scores, cells.embeddings, cells.clusters, cells.pseudotimes, cells.selections)
    later = (analyses.summaries, analyses.protocols, analyses.next_screen, analyses.signals, analyses.page)
    blocks = [
        uses,
        *(part(adata) for part in of_cells),
        models.checks(adata, screens),
        models.saliency(adata, screens, uses),  # after the selections, on which it may rest
        *(list(part(adata)) for part in later),
    ]
    return "\n\n".join(["import iris_widgets as iw", *("\n".join(lines) for lines in blocks if lines)]) + "\n"
