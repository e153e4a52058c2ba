"""Find and read scvi-tools' scANVI files, from release 0.20.3 to 1.x. It imports neither scvi-tools nor torch."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from iris_widgets.data.columns import as_text
from iris_widgets.data.labels import CONTROL, STIMULATED, pathway_of_column, usual_meaning
from iris_widgets.data.screens import label_shortage
from iris_widgets.errors import InputError, listed
from iris_widgets.model.inference import Layer, check_layers
from iris_widgets.model.model import Pathway
from iris_widgets.model.paper.layers import classifier_layers, decoder_layers
from iris_widgets.model.paper.torch_file import Array, ForeignCodeError, read_torch_file

MOST_CHECKPOINTS = 64
_FILE = "*model.pt"  # scvi-tools can put a prefix before the name

_ONLY = {"encode_covariates": False, "log_variational": True, "use_labels_groups": False}
"""Options whose other values make a prediction depend on more than the log counts, or change its form."""


class OtherModelError(InputError):
    """The file holds a model of scvi-tools, but not scANVI."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """One pathway's scANVI model.

    Attributes
    ----------
    stimulated
        The class that means so.
    decoder
        Its hidden layers have rows for the covariates after those for their input.
    categories
        How many values the batch and each categorical covariate have.
    """

    file: Path
    pathway: Pathway
    stimulated: str
    genes: list[str]
    layers: tuple[Layer, ...]
    decoder: tuple[Layer, ...]
    latent: int
    categories: list[int]
    screens: list[str]
    cells: int
    version: str


def find_checkpoints(path: Path) -> list[Path]:
    """List the scANVI files at a path: the file itself, a folder's own, or those up to three folders down."""
    if path.is_file():
        return [path] if path.suffix in (".pt", ".pth") else []
    found = sorted(path.glob(_FILE)) or sorted(file for depth in (1, 2, 3) for file in path.glob("*/" * depth + _FILE))
    found = [file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts)]
    if len(found) > MOST_CHECKPOINTS:
        raise InputError(f"{path} holds {len(found)} checkpoints, and the limit is {MOST_CHECKPOINTS}. Go further in.")
    return found


def read_checkpoint(file: Path, name: str | None = None, stimulated: str | None = None) -> Checkpoint:
    """Read a file. The pathway's `name` and the class that means `stimulated` are by default taken from it."""
    try:
        return _interpret(file, read_torch_file(file), name, stimulated)
    except InputError:
        raise
    except ForeignCodeError as error:
        raise InputError(
            f"{file} asks to run {error}, which no scANVI checkpoint needs. Nothing was run. "
            "Do not open it with scvi-tools or torch; ask its author for a plain model.save()."
        ) from error
    except (OSError, BadZipFile, pickle.PickleError, EOFError, LookupError, TypeError, ValueError, AttributeError) as e:
        raise InputError(
            f"{file} is damaged, or is not a scANVI checkpoint of scvi-tools 0.20 or later ({e}). Copy it again; "
            "a clone of a model hub needs `git lfs pull`."
        ) from e


def _interpret(file: Path, saved: dict[str, Any], name: str | None, stimulated: str | None) -> Checkpoint:
    attributes, state = saved["attr_dict"], saved["model_state_dict"]
    registry, arguments = attributes["registry_"], attributes["init_params_"]
    if registry["model_name"] != "SCANVI":
        raise OtherModelError(
            f"{file} holds a {registry['model_name']} model, which has no classifier for a pathway. "
            "Choose the scANVI folders."
        )
    options = arguments["non_kwargs"] | {key: v for group in arguments["kwargs"].values() for key, v in group.items()}
    _check_options(file, options)
    fields = {key: field["state_registry"] for key, field in registry["field_registries"].items()}
    unlabelled = as_text(fields["labels"]["unlabeled_category"])
    classes = [label for label in _texts(fields["labels"]["categorical_mapping"]) if label != unlabelled]
    on = _stimulated_class(file, classes, stimulated)

    pathway, genes = (
        Pathway(name or pathway_of_column(fields["labels"]["original_key"]), None, None),
        _texts(saved["var_names"]),
    )
    if labels := _texts(attributes.get("labels_", [])):  # only later releases keep them
        sizes = labels.count(classes[on]), labels.count(classes[1 - on])
        pathway = Pathway(pathway.name, *sizes, label_shortage(*sizes))
    norm, screens = options.get("use_layer_norm"), _texts(fields["batch"]["categorical_mapping"])
    layers = classifier_layers(state, on, norm in ("encoder", "both"))
    check_layers(layers, len(genes))
    return Checkpoint(
        file,
        pathway,
        classes[on],
        genes,
        layers,
        decoder_layers(state, norm in ("decoder", "both")),
        len(state["z_encoder.mean_encoder.bias"]),
        [len(screens), *fields["extra_categorical_covs"].get("n_cats_per_key", [])],
        screens,
        int(fields["X"]["n_obs"]),
        str(registry["scvi_version"]),
    )


def _check_options(file: Path, options: dict[str, Any]) -> None:
    odd = [key for key, usual in _ONLY.items() if options.get(key, usual) != usual]
    odd += [key for key in ("extra_encoder_kwargs", "extra_decoder_kwargs") if options.get(key)]
    odd += set(options.get("classifier_parameters") or ()) - {"n_layers", "n_hidden", "dropout_rate", "logits"}
    if odd:
        raise InputError(
            f"{file} was trained with its own {listed(odd)}, which iris_widgets cannot reproduce. "
            "Train it again with scvi-tools' default for that, or with iw.train."
        )


def _stimulated_class(file: Path, classes: list[str], told: str | None) -> int:
    if len(classes) != 2:
        raise InputError(
            f"{file} tells {listed(classes)} apart, and a pathway's model has two classes, stimulated and control. "
            "Choose a folder that was trained on one pathway's labels."
        )
    meanings = [usual_meaning(label) for label in classes]
    if told in classes:
        return classes.index(str(told))
    if told is None and meanings.count(STIMULATED) == 1:
        return meanings.index(STIMULATED)
    if told is None and meanings.count(CONTROL) == 1:
        return 1 - meanings.index(CONTROL)
    raise InputError(
        f"Which class of {file} means stimulated? It has {listed(classes)}. "
        "Say so with iw.load_model({name: (folder, value)})."
    )


def _texts(values: Array | list[Any]) -> list[str]:
    return [as_text(value) for value in (values.values if isinstance(values, Array) else np.ravel(values).tolist())]
