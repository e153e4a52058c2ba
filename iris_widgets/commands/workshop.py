"""Set up a folder for the workshop."""

from importlib.metadata import files
from pathlib import Path

_FIRST = "quickstart.ipynb"


def copy_notebooks(folder: Path) -> list[str]:
    """Copy those notebooks that the folder lacks, so that nobody's work is replaced. Return their names."""
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = [file for file in files("iris_widgets") or [] if file.suffix == ".ipynb"]
    missing = [file for file in notebooks if not (folder / file.name).exists()]
    for file in missing:
        (folder / file.name).write_bytes(file.read_binary())
    return [file.name for file in missing]


def open_lab(folder: Path) -> int:
    """Run this environment's JupyterLab until it is shut down."""
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{_FIRST}"])
    return 0
