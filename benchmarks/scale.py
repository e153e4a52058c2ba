"""Time and memory for up to a million cells on disk: python -m benchmarks.scale [cells ...].

The cells are the planted screens, resampled. Each run is a fresh process. Its memory is the peak
resident size, less that after the imports and before the store is opened. It needs Linux and 10 GB of disk.
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import anndata
import h5py
import pandas as pd
import zarr
from anndata import AnnData

import iris_widgets as iw
from benchmarks.inputs import planted_screens, repeated, show

_PART = 50_000
_PROGRAM = """
import time, anndata, torch, dask.array, distributed, iris_widgets as iw
def gigabytes(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0]) / 1e6
if __name__ == "__main__":
    model, client = iw.load_model("model"), {client}
    before, start = gigabytes("VmRSS:"), time.perf_counter()
    adata = {opening}
    {call}
    print(time.perf_counter() - start, gigabytes("VmHWM:") - before)
"""
_BACKED, _LAZY = 'anndata.read_h5ad("cells.h5ad", backed="r")', 'anndata.experimental.read_lazy("cells.zarr")'
_PREDICT = "iw.predict(adata, model, client=client, progress=False)"
_TRAIN = 'iw.train(adata, use_screens=["b", "cd4", "dc", "nk"], query=adata, progress=False)'
_CLUSTER = 'distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)'
RUNS = {
    "predict, backed h5ad": (_BACKED, _PREDICT, None),
    "predict, lazy Zarr": (_LAZY, _PREDICT, None),
    "predict, lazy Zarr, two Dask workers": (_LAZY, _PREDICT, _CLUSTER),
    "train, backed h5ad": (_BACKED, _TRAIN, None),
    "train, lazy Zarr": (_LAZY, _TRAIN, None),
}


def write_stores(part: AnnData, cells: int, folder: Path) -> None:
    """Write the same cells as h5ad and as Zarr, a part at a time."""
    obs = pd.concat([part.obs] * (cells // _PART)).set_axis([str(row) for row in range(cells)])
    shutil.rmtree(folder / "cells.zarr", ignore_errors=True)
    with h5py.File(folder / "cells.h5ad", "w") as file:
        for group in (file, zarr.open_group(folder / "cells.zarr", mode="w")):
            anndata.io.write_elem(group, "/", AnnData(obs=obs, var=part.var))
            anndata.io.write_elem(group, "X", part.X, dataset_kwargs={"indptr_dtype": "int64", "chunks": (2**20,)})
            for _ in range(cells // _PART - 1):
                anndata.io.sparse_dataset(group["X"]).append(part.X)
    zarr.consolidate_metadata(folder / "cells.zarr")


def measure(opening: str, call: str, client: str | None, folder: Path) -> list[float]:
    (folder / "run.py").write_text(_PROGRAM.format(opening=opening, call=call, client=client))
    return list(map(float, subprocess.check_output([sys.executable, "run.py"], cwd=folder, text=True).split()))


def main() -> None:
    warnings.simplefilter("ignore")
    screens = planted_screens()
    part = repeated(screens, _PART)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        iw.train(screens, progress=False).save(folder / "model")
        for cells in map(int, sys.argv[1:] or (100_000, 500_000, 1_000_000)):
            write_stores(part, cells, folder)
            results = {title: measure(*run, folder) for title, run in RUNS.items()}
            show(pd.DataFrame(results, index=["seconds", "extra GB"]).T.rename_axis(f"{cells:,} cells"))


if __name__ == "__main__":
    main()
