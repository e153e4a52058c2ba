"""A trained model, and its files: `model.json` and one safetensors file in a folder."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from iris_widgets.data import keys
from iris_widgets.data.saving import StrPath, replacing
from iris_widgets.errors import InputError
from iris_widgets.model.familiarity import Familiarity
from iris_widgets.model.inference import Floats, InputTransform, Layer, Network, check_layers

FORMAT = "iris_widgets model"
SKETCH = "sketch"
FORMAT_VERSION = 2
"""Version 2 only adds to version 1, so one reader serves both."""

DESCRIPTION = "model.json"
_INPUT_TENSORS = ("share", "mean", "loadings", "noise")


@dataclass(frozen=True)
class Pathway:
    """A pathway, the cells that it was learned from, and why it is `unreliable`, if it is.

    The numbers are None for a checkpoint that does not hold them.
    """

    name: str
    stimulated: int | None
    control: int | None
    unreliable: str | None = None


@dataclass(eq=False, repr=False)
class Model:
    """A trained IRIS model. Get one from `train` or `load_model`.

    Attributes
    ----------
    genes
        The genes that it reads, as upper-case human symbols where there are any, unless they are
        `genes_as_written` in another program's file.
    labels
        For each pathway, the numbers of labelled cells and any reason to distrust it.
    importance
        Genes by pathways; each column sums to 1.
    simulated
        Whether it saw simulated cells. If so, it refuses real data.
    provenance
        What it was trained on, how, where and when.
    familiarity
        What its training cells looked like, if that is known.
    path
        Where it was last saved to or loaded from.
    """

    genes: tuple[str, ...]
    labels: tuple[Pathway, ...]
    transform: InputTransform
    networks: tuple[Network, ...]
    importance: Floats
    simulated: bool
    provenance: dict[str, Any]
    familiarity: Familiarity | None = field(default=None, kw_only=True)
    genes_as_written: bool = field(default=False, kw_only=True)
    path: Path | None = field(default=None, kw_only=True)

    @property
    def pathways(self) -> list[str]:
        """The names of the pathways that it calls."""
        return [pathway.name for pathway in self.labels]

    @cached_property
    def hash(self) -> str:
        """A SHA-256 of everything that decides its predictions."""
        return hashlib.sha256(json.dumps(self._architecture()).encode() + self._weights()).hexdigest()

    def summary(self) -> dict[str, Any]:
        """Describe the model in plain values, as it is recorded beside its predictions."""
        return {
            "hash": self.hash,
            "path": str(self.path) if self.path else None,
            "genes": len(self.genes),
            "pathways": [asdict(pathway) for pathway in self.labels],
            "simulated": self.simulated,
            "provenance": {name: fact for name, fact in self.provenance.items() if name != SKETCH},
        }

    def save(self, path: StrPath) -> Path:
        """Write the model to a folder, and return the folder's absolute path.

        A model that is already there is replaced, and stays intact if the write fails.
        """
        folder = Path(path).expanduser().resolve()
        if folder.is_file():
            raise InputError(f"{folder} is a file, and a model is saved as a folder. Choose another name.")
        previous = _weights_file(folder, _read_description(folder)) if (folder / DESCRIPTION).exists() else None
        description = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "hash": self.hash,
            "simulated": self.simulated,
            "provenance": self.provenance,
            "pathways": [asdict(pathway) for pathway in self.labels],
            **self._architecture(),
        }
        folder.mkdir(parents=True, exist_ok=True)
        # The weights are named by the hash, so replacing model.json switches models in one step.
        weights = _weights_file(folder, description)
        with replacing(weights) as scratch:
            scratch.write_bytes(self._weights())
        with replacing(folder / DESCRIPTION) as scratch:
            scratch.write_text(json.dumps(description, indent=1, ensure_ascii=False), encoding="utf-8")
        if previous and previous != weights:
            previous.unlink(missing_ok=True)
        self.path = folder
        return folder

    def __repr__(self) -> str:
        names = ", ".join(label.name + (" (unreliable)" if label.unreliable else "") for label in self.labels)
        return f"<IRIS model{', simulated' if self.simulated else ''}: {names}; {len(self.genes):,} genes>"

    def _architecture(self) -> dict[str, Any]:
        # What version 2 added is left out where it does not apply, so that a version 1 model keeps its hash.
        added = {
            "familiar_within": self.familiarity and self.familiarity.limit,
            "genes_as_written": self.genes_as_written,
        }
        return {
            "input": {"transform": "log1p", "depth": self.transform.depth},
            "networks": [
                {"activations": [layer.activation for layer in network.layers], "heads": list(network.heads)}
                for network in self.networks
            ],
            "genes": list(self.genes),
        } | {key: value for key, value in added.items() if value}

    def _weights(self) -> bytes:
        tensors = {f"input.{name}": getattr(self.transform, name) for name in _INPUT_TENSORS}
        tensors["importance"] = self.importance
        if self.familiarity:
            tensors["profiles"] = self.familiarity.profiles
        for n, network in enumerate(self.networks):
            for i, layer in enumerate(network.layers):
                tensors |= {f"network.{n}.{i}.weight": layer.weight, f"network.{n}.{i}.bias": layer.bias}
        return safetensors.save({name: np.ascontiguousarray(array) for name, array in tensors.items()})


def read_model(folder: Path) -> Model:
    """Read the folder that `Model.save` wrote, given it or one of its files."""
    if folder.is_file() and (folder.name == DESCRIPTION or folder.suffix == ".safetensors"):
        folder = folder.parent
    description = _read_description(folder)
    try:
        model = _assemble(description, safetensors.load_file(_weights_file(folder, description)))
        _check(model, description)
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The model in {folder} is damaged or incomplete ({error}). Copy the whole folder again."
        ) from error
    return replace(model, path=folder)


def saved_hash(path: str) -> str | None:
    """Return the hash of the model that a folder holds now, if it holds one."""
    try:
        return str(_read_description(Path(path)).get("hash"))
    except InputError:
        return None


def _read_description(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        found = f"{folder} has no {DESCRIPTION}" if folder.exists() else f"{folder} does not exist"
        raise InputError(f"{found}. Give the folder that model.save wrote, or scANVI folders with a model.pt.")
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except ValueError as error:
        raise InputError(f"{folder / DESCRIPTION} is damaged ({error}). Copy the whole folder again.") from error
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise InputError(f"{folder / DESCRIPTION} was not written by iris_widgets. Choose another folder.")
    if description.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"The model in {folder} has format {description.get('format_version')}, and this iris_widgets reads "
            f"formats up to {FORMAT_VERSION}. Upgrade iris_widgets."
        )
    return description


def _weights_file(folder: Path, description: dict[str, Any]) -> Path:
    return folder / f"weights-{''.join(filter(str.isalnum, str(description.get('hash'))))[:12]}.safetensors"


def _assemble(description: dict[str, Any], tensors: dict[str, Floats]) -> Model:
    networks = tuple(
        Network(
            tuple(
                Layer(tensors[f"network.{n}.{i}.weight"], tensors[f"network.{n}.{i}.bias"], activation)
                for i, activation in enumerate(network["activations"])
            ),
            tuple(network["heads"]),
        )
        for n, network in enumerate(description["networks"])
    )
    return Model(
        tuple(description["genes"]),
        tuple(Pathway(**pathway) for pathway in description["pathways"]),
        InputTransform(description["input"]["depth"], *(tensors[f"input.{name}"] for name in _INPUT_TENSORS)),
        networks,
        tensors["importance"],
        bool(description["simulated"]),
        dict(description["provenance"]),
        familiarity=Familiarity(tensors["profiles"], description["familiar_within"]) if "profiles" in tensors else None,
        genes_as_written=description.get("genes_as_written", False),
    )


def _check(model: Model, description: dict[str, Any]) -> None:
    if model.hash != description["hash"] or description["input"]["transform"] != "log1p":
        raise ValueError("its contents do not match its hash")
    keys.check_pathway_names(model.pathways, flagged=model.familiarity is not None)
    if model.pathways != list(dict.fromkeys(head for network in model.networks for head in network.heads)):
        raise ValueError("its pathways do not match its networks")
    for network in model.networks:
        check_layers(network.layers, len(model.genes))
