"""Find where an Explorer's clicks are kept by default: among its notebook's checkpoints."""

import hashlib
import os
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

from anndata import AnnData
from IPython import get_ipython

from iris_widgets.data.columns import cells_digest
from iris_widgets.widgets.keeping.files import clicks_files

_opened = Counter[str]()


def notebook_folder(adata: AnnData) -> Path | None:
    """Return the folder of the running cell's next Explorer, or None unless a Jupyter server runs it for a notebook.

    A cell keeps its id when its notebook is renamed or duplicated. The new name starts from a copy of what the old one
    has of these cells.
    """
    notebook, request = os.environ.get("JPY_SESSION_NAME"), getattr(get_ipython(), "parent_header", None) or {}
    if not (notebook and Path(notebook).is_absolute() and (cell := request.get("metadata", {}).get("cellId"))):
        return None
    _opened[run := request["header"]["msg_id"]] += 1
    explorer = hashlib.sha256(f"{cell} {_opened[run]}".encode()).hexdigest()[:12]
    home = Path(notebook).parent / ".ipynb_checkpoints" / "iris_widgets" / explorer
    folder, others = home / Path(notebook).stem, list(home.glob("*"))
    if folder not in others and (others := [other for other in others if clicks_files(other, cells_digest(adata))]):
        newest = max(others, key=lambda other: other.stat().st_mtime)
        with suppress(OSError):  # the first click reports a folder that cannot be written
            shutil.copytree(newest, folder, ignore=shutil.ignore_patterns("until *"))
    return folder
