"""Time histories, protocols and screens, beside scanpy and SciPy: python -m benchmarks.histories.

Times are in seconds. Each call runs in a fresh process, with the imports that it needs but without reading the data.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import iris_widgets as iw
from benchmarks.functions import GRAPH, LOG, seconds
from benchmarks.inputs import read, repeated, show

LINEAGE = ["Epiblast", "Primitive streak", "Nascent mesoderm", "Cardiac mesoderm", "Cardiomyocytes"]
_OPEN = "import anndata, iris_widgets as iw; adata = anndata.read_h5ad('cells.h5ad')"
_TRENDS = """from itertools import permutations; from scipy import stats
obs = adata.obs.dropna(subset='iris_pseudotime')
for own in [obs, *(own for _, own in obs.groupby('embryo'))]:
    codes = [own['iris_pseudotime'][own['iris_code'] == code] for code in obs['iris_code'].value_counts().index[:8]]
    [stats.mannwhitneyu(a, b, alternative='less') for a, b in permutations(codes, 2)]
    for name in ['iris_RA', 'iris_Bmp', 'iris_Fgf', 'iris_Wnt', 'iris_TgfB', 'iris_Shh']:
        [stats.spearmanr(own['iris_pseudotime'], values) for values in (own[name], own[name] > 0.5)]"""
_DPT = "sc.tl.diffmap(adata); adata.uns['iroot'] = 0; sc.tl.dpt(adata)"
_DEFAULT_GRAPH = GRAPH.replace(", transformer='sklearn'", "")
# Without this method, scanpy 1.11's default search fails on what the current pynndescent returns.
_MENDED = "import scipy.sparse; scipy.sparse.csr_array.getnnz = scipy.sparse.csr_matrix.getnnz;"
_PAPER = "{n: [f'Bmp+ {n}', f'Bmp+ Fgf+ {n}'] for n in ['RA-', 'RA+', 'RA+ Shh+', 'Shh+']}"

ON_ATLAS = {
    "history": ("iw.history(adata)", _TRENDS),
    "history, bootstrap": ("iw.history(adata, errors='bootstrap')", None),
    "code_usage": ("iw.code_usage(adata)", None),
    "pathway_enrichment": ("iw.pathway_enrichment(adata)", None),
    "receptor_enrichment": ("iw.receptor_enrichment(adata, {'RA': ['HOXA1']})", None),
    "propose_protocol": ("iw.propose_protocol(adata)", None),
}
ON_LINEAGE = {
    "pseudotime": (f"iw.pseudotime(adata, 'celltype', {LINEAGE})", f"{GRAPH} {_DPT}"),
    "pseudotime, by scanpy's default search": (None, f"{_MENDED} {_DEFAULT_GRAPH} {_DPT}"),
    "leiden": ("iw.leiden(adata)", f"{GRAPH} sc.tl.leiden(adata, flavor='igraph', n_iterations=2)"),
    "design_screen": (f"iw.design_screen(steps=2, controls={_PAPER}, flips=38, random=54)", None),
    "read_screen, calls": ("iw.read_screen(adata, 'calls.csv', 'sheet.csv')", None),
    "read_screen, counts of 96 barcodes": ("iw.read_screen(adata, 'counts.csv', 'sheet.csv')", None),
}
MARKERS = {
    "markers": (
        "iw.markers(adata, 'a', groupby='half')",
        f"{LOG} sc.tl.rank_genes_groups(adata, 'half', groups=['a'], method='wilcoxon', tie_correct=True)",
    )
}


def lineage_cells(cells: int) -> AnnData:
    embryo = iw.datasets.simulated_embryo(3 * cells, seed=7)
    return embryo[embryo.obs["celltype"].isin(LINEAGE)][:cells].copy()


def atlas(lineage: AnnData, cells: int) -> AnnData:
    adata, rng = repeated(lineage, cells), np.random.default_rng(0)
    adata.obs["embryo"] = pd.Categorical(rng.integers(12, size=cells))
    adata.obs["time"] = adata.obs.pop("true_time") + rng.normal(0, 0.01, cells)
    iw.predict(adata, iw.train(iw.datasets.simulated_screens(), progress=False), progress=False)
    iw.pseudotime(adata, "celltype", LINEAGE, column="time", progress=False)
    return adata


def write_barcodes(cells: pd.Index, folder: Path) -> None:
    """Simulate a MULTI-seq run of 96 barcodes, with a background that differs between them."""
    rng, names = np.random.default_rng(0), [f"Bar{number}" for number in range(1, 97)]
    own = rng.integers(96, size=len(cells))
    counts = rng.poisson(rng.lognormal(1, 0.5, 96) * rng.lognormal(0, 0.4, (len(cells), 1)))
    counts[np.arange(len(cells)), own] += rng.lognormal(5.5, 0.6, len(cells)).astype(int)
    pd.DataFrame(counts, cells, names).to_csv(folder / "counts.csv")
    pd.Series(np.array(names)[own], cells, name="barcode").to_csv(folder / "calls.csv")
    pd.DataFrame({"barcode": names, "Wnt": ["on", "off"] * 48}).to_csv(folder / "sheet.csv", index=False)


def measure(title: str, adata: AnnData, calls: dict[str, Any], folder: str) -> None:
    adata.write_h5ad(Path(folder) / "cells.h5ad")
    times = {name: [code and seconds(code, folder, _OPEN) for code in pair] for name, pair in calls.items()}
    show(pd.DataFrame(times, index=["iris_widgets", "peer"]).T.rename_axis(f"{title}, {adata.n_obs:,} cells"))


def main() -> None:
    lineage = lineage_cells(20_000)
    with tempfile.TemporaryDirectory() as folder:
        write_barcodes(lineage.obs_names, Path(folder))
        measure("simulated lineage", lineage, ON_LINEAGE, folder)
        for name in ("kang2018_ifnb", "bastidasponce2019_pancreas"):
            adata = repeated(read(name), 20_000)
            adata.obs["half"] = pd.Categorical(["a", "b"] * 10_000)
            measure(f"{name}, resampled", adata, MARKERS, folder)
        for cells in (14_000, 140_000):
            measure("simulated atlas", atlas(lineage, cells), ON_ATLAS, folder)


if __name__ == "__main__":
    main()
