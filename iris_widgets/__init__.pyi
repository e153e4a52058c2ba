from . import charts, datasets
from .data.saving import save
from .data.selection import select
from .errors import InputError, IrisWarning
from .external.criticality import criticality
from .external.database import signal_database
from .external.recovery import sender_recovery
from .external.signals import Signals, adjust_signals, external_signals
from .external.summaries import signal_pairs, signal_processes, transition_network
from .external.targets import signal_targets
from .histories.clusters import leiden, name_clusters
from .histories.embedding import embed
from .histories.history import History, history
from .histories.markers import markers
from .histories.pseudotime import pseudotime
from .histories.responders import pathway_enrichment, receptor_enrichment
from .histories.usage import code_usage
from .model.coverage import Coverage
from .model.loading import load_model
from .model.many import train_many
from .model.model import Model
from .model.prediction import predict
from .model.training import train
from .protocols.comparison import Comparison, compare_protocols
from .protocols.design import design_screen
from .protocols.editing import edit_protocol, export_protocol, stored_protocol
from .protocols.plates import export_plate_map, plate_map
from .protocols.proposal import propose_protocol
from .protocols.published import read_protocol
from .protocols.screen_files import read_screen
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
from .widgets.sharing.methods import methods_text
from .widgets.sharing.page import Page, export_html

__version__: str
__all__ = [
    "Ablation",
    "Comparison",
    "Coverage",
    "Diversity",
    "Evaluation",
    "Explorer",
    "GeneAudit",
    "History",
    "InputError",
    "IrisWarning",
    "Model",
    "Page",
    "Signals",
    "Sweep",
    "ablation",
    "adjust_signals",
    "audit_genes",
    "carry_over",
    "charts",
    "code_usage",
    "compare_protocols",
    "condition_diversity",
    "criticality",
    "datasets",
    "design_screen",
    "edit_protocol",
    "embed",
    "enrichment",
    "evaluate",
    "evaluate_model",
    "export_html",
    "export_plate_map",
    "export_protocol",
    "external_signals",
    "history",
    "leiden",
    "load_model",
    "markers",
    "methods_text",
    "name_clusters",
    "pathway_enrichment",
    "plate_map",
    "predict",
    "propose_protocol",
    "pseudotime",
    "read_gene_sets",
    "read_protocol",
    "read_screen",
    "receptor_enrichment",
    "response_scores",
    "saliency",
    "save",
    "select",
    "sender_recovery",
    "signal_database",
    "signal_pairs",
    "signal_processes",
    "signal_targets",
    "stored_protocol",
    "sweep",
    "train",
    "train_many",
    "transition_network",
]
