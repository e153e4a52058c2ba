"""What the walks share."""

from pathlib import Path
from typing import Any

from tests.browser.lab import button

FOLDER = Path("screenshots")
LINEAGE = ["Epiblast", "Primitive streak", "Nascent mesoderm", "Cardiac mesoderm", "Cardiomyocytes"]


def shoot(notebook: Any, name: str) -> None:
    notebook.page.wait_for_timeout(500)
    notebook.explorer().screenshot(path=FOLDER / f"{notebook.theme_name}-{name}.png")


def run(explorer: Any, section: str, action: str) -> None:
    button(explorer, section).click()
    button(explorer, action).click()
    explorer.locator(".iw-figure :is(svg, canvas)").first.wait_for(timeout=180_000)
    explorer.get_by_role("progressbar").wait_for(state="detached", timeout=180_000)
