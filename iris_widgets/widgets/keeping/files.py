"""The files in a folder of kept clicks: one h5ad file for each setting, and a subfolder for each model."""

import json
import shutil
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

import anndata
from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.saving import replacing, write_h5ad
from iris_widgets.errors import InputError
from iris_widgets.model.model import Model, saved_hash

Records = Mapping[str, store.Excerpt | None]
"""Records by key, with None for one that was removed."""
MOST_KEPT = 10
_CLICKS, _MODEL = "iris_clicks_", "iris_model"
_COLUMNS, _MAPS, _REMOVED = "columns", "maps", "removed"


def clicks_file(folder: Path, setting: str) -> Path:
    """Name the file of a setting."""
    return folder / f"{_CLICKS}{setting}.h5ad"


def clicks_files(folder: Path, cells: str = "") -> list[Path]:
    """List the files, oldest first: all, or those made on the cells of a digest."""
    return _oldest_first(folder.glob(f"{_CLICKS}{cells}*.h5ad"))


def write_records(records: Records, file: Path) -> None:
    """Put everything into `uns`. As `obs`, the columns would need names, which take longest to write."""
    there = {key: own for key, own in records.items() if own}
    uns = {
        keys.UNS: {"format_version": store.FORMAT_VERSION} | {key: own.stored for key, own in there.items()},
        _COLUMNS: {name: values for own in there.values() for name, values in own.obs.items()},
        _MAPS: {name: values for own in there.values() for name, values in own.obsm.items()},
        _REMOVED: json.dumps([key for key in records if key not in there]),
    }
    with replacing(file) as scratch:
        write_h5ad(AnnData(uns=uns), scratch)


def read_records(file: Path) -> Records:
    """Read that, or a file of release 0.3.0, which has its columns and maps in `obs` and `obsm`."""
    try:
        kept = anndata.read_h5ad(file)
        records = store.excerpts_of(kept, kept.uns.get(_COLUMNS, kept.obs), kept.uns.get(_MAPS, kept.obsm))
        return dict.fromkeys(json.loads(kept.uns.get(_REMOVED, "[]"))) | records
    except (OSError, KeyError) as error:
        raise InputError(f"{file} is damaged, so its clicks cannot come back. Move it, or delete it.") from error


def model_folder(folder: Path, model: Model) -> Path:
    """Name the subfolder of a model."""
    return folder / f"{_MODEL}_{model.hash[:12]}"


def kept_model(folder: Path, wanted: str) -> Path | None:
    """Find the subfolder with the model of a hash."""
    return next((own for own in folder.glob(f"{_MODEL}*") if saved_hash(str(own)) == wanted), None)


def prune(folder: Path) -> None:
    """Delete all but the latest files and models. Each file has all the clicks that still stood when it was written."""
    for file in clicks_files(folder)[:-MOST_KEPT]:
        file.unlink()
    for model in _oldest_first(folder.glob(f"{_MODEL}_*"))[:-MOST_KEPT]:
        shutil.rmtree(model)


def set_aside(folder: Path) -> Path:
    """Move the files to a subfolder, with copies of the models, which may be in use. Return that."""
    (aside := folder / f"until {datetime.now():%Y-%m-%d %H.%M.%S.%f}").mkdir()
    for model in folder.glob(f"{_MODEL}*"):
        shutil.copytree(model, aside / model.name)
    for file in clicks_files(folder):
        file.rename(aside / file.name)
    return aside


def _oldest_first(paths: Iterable[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: path.stat().st_mtime_ns)
