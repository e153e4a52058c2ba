from .checks import carry_over, diversity, fills, gene_matches, sweep
from .evaluations import curves, matched, metrics, seeds, wins
from .genes import ablation, enrichment, saliency
from .groups import clusters, code_usage, markers, pathway_enrichment
from .histories import code_order, gene_trends, group_order, sample_trends, timeline, trends
from .protocols import barcodes, comparison, design, plates, protocol

__all__ = [
    "ablation",
    "barcodes",
    "carry_over",
    "clusters",
    "code_order",
    "code_usage",
    "comparison",
    "curves",
    "design",
    "diversity",
    "enrichment",
    "fills",
    "gene_matches",
    "gene_trends",
    "group_order",
    "markers",
    "matched",
    "metrics",
    "pathway_enrichment",
    "plates",
    "protocol",
    "saliency",
    "sample_trends",
    "seeds",
    "sweep",
    "timeline",
    "trends",
    "wins",
]
