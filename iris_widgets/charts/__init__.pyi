from .checks import carry_over, diversity, fills, gene_matches, sweep
from .evaluations import curves, matched, metrics, seeds, wins
from .genes import ablation, enrichment, saliency
from .groups import clusters, code_usage, markers, pathway_enrichment
from .histories import code_order, gene_trends, group_order, sample_trends, timeline, trends
from .networks import signal_network
from .protocols import barcodes, comparison, design, plates, protocol
from .signals import (
    criticality,
    flows,
    ligands,
    sender_recovery,
    signal_expression,
    signal_pairs,
    signal_pathways,
    signal_processes,
)

__all__ = [
    "ablation",
    "barcodes",
    "carry_over",
    "clusters",
    "code_order",
    "code_usage",
    "comparison",
    "criticality",
    "curves",
    "design",
    "diversity",
    "enrichment",
    "fills",
    "flows",
    "gene_matches",
    "gene_trends",
    "group_order",
    "ligands",
    "markers",
    "matched",
    "metrics",
    "pathway_enrichment",
    "plates",
    "protocol",
    "saliency",
    "sample_trends",
    "seeds",
    "sender_recovery",
    "signal_expression",
    "signal_network",
    "signal_pairs",
    "signal_pathways",
    "signal_processes",
    "sweep",
    "timeline",
    "trends",
    "wins",
]
