"""Take the Explorer through its states in JupyterLab, and save each in light and dark to screenshots/.

Run from the repository's root: python -m scripts.screenshots. Arguments such as `checks` pick walks.
It also renews the pictures in docs/.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from scripts.screenshots import analyses, steps
from scripts.screenshots.camera import FOLDER
from tests.browser.lab import running_lab

_IN_DOCS = {
    "explorer": "07-history",
    "screens": "01-screens",
    "validation": "22-folds",
    "genes": "31-saliency",
    "histories": "36-Pathways",
    "protocols": "46-protocol",
    "signals": "51-network",
}


def main() -> None:
    walks = steps.WALKS | analyses.WALKS
    for theme in ("Light", "Dark"):
        with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
            for walk in [walk for walk in walks if walk.__name__ in sys.argv or len(sys.argv) == 1]:
                with lab.notebook(walks[walk], height=1600, scale=1.5) as notebook:
                    notebook.theme(theme)
                    walk(notebook)
    for name, state in _IN_DOCS.items():
        if (file := FOLDER / f"light-{state}.png").exists():
            Image.open(file).quantize(method=Image.Quantize.FASTOCTREE).save(f"docs/{name}.png", optimize=True)


if __name__ == "__main__":
    main()
