"""Take the Explorer through its states in JupyterLab, and save each in light and dark to screenshots/.

Run from the repository's root: python -m scripts.screenshots. Arguments such as `checks` pick walks.
It also renews docs/explorer.png.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from scripts.screenshots import analyses, steps
from scripts.screenshots.camera import FOLDER
from tests.browser.lab import running_lab


def main() -> None:
    walks = steps.WALKS | analyses.WALKS
    for theme in ("Light", "Dark"):
        with tempfile.TemporaryDirectory() as folder, running_lab(Path(folder)) as lab:
            for walk in [walk for walk in walks if walk.__name__ in sys.argv or len(sys.argv) == 1]:
                with lab.notebook(walks[walk], height=1600, scale=1.5) as notebook:
                    notebook.theme(theme)
                    walk(notebook)
    if len(sys.argv) == 1:
        shutil.copy(FOLDER / "light-07-history.png", "docs/explorer.png")


if __name__ == "__main__":
    main()
