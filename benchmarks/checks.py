"""Time the checks beside peers, on the planted screens: python -m benchmarks.checks [PLANTING].

Times are in seconds, with the libraries already imported. A peer is the same work by the paper's library calls.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData

import iris_widgets as iw
from benchmarks.inputs import planted_screens, repeated, show, timed
from iris_widgets.signatures.gene_sets import go_processes


def functions(screens: AnnData, model: iw.Model, genes: dict[str, list[str]]) -> dict[str, float]:
    def evaluate() -> None:
        print(iw.evaluate(screens, genes=genes, progress=False))

    calls: dict[str, Callable[[], object]] = {
        "evaluate": evaluate,
        "audit_genes": partial(iw.audit_genes, screens, model, progress=False),
        "condition_diversity": partial(iw.condition_diversity, screens, progress=False),
        "saliency": partial(iw.saliency, screens, model, progress=False),
        "ablation": partial(iw.ablation, screens, model, progress=False),
        "enrichment": partial(iw.enrichment, screens, progress=False),
    }
    return {name: timed(call) for name, call in calls.items()}


def peers(screens: AnnData, model: iw.Model) -> dict[str, float]:
    """Time one pathway, or 200 genes, and scale up."""
    import gseapy
    from sklearn.feature_selection import mutual_info_classif

    ranking = iw.saliency(screens, model, progress=False).query("pathway == 'P1'").set_index("gene")["saliency"]
    logged, labels = screens.copy(), screens.obs["P1_class"] == "Stim"

    def diversity() -> None:
        sc.pp.normalize_total(logged, target_sum=1e4)
        sc.pp.log1p(logged)
        labelled = logged.obs.filter(regex="batch|_class$").astype(str).agg(" ".join, axis=1)
        logged.obs["condition"] = pd.Categorical(labelled)
        np.corrcoef(sc.get.aggregate(logged, "condition", "mean").layers["mean"])

    pathways = len(model.pathways)
    return {
        "condition_diversity": timed(diversity),
        "ablation": timed(lambda: mutual_info_classif(logged.X[:, :200].toarray(), labels, n_jobs=2))
        * (pathways * len(model.genes) / 200),
        "enrichment": pathways * timed(lambda: gseapy.prerank(ranking, go_processes(), threads=2, no_plot=True)),
    }


def main() -> None:
    screens = planted_screens(int(sys.argv[1]) if len(sys.argv) > 1 else 7)
    genes, model = screens.uns["response_genes"], iw.train(screens, progress=False)
    times = {
        "function": functions(screens.copy(), model, genes),
        "peer": peers(screens, model),
        "function, 140,000 cells": functions(repeated(screens, 140_000), model, genes),
    }
    show(pd.DataFrame(times))


if __name__ == "__main__":
    main()
