from .checks import carry_over, diversity, fills, gene_matches, sweep
from .evaluations import curves, matched, metrics, seeds, wins
from .genes import ablation, enrichment, saliency

__all__ = [
    "ablation",
    "carry_over",
    "curves",
    "diversity",
    "enrichment",
    "fills",
    "gene_matches",
    "matched",
    "metrics",
    "saliency",
    "seeds",
    "sweep",
    "wins",
]
