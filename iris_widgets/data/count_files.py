"""Read the counts that a sequencing pipeline wrote."""

import re
import warnings
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.sparse import csr_matrix

from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError

_CELL_RANGER = re.compile(r"(sample_)?(filtered|raw)_(feature|gene)_bc_matri|matrix\.mtx|(outs|count)$")


def read_counts(source: StrPath) -> AnnData:
    """Read an h5ad file, a 10x h5 file, or a 10x folder with a `matrix.mtx`, with all kinds of features."""
    if not (path := Path(source).expanduser()).exists():
        raise InputError(f"There is no file or folder {path.resolve()}. Check the path of the counts.")
    matrices = sorted(path.glob("*matrix.mtx*")) if path.is_dir() else [path] * ("matrix.mtx" in path.name)
    if len({matrix.name.removesuffix(".gz") for matrix in matrices}) != 1 and path.suffix not in (".h5", ".h5ad"):
        raise InputError(f"{path.name} is not a 10x h5 file, an h5ad file or a folder with one matrix.mtx. Give one.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Variable names are not unique")
            if matrices or path.suffix == ".h5ad":
                return _read_mtx(matrices[0]) if matrices else anndata.read_h5ad(path)
            from scanpy import read_10x_h5

            return read_10x_h5(path, gex_only=False)
    except Exception as error:
        raise InputError(f"{path.name} cannot be read ({error}). Use the files as the pipeline wrote them.") from error


def run_name(source: StrPath) -> str:
    """Name a run after its file or, as Cell Ranger names all alike, after its folder."""
    parts = Path(source).expanduser().resolve().parts[::-1]
    return next(re.sub(r"\.h5(ad)?$", "", part) for part in parts if not _CELL_RANGER.match(part))


def _read_mtx(matrix: Path) -> AnnData:
    """Read the three files, zipped or not. scanpy 1.11 takes only some such mixes."""
    from scipy.io import mmread

    def beside(*names: str) -> pd.DataFrame:
        prefix = matrix.name.partition("matrix.mtx")[0]
        files = (matrix.with_name(f"{prefix}{name}.tsv{ending}") for name in names for ending in ("", ".gz"))
        if (file := next(filter(Path.exists, files), None)) is None:
            raise FileNotFoundError(f"there is no {prefix}{names[0]}.tsv beside it")
        return pd.read_csv(file, sep="\t", header=None, dtype=object, na_filter=False)

    features = beside("features", "genes").iloc[:, :3]
    var = features.set_axis(["gene_ids", "name", "feature_types"][: features.shape[1]], axis=1)
    var.index = pd.Index(var.pop("name") if "name" in var else var["gene_ids"]).rename(None)
    obs = pd.DataFrame(index=pd.Index(beside("barcodes")[0]).rename(None))
    return AnnData(csr_matrix(mmread(matrix).T, dtype=np.float32), obs, var)
