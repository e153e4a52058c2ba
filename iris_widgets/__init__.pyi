from . import charts, datasets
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
from .signatures.ablation import Ablation, ablation
from .signatures.enrichment import enrichment
from .signatures.gene_files import read_gene_sets
from .signatures.response import response_scores
from .signatures.saliency import saliency
from .validation.audit import GeneAudit, audit_genes
from .validation.diversity import Diversity, condition_diversity
from .validation.evaluation import Evaluation
from .validation.exposure import carry_over
from .validation.fixed import evaluate_model
from .validation.sweeping import Sweep, sweep
from .validation.testing import evaluate
from .widgets.explorer import Explorer

__version__: str
__all__ = [
    "Ablation",
    "Coverage",
    "Diversity",
    "Evaluation",
    "Explorer",
    "GeneAudit",
    "InputError",
    "IrisWarning",
    "Model",
    "Sweep",
    "ablation",
    "audit_genes",
    "carry_over",
    "charts",
    "condition_diversity",
    "datasets",
    "embed",
    "enrichment",
    "evaluate",
    "evaluate_model",
    "load_model",
    "predict",
    "pseudotime",
    "read_gene_sets",
    "response_scores",
    "saliency",
    "save",
    "select",
    "sweep",
    "train",
    "train_many",
]
