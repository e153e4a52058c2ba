"""Save so that a failure halfway leaves the previous file intact."""

import os
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import anndata
from anndata import AnnData

from iris_widgets.data import store
from iris_widgets.data.columns import check_anndata
from iris_widgets.data.storage import reads_lazily_from
from iris_widgets.data.watching import watchers
from iris_widgets.errors import InputError
from iris_widgets.progress import Progress, reporting

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch file beside `path`, which takes its place only if the block succeeds."""
    scratch = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def path_text(source: object) -> str | None:
    """Write down an argument that is a path, in full. An object in memory has none."""
    return str(Path(source).expanduser().resolve()) if isinstance(source, str | os.PathLike) else None


def writable_path(path: StrPath, example: str) -> Path:
    """Return the absolute path of a file to write."""
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give a file name, such as {target / example}.")
    if not target.parent.is_dir():
        raise InputError(f"The folder {target.parent} does not exist. Create it, or save elsewhere.")
    return target


def save(adata: AnnData, path: StrPath, *, compression: str | None = None, progress: bool | Progress = True) -> Path:
    """Write the AnnData, with all results and the Explorer's state, to an h5ad file.

    Unlike `write_h5ad`, this leaves an existing file intact if the write fails. It needs room for
    both files meanwhile. Read the file with `anndata.read_h5ad`.

    Parameters
    ----------
    compression
        `"gzip"` or `"lzf"` gives a smaller file, more slowly.

    Returns
    -------
    The absolute path of the file.
    """
    check_anndata(adata)
    target = writable_path(path, "results.h5ad")
    if target.suffix.lower() in {".csv", ".tsv", ".xlsx", ".zarr", ".loom", ".rds", ".ipynb", ".html"}:
        raise InputError(f"This writes an h5ad file, not {target.suffix}. Name it {target.stem}.h5ad.")
    if target.exists() and any(reads_lazily_from(adata, name) for name in (target, Path(path))):
        raise InputError(
            f"The counts are still read lazily from {target.name}, so it must stay. Save under another name."
        )
    backing = adata.filename
    with reporting(progress) as reporter, store.lock:
        for watcher in watchers(adata):
            watcher.look_again()
        reporter.stage(f"Saving {target.name}")
        try:
            with replacing(target) as scratch:
                write_h5ad(adata, scratch, compression)
                reporter.commit()
        finally:
            if backing is not None:  # write_h5ad closes a backed file, and points it at the new one
                adata.file.close()
                adata.file.open(backing)
    return target


def write_h5ad(adata: AnnData, path: Path, compression: str | None = None) -> None:
    """Write a file. Left to its defaults, anndata refuses two things that it reads back well."""
    lenient = anndata.settings.override(allow_write_nullable_strings=True, disallow_forward_slash_in_h5ad=False)
    with lenient, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Forward slashes")
        try:
            adata.write_h5ad(path, compression=compression)
        except (OSError, MemoryError):
            raise
        except Exception as error:
            where = " ".join(getattr(error, "__notes__", []))
            raise InputError(
                f"anndata cannot store part of this object: {error}. {where} "
                "Convert or remove that entry, and save again. No file was changed."
            ) from error
