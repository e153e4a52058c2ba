from . import datasets
from .data.saving import save
from .data.selection import select
from .errors import InputError, IrisWarning
from .history.embedding import embed
from .history.pseudotime import pseudotime
from .model.coverage import Coverage
from .model.loading import load_model
from .model.many import train_many
from .model.model import Model
from .model.prediction import predict
from .model.training import train
from .signatures.response import response_scores
from .widgets.explorer import Explorer

__version__: str
__all__ = [
    "Coverage",
    "Explorer",
    "InputError",
    "IrisWarning",
    "Model",
    "datasets",
    "embed",
    "load_model",
    "predict",
    "pseudotime",
    "response_scores",
    "save",
    "select",
    "train",
    "train_many",
]
