"""The `iris-widgets` command."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from iris_widgets.commands import doctor, workshop


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return its exit status."""
    parser = argparse.ArgumentParser(prog="iris-widgets")
    commands = parser.add_subparsers(dest="command", required=True)
    teach = commands.add_parser("workshop", help="copy the workshop's notebooks to a folder, and open JupyterLab")
    teach.add_argument("folder", nargs="?", type=Path, default=Path("iris_workshop"))
    teach.add_argument("--no-open", action="store_true", help="only copy the notebooks")
    commands.add_parser("doctor", help="report what is wrong with this installation")
    given = parser.parse_args(arguments)
    if given.command == "doctor":
        return doctor.report()
    folder = given.folder.expanduser().resolve()
    try:
        copied = workshop.copy_notebooks(folder)
    except OSError as error:
        parser.exit(1, f"The notebooks cannot be copied to {folder}: {error.strerror}. Name another folder.\n")
    print(f"Copied {len(copied)} notebooks to {folder}. Any that were there already are unchanged.")
    return 0 if given.no_open else workshop.open_lab(folder)
