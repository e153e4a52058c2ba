"""Time each function beside scanpy's usual route, in fresh processes: python -m benchmarks.functions.

Times are in seconds. They include the imports that a call needs, but not reading the data.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import iris_widgets as iw
from benchmarks.inputs import planted_screens, repeated, show

LOG = "import scanpy as sc; sc.pp.normalize_total(adata, target_sum=1e4); sc.pp.log1p(adata);"
# scanpy 1.11's default neighbour search fails with the current pynndescent; the exact one is faster here anyway.
GRAPH = (
    f"{LOG} sc.pp.highly_variable_genes(adata, n_top_genes=2000); sc.pp.pca(adata, 30);"
    "sc.pp.neighbors(adata, transformer='sklearn');"
)
CALLS = {
    "train": ("iw.train(adata)", None),
    "predict": ("iw.predict(adata, iw.load_model('model'))", None),
    "response_scores": (
        "iw.response_scores(adata)",
        f"{LOG} from iris_widgets.data.pathways import RESPONSE_GENES as sets;"
        "[sc.tl.score_genes(adata, adata.var_names.intersection(genes), score_name=name)"
        " for name, genes in sets.items() if adata.var_names.isin(genes).any()]",
    ),
    "pseudotime": (
        "iw.pseudotime(adata, root=0)",
        f"{GRAPH} sc.tl.diffmap(adata); adata.uns['iroot'] = 0; sc.tl.dpt(adata)",
    ),
    "embed": ("iw.embed(adata)", f"{GRAPH} sc.tl.umap(adata)"),
    "Explorer": ("iw.Explorer(adata, screens=adata)", None),
    "export_html": ("iw.export_html(adata, 'page.html', genes='ISG15', embedding='X_flat')", None),
    "methods_text": ("iw.methods_text(adata)", None),
    "save": ("iw.save(adata, 'saved.h5ad')", "adata.write_h5ad('saved.h5ad')"),
}


def seconds(code: str, folder: str, prepare: str = "") -> float:
    program = f"import time\n{prepare}\nstart = time.perf_counter()\n{code}\nprint(time.perf_counter() - start)"
    run = subprocess.run([sys.executable, "-c", program], cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode:
        raise RuntimeError(run.stderr)
    return float(run.stdout.split()[-1])


def main() -> None:
    names = sys.argv[1:] or list(CALLS)
    screens = planted_screens()
    with tempfile.TemporaryDirectory() as folder:
        print(f"import iris_widgets: {seconds('import iris_widgets', folder):.3f} s on {os.cpu_count()} cores")
        iw.train(screens, progress=False).save(Path(folder) / "model")
        prepare = "import anndata, iris_widgets as iw; adata = anndata.read_h5ad('cells.h5ad')"
        # Repeated cells form cliques, which no real neighbour graph has, so the graph methods get an embryo.
        on_graph = [name for name in names if name in ("pseudotime", "embed")]
        inputs = {
            "planted screens": (screens, names),
            "repeated screens": (repeated(screens, 140_000), [name for name in names if name not in on_graph]),
            "simulated embryo": (iw.datasets.simulated_embryo(60_000), on_graph),
        }
        for title, (adata, timed) in inputs.items():
            iw.response_scores(adata, {"IFN": ["ISG15", "AXIN2"]}, progress=False)  # something to share
            adata.obsm["X_flat"] = np.random.default_rng(0).random((adata.n_obs, 2))
            adata.write_h5ad(Path(folder) / "cells.h5ad")
            times = {name: [seconds(code, folder, prepare) if code else None for code in CALLS[name]] for name in timed}
            show(pd.DataFrame(times, index=["iris_widgets", "scanpy"]).T.rename_axis(f"{title}, {adata.n_obs:,} cells"))


if __name__ == "__main__":
    main()
