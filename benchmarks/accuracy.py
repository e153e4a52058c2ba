"""Measure how well calls transfer: python -m benchmarks.accuracy [--recipe paper] [--seeds N] [group ...]."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from sklearn.metrics import f1_score, roc_auc_score

import iris_widgets as iw
from benchmarks.inputs import planted_screens, read, show, thinned

Row = tuple[str, dict[str, float]]
Train = Callable[..., iw.Model]
PLANTED = [f"P{number}" for number in range(1, 6)]
MYELOID = ["CD14+ Monocytes", "CD16+ Monocytes", "DC"]


def calls(adata: AnnData, model: iw.Model, pathways: list[str]) -> pd.DataFrame:
    iw.predict(adata, model, progress=False)
    return pd.DataFrame({name: adata.obs[f"iris_{name}"] > 0.5 for name in pathways})


def scores(adata: AnnData, model: iw.Model, pathways: list[str]) -> dict[str, float]:
    """Compare with the `_class` columns: AUROC and F1 or, where all cells are of one class, the share called."""
    called = calls(adata, model, pathways)
    truth = {name: adata.obs[f"{name}_class"] == "Stim" for name in pathways}
    flagged = {"unfamiliar": adata.obs["iris_unfamiliar"].mean()}
    if all(on.all() or not on.any() for on in truth.values()):
        return {"called": called.to_numpy().mean()} | flagged
    return {
        "AUROC": float(np.mean([roc_auc_score(on, adata.obs[f"iris_{name}"].fillna(0)) for name, on in truth.items()])),
        "F1": float(np.mean([f1_score(on, called[name]) for name, on in truth.items()])),
    } | flagged


def transfer(train: Train, screens: AnnData, query: AnnData, pathways: list[str]) -> dict[str, float]:
    return scores(query := query.copy(), train(screens, query=query), pathways)


def unmeasured(title: str, adata: AnnData, model: iw.Model, pathways: list[str]) -> Iterator[Row]:
    """Remove a random share of the genes, five times over, and count the calls that change."""
    before, rng = calls(adata, model, pathways), np.random.default_rng(0)
    for share in (0.004, 0.3):
        fewer = (adata[:, rng.random(adata.n_vars) > share].copy() for _ in range(5))
        try:
            changed = float(np.mean([calls(part, model, pathways) != before for part in fewer]))
        except iw.InputError:  # the missing genes carry too much of the evidence
            changed = np.nan
        yield f"{title}, {share:.1%} of genes unmeasured", {"changed": changed}


def labelled(name: str, column: str | None, on: str = "") -> AnnData:
    adata = read(name)
    adata.obs["IFN_class"] = np.where(adata.obs[column] == on, "Stim", "Ctrl") if column else "Ctrl"
    return adata


def kang() -> AnnData:
    adata = labelled("kang2018_ifnb", "stim", "STIM")
    adata.obs["batch"], adata.obs["celltype"] = adata.obs["donor"], adata.obs["cell_type"]
    return adata


def studies(train: Train) -> Iterator[Row]:
    """Between the Kang cells and other studies."""
    screens, spleen = kang(), labelled("jaitin2014_spleen_lps", "treatment", "LPS")
    blood = labelled("pbmc3k_10x", None)
    yield "Jaitin", transfer(train, screens, spleen, ["IFN"])
    yield "pbmc3k", transfer(train, screens, blood, ["IFN"])
    yield "Jaitin to Kang", transfer(train, spleen, screens, ["IFN"])
    model = train(screens)
    yield "Jaitin without query=", scores(spleen, model, ["IFN"])
    yield "pbmc3k without query=", scores(blood, model, ["IFN"])
    yield from unmeasured("Jaitin without query=", spleen, model, ["IFN"])


def lineages(train: Train) -> Iterator[Row]:
    """From some of the Kang cells to the others."""
    adata = kang()
    myeloid = adata.obs["celltype"].isin(MYELOID)
    lymphoid = adata[~myeloid].copy()
    model = train(adata[myeloid], query=lymphoid)
    yield "lymphoid", scores(lymphoid, model, ["IFN"])
    yield "lymphoid, thinned to 10% after training", scores(thinned(lymphoid, 0.1), model, ["IFN"])
    yield "lymphoid, thinned to 10% before", transfer(train, adata[myeloid], thinned(lymphoid, 0.1), ["IFN"])
    yield "myeloid", transfer(train, lymphoid, adata[myeloid], ["IFN"])


def planted(train: Train) -> Iterator[Row]:
    """From four planted screens to the fifth."""
    adata = planted_screens()
    query = adata[adata.obs["batch"] == "mono"].copy()
    model = train(adata[adata.obs["batch"] != "mono"], query=query)
    yield "planted, mono", scores(query, model, PLANTED)
    yield from unmeasured("planted, mono", query, model, PLANTED)


def shares(train: Train) -> Iterator[Row]:
    """To queries of which none, few or all are stimulated."""
    adata, spleen = kang(), labelled("jaitin2014_spleen_lps", "treatment", "LPS")
    myeloid = adata.obs["celltype"].isin(MYELOID)
    for title, screens, query in (("Jaitin", adata, spleen), ("lymphoid", adata[myeloid], adata[~myeloid])):
        on, luck = query.obs["IFN_class"] == "Stim", np.random.default_rng(0).random(query.n_obs)
        for share, kept in (("none", ~on), ("5%", ~on | (luck < 0.05)), ("all", on)):
            yield f"{title}, {share} stimulated", transfer(train, screens, query[kept], ["IFN"])


def others(train: Train) -> Iterator[Row]:
    """Further plantings and splits, on which no setting was tuned."""
    for seed, held_out in enumerate((["mono"], ["cd4"], ["nk"], ["b", "dc"], ["mono", "cd4", "b"]), start=2):
        adata = planted_screens(seed)
        held = adata.obs["batch"].isin(held_out)
        yield f"planting {seed}, {' + '.join(held_out)}", transfer(train, adata[~held], adata[held], PLANTED)
    held = np.random.default_rng(0).random(adata.n_obs) < 0.2
    yield f"planting {seed}, a random fifth", transfer(train, adata[~held], adata[held], PLANTED)
    adata = kang()
    for kind in ("B", "NK cells", "DC"):
        held, screens = adata.obs["celltype"] == kind, adata[adata.obs["celltype"] == "CD4+ T cells"]
        yield f"CD4+ T cells to {kind}", transfer(train, screens, adata[held], ["IFN"])


def embryo(train: Train) -> Iterator[Row]:
    """From the simulated screens to the simulated embryo."""
    adata = iw.datasets.simulated_embryo()
    model = train(iw.datasets.simulated_screens(), query=adata)
    for name in model.pathways:
        adata.obs[f"{name}_class"] = np.where(adata.obs[f"true_{name}"], "Stim", "Ctrl")
    yield "simulated embryo", scores(adata, model, model.pathways)


GROUPS = {group.__name__: group for group in (studies, lineages, planted, shares, others, embryo)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(GROUPS), help=f"any of {', '.join(GROUPS)}")
    parser.add_argument("--recipe", default="fast", choices=["fast", "paper"])
    parser.add_argument("--seeds", default=3, type=int)
    options = parser.parse_args()
    warnings.simplefilter("ignore", iw.IrisWarning)
    for group in options.groups:
        rows: list[dict[str, Any]] = [
            {"test": test, "metric": metric, "value": value}
            for seed in range(options.seeds)
            for test, metrics in GROUPS[group](partial(iw.train, recipe=options.recipe, seed=seed, progress=False))
            for metric, value in metrics.items()
        ]
        show(pd.DataFrame(rows).groupby(["test", "metric"], sort=False)["value"].agg(["mean", "min", "max"]))


if __name__ == "__main__":
    main()
