"""Compute a layout for cells that have none."""

import numpy as np
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.errors import InputError, check_choice, checked_seed
from iris_widgets.histories.components import place
from iris_widgets.histories.diffusion import diffusion_map
from iris_widgets.histories.neighbours import nearest_neighbours
from iris_widgets.progress import Progress, reporting
from iris_widgets.worker import run_apart


def embed(
    adata: AnnData,
    method: str = "umap",
    *,
    use_rep: str | None = None,
    layer: str | None = None,
    seed: int = 0,
    progress: bool | Progress = True,
) -> None:
    """Compute a UMAP or a diffusion map from the counts, in place.

    Writes `obsm["X_umap"]` or `obsm["X_diffmap"]`, laid out as scanpy's are. Cells without counts,
    and cells that a diffusion map cannot reach, get NaN.

    Parameters
    ----------
    method
        `"umap"` or `"diffmap"`.
    use_rep
        An `obsm` key to compare cells by, such as a batch-corrected PCA, instead of the counts.
    layer
        `"X"`, `"raw"` or a layer. By default, the counts are found by their values.
    """
    check_choice(method, keys.EMBEDDINGS, "method")
    store.check_writable(adata)
    cells, key, seed = adata.obs_names, keys.EMBEDDINGS[method], checked_seed(seed)
    had_one = key in adata.obsm
    with reporting(progress) as reporter:
        placed = place(adata, np.arange(len(cells)), use_rep, layer, seed, reporter)
        if method == "umap":
            neighbours = nearest_neighbours(placed.points, seed, reporter)
            reporter.stage("Laying out the UMAP")
            (layout,) = run_apart("umap", [placed.points, *neighbours], seed, reporter)
        else:
            placed = diffusion_map(placed, np.ones(len(placed.rows), bool), seed, reporter)
            layout = np.column_stack([np.ones(len(placed.rows)), placed.points])
        if left_out := len(cells) - len(placed.rows):
            reporter.warn(f"{left_out:,} cells are empty or not connected to the rest, and have no position.")
        if key in adata.obsm and not had_one:
            raise InputError(f"obsm[{key!r}] was added while this was running, and is kept.")
        store.write(
            adata,
            keys.named(keys.EMBEDDING_RECORD, method),
            {"method": method, "use_rep": use_rep, "layer": layer, "seed": seed},
            obsm={key: placed.spread(layout, len(cells))},
            cells=cells,
            progress=reporter,
        )
