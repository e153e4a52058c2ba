"""Open a model, whichever program wrote it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from iris_widgets.data.saving import StrPath
from iris_widgets.errors import InputError, listed
from iris_widgets.model.model import DESCRIPTION, Model, read_model
from iris_widgets.model.paper.checkpoint import Checkpoint, find_checkpoints, read_checkpoint

ModelSource = StrPath | Sequence[StrPath] | Mapping[str, StrPath | tuple[StrPath, str]]


def load_model(path: ModelSource) -> Model:
    """Read a model that `Model.save` wrote, or scvi-tools' scANVI folders. No code in the files is run.

    Parameters
    ----------
    path
        The folder of a saved model. For scANVI, which has one folder per pathway: one of them, the
        folder that holds them, a list of them, or each pathway's, as in `{"Wnt": folder}`. Give
        `(folder, "LPS")` if the classes do not say which one means stimulated.
    """
    if isinstance(path, str | os.PathLike):
        if found := checkpoints_in(path):
            return _of_checkpoints([read_checkpoint(file) for file in found])
        return read_model(Path(path).expanduser().resolve())
    entries = list(path.items()) if isinstance(path, Mapping) else [(None, each) for each in _sequence(path)]
    if not entries:
        raise InputError("No folder was given. Name at least one scANVI folder.")
    chosen = []
    for name, entry in entries:
        folder, *stimulated = (entry,) if isinstance(entry, str | os.PathLike) else _sequence(entry)
        if len(found := checkpoints_in(folder)) != 1:
            raise InputError(
                f"{folder} holds {len(found)} scANVI checkpoints. Give one pathway's folder, which has a model.pt."
            )
        chosen.append(read_checkpoint(found[0], name, str(stimulated[0]) if stimulated else None))
    return _of_checkpoints(chosen)


def source_of(summary: Mapping[str, Any]) -> ModelSource | None:
    """Say what `load_model` needs to read a model again, if it is in files at all."""
    checkpoints = summary["provenance"].get("checkpoints", {})
    return summary["path"] or {name: (file, on) for name, (file, on) in checkpoints.items()} or None


def checkpoints_in(path: StrPath) -> list[Path]:
    """List the scANVI files that a path stands for, unless it is a saved model."""
    resolved = Path(path).expanduser().resolve()
    return [] if (resolved / DESCRIPTION).is_file() else find_checkpoints(resolved)


def _sequence(value: object) -> Sequence[StrPath]:
    if not isinstance(value, Sequence) or not all(isinstance(each, str | os.PathLike) for each in value):
        raise InputError(f"Expected a folder or a list of folders, not {value!r}.")
    return value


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
