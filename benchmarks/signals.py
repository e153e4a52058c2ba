"""Measure and time the external signals: python -m benchmarks.signals [SIGNATURES].

SIGNATURES is `signature.centroid` from the source package of CytoSig 0.0.3, which had no part in building the method.
"""

import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import iris_widgets as iw
from benchmarks.explorer import WATCH
from benchmarks.functions import seconds
from benchmarks.inputs import SHARED, read, repeated, show
from tests.browser.lab import button, running_lab

TARGETS = ["ISG15", "ISG20", "IFI6", "IFIT3", "IFIT1", "LY6E", "MX1", "IFIT2", "TNFSF10", "RSAD2"]
SYMBOLS = {"Activin A": "INHBA", "CD40L": "CD40LG", "GCSF": "CSF3", "GMCSF": "CSF2", "MCSF": "CSF1", "IFN1": "IFNB1"}
SYMBOLS |= {"IFNL": "IFNL1", "IL12": "IL12B", "IL36": "IL36G", "TNFA": "TNF", "TRAIL": "TNFSF10"}
SYMBOLS |= {"TWEAK": "TNFSF12"}
_FILES = [
    str(SHARED / "exfinder" / "database" / f"{name}.csv.gz") for name in ("ligand_receptor", "receptor_tf", "tf_target")
]
_OPEN = "import anndata, pandas, iris_widgets as iw; adata = anndata.read_h5ad('cells.h5ad')"
_CALLS = {
    "exfinder": f"iw.external_signals(adata, 'cell_type', {TARGETS}, method='exfinder', database=tables)",
    "default": f"iw.external_signals(adata, 'cell_type', {TARGETS})",
    "criticality": "iw.criticality(adata, 'cell_type')",
    "sender_recovery": "iw.sender_recovery(adata, 'cell_type')",
}


def cytosig_ranks(kang: AnnData, file: str) -> pd.DataFrame:
    """Rank each signature's ligand, given its most raised genes, with the Kang cells for the receptors."""
    signatures = pd.read_csv(file, sep="\t", index_col=0).drop(columns="NO")  # nitric oxide is no gene
    ranks: dict[str, dict[str, float]] = {}
    with warnings.catch_warnings(action="ignore", category=iw.IrisWarning):
        for name, genes in signatures.items():
            for size, method in [(20, "ranked"), (50, "ranked"), (20, "exfinder")]:
                found = iw.external_signals(
                    kang, "cell_type", genes.nlargest(size).index, method=method, progress=False
                )
                merit = found.ligands["score" if method == "ranked" else "outflow"].rank(ascending=False)
                ranks.setdefault(f"{method}, {size} genes", {})[str(name)] = merit.get(
                    SYMBOLS.get(str(name), name), np.inf
                )
    return pd.DataFrame(ranks)


def clicks(notebook: Any) -> dict[str, float]:
    explorer, page = notebook.explorer(), notebook.page
    explorer.get_by_role("tab", name="Signals").click()
    explorer.get_by_label("Targets from").select_option("typed")
    explorer.get_by_label("Target genes").fill(" ".join(TARGETS))
    button(explorer, "Find ligands").click()
    explorer.get_by_label("Factors above").wait_for()
    times = {}
    for percentile in (20, 80, 35):
        page.wait_for_timeout(1500)
        page.evaluate(WATCH, [".iw-cutoffs", f"percentile {percentile}"])
        explorer.get_by_label("Factors above").fill(str(percentile))
        times[f"move a cut-off to {percentile}"] = float(page.evaluate("window.elapsed"))
    return times


def main() -> None:
    kang, times = read("kang2018_ifnb"), {}
    with tempfile.TemporaryDirectory() as folder:
        for adata in (kang, repeated(kang, 140_000)):
            adata.obsm["X_plain"] = np.random.default_rng(0).random((adata.n_obs, 2))
            adata.write_h5ad(Path(folder) / "cells.h5ad")
            prepare = f"{_OPEN}; tables = [pandas.read_csv(path) for path in {_FILES}]"
            own = {name: seconds(code, folder, prepare) for name, code in _CALLS.items()}
            with running_lab(Path(folder)) as lab, lab.notebook(f"{_OPEN}\niw.Explorer(adata)") as notebook:
                times[f"{adata.n_obs:,} cells"] = own | clicks(notebook)
    show(pd.DataFrame(times))
    if sys.argv[1:]:
        show(ranks := cytosig_ranks(kang, sys.argv[1]))
        show(pd.DataFrame({"in the top 80": (ranks <= 80).sum(), "of": len(ranks), "median rank": ranks.median()}))
    for name, groupby in {"kang2018_ifnb": "cell_type", "bastidasponce2019_pancreas": "CellType"}.items():
        for method in ("ranked", "exfinder"):
            found = iw.sender_recovery(read(name), groupby, method=method, progress=False)
            print(name, method, len(found), found.mean(numeric_only=True).round(2).to_dict())


if __name__ == "__main__":
    main()
