"""Open a model, whichever program wrote it."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from iris_widgets.data.columns import as_text
from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError, listed
from iris_widgets.model.model import DESCRIPTION, Model, read_model
from iris_widgets.model.paper.checkpoint import Checkpoint, OtherModelError, find_checkpoints, read_checkpoint

ModelSource = StrPath | Sequence[StrPath] | Mapping[str, StrPath | tuple[StrPath, object]]


def load_model(path: ModelSource) -> Model:
    """Read a model that `Model.save` wrote, or scvi-tools' scANVI folders. No code in the files is run.

    Parameters
    ----------
    path
        The folder of a saved model. For scANVI, which has one folder per pathway: one of them, the
        folder that holds them, a list of them, or each pathway's, as in `{"Wnt": folder}`. If the
        classes do not say which one means stimulated, add it: `{"IFN": (folder, "LPS")}`.
    """
    if isinstance(path, str | os.PathLike):
        if not checkpoints_in(path):
            return read_model(Path(path).expanduser().resolve())
        return _of_checkpoints(_read_all(path))
    if not isinstance(path, Mapping | Sequence) or not path:
        raise InputError(f"Expected a folder, or at least one scANVI folder in a list or dictionary, not {path!r}.")
    if isinstance(path, Sequence):
        return _of_checkpoints([checkpoint for folder in path for checkpoint in _read_all(folder)])
    chosen = []
    for name, entry in path.items():
        folder, on = (
            (entry[0], as_text(entry[1])) if isinstance(entry, tuple | list) and len(entry) == 2 else (entry, None)
        )
        if len(found := _read_all(folder, name, on)) > 1:
            raise InputError(f"{folder} holds {len(found)} scANVI checkpoints. Give the folder of {name} alone.")
        chosen += found
    return _of_checkpoints(chosen)


def source_of(summary: Mapping[str, Any]) -> ModelSource | None:
    """Say what `load_model` needs to read a model again, if it is in files at all."""
    checkpoints = summary["provenance"].get("checkpoints", {})
    return summary["path"] or {name: (file, on) for name, (file, on) in checkpoints.items()} or None


def checkpoints_in(path: StrPath) -> list[Path]:
    """List the scvi-tools files that a path stands for, unless it is a saved model."""
    resolved = Path(path).expanduser().resolve()
    return [] if (resolved / DESCRIPTION).is_file() else find_checkpoints(resolved)


def _read_all(folder: object, name: str | None = None, stimulated: str | None = None) -> list[Checkpoint]:
    """Read the scANVI models in a folder, passing over the scVI models that they were started from."""
    if not isinstance(folder, str | os.PathLike) or not (files := checkpoints_in(folder)):
        raise InputError(f"{str(folder)!r} does not exist, or has no model.pt in or below it. Give a scANVI folder.")
    found = []
    for file in files:
        with suppress(OtherModelError):
            found.append(read_checkpoint(file, name, stimulated))
    return found or [read_checkpoint(files[0])]  # which says what it is instead


def _of_checkpoints(checkpoints: list[Checkpoint]) -> Model:
    names = [checkpoint.pathway.name for checkpoint in checkpoints]
    if twice := next((name for name in names if names.count(name) > 1), None):
        files = [checkpoint.file for checkpoint in checkpoints if checkpoint.pathway.name == twice]
        raise InputError(
            f"Several checkpoints predict {twice}: {listed(files)}. Choose one for each pathway, "
            "as in iw.load_model([folder, ...]), or name them, as in iw.load_model({name: folder, ...})."
        )
    from iris_widgets.model.paper.assembly import assemble

    return assemble(checkpoints)
