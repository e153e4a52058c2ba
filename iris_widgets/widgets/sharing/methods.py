"""Write the methods of an AnnData's results, from the parameters stored beside them."""

import platform
from collections.abc import Callable, Collection
from importlib.metadata import version
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import cells_behind, out_of_date
from iris_widgets.data.columns import check_anndata
from iris_widgets.data.simulated import simulated_share

_SENTENCES = {
    keys.PREDICTION_RECORD: "Signaling states were called with IRIS (Hutchins et al., Nature Methods 2026), as "
    "implemented in iris_widgets; a probability above 0.5 was a call",
    keys.RESPONSE_RECORD: "A response score was the weighted sum of the log-normalised counts of response genes",
    keys.EMBEDDING_RECORD: "The cells were embedded from their nearest neighbours",
    keys.LEIDEN_RECORD: "The cells were clustered with igraph's Leiden algorithm",
    keys.PSEUDOTIME_RECORD: "The cells were ordered on their diffusion map",
    keys.EVALUATION_RECORD: "Calls were compared with held-out labels by AUROC, average precision and F1",
    keys.AUDIT_RECORD: "Calls were made again with the unmeasured genes filled with 0, 1 and 10 counts",
    keys.SWEEP_RECORD: "Architectures were ranked by their mean held-out average precision",
    keys.CARRY_OVER_RECORD: "False-positive rates with and without earlier exposure were compared by Fisher's test",
    keys.DIVERSITY_RECORD: "The conditions' mean expression was correlated, and clustered by Ward's method",
    keys.SALIENCY_RECORD: "A gene's saliency was the mean gradient of the log odds, times its standard deviation",
    keys.ABLATION_RECORD: "Genes were resampled across the cells in rank order, and the AUROC was followed",
    keys.ENRICHMENT_RECORD: "Gene sets were tested on the saliency by GSEApy's pre-ranked GSEA",
    keys.HISTORY_RECORD: "Trends along lineages were tested by Spearman's correlation, and the order of "
    "combinations by one-sided Mann-Whitney tests, with cells as units and Benjamini-Hochberg correction",
    keys.USAGE_RECORD: "Each combination's enrichment in each group was tested by Fisher's one-sided test",
    keys.GROUPS_RECORD: "Each pathway's enrichment in each group was tested by Fisher's one-sided test",
    keys.RECEPTORS_RECORD: "Calls in cells with and without a receptor were compared by Fisher's test, and by "
    "Mantel and Haenszel's within tenths of sequencing depth",
    keys.MARKERS_RECORD: "Markers were found by two-sided Mann-Whitney tests on counts per 10,000",
    keys.PROTOCOL_RECORD: "A protocol was proposed, as a hypothesis, from the calls along a lineage",
    keys.COMPARISON_RECORD: "The protocol was compared, step by step, with a published one",
    keys.DESIGN_RECORD: "The conditions of a screen were designed",
    keys.PLATES_RECORD: "The conditions were laid out on plates",
    keys.SCREEN_RECORD: "Cells were labelled through their sample barcodes; unmatched ones stayed unlabelled",
    keys.SIGNALS_RECORD: "External ligands were sought in a ligand-receptor-factor-target network, after exFINDER "
    "(He et al.)",
    keys.PAIRS_RECORD: "Ligand-target pairs were clustered by k-means",
    keys.PROCESSES_RECORD: "The network's genes were tested for enrichment in GO biological processes",
    keys.CRITICALITY_RECORD: "Each group's index of criticality was computed after BioTIP",
    keys.RECOVERY_RECORD: "Each group was removed in turn, and its ligands were sought as external",
}
_FILES = {"published", "counts", "barcodes", "conditions", "gene_sets", "database", "senders"}
_NOT_SETTINGS = {"cells", "other", "key_added", "number", "after", "unreachable", "ordered", "space", *_FILES}
_LIBRARIES = ("anndata", "numpy", "scipy", "scikit-learn", "torch", "scanpy", "scvi-tools", "gseapy", "igraph")
_MOST_LISTED = 24


def methods_text(adata: AnnData) -> str:
    """Describe how the results in an AnnData were made, with parameters and versions, as a draft for a paper.

    It names no file. Parameters have the names of the functions' arguments.
    """
    check_anndata(adata)
    return methods_of(adata, _SENTENCES, lambda _text: True)


def methods_of(adata: AnnData, kinds: Collection[str], may_show: Callable[[str], bool]) -> str:
    """Describe some kinds of record, with those parameters whose text may be shown."""
    records = [(kind, r) for kind in _SENTENCES if kind in kinds for r in store.read_all(adata, kind).values()]
    lines = ["The cells are simulated."] * bool(simulated_share(adata))
    for kind, record in records:
        params = record.params
        sentence = "The cells were ordered by a given column" if params.get("column") else _SENTENCES[kind]
        settings = params["arguments"] | params.get("options", {}) if "arguments" in params else params
        own = {} if kind == keys.PREDICTION_RECORD else settings
        sentence += ", in the user's own tables" * bool(settings.get("database"))
        sentence += ", among those of a second data set" * bool(params.get("senders"))
        stale = out_of_date(cells_behind(record, adata), record)
        lines.append(f"{sentence}{_listed(own, may_show)}.{' This result is out of date.' * bool(stale)}")
        if "model" in params:
            lines.append(_model(params["model"], may_show))
    made_with = sorted({record.version for _, record in records if record.version}) or [version("iris_widgets")]
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    lines.append(
        f"The results are from iris_widgets {' and '.join(made_with)}. "
        f"This text was written under Python {platform.python_version()}, with {libraries}."
    )
    return "\n\n".join(dict.fromkeys(lines)) + "\n"


def _model(model: dict[str, Any], may_show: Callable[[str], bool]) -> str:
    facts = model["provenance"]
    pathways = ", ".join(p["name"] + " (unreliable)" * bool(p["unreliable"]) for p in model["pathways"])
    text = f"The model {model['hash'][:12]} reads {pathways} from {model['genes']:,} genes. "
    if "checkpoints" in facts:
        return f"{text}It was read from scANVI checkpoints."
    settings = {"recipe": "fast"} | facts["arguments"] | {"pathways": None, "use_screens": None}
    query = ", and unlabelled query cells" * bool(facts["query"])
    simulated = " simulated" * model["simulated"]
    screens = f"{len(facts['screens'])} screen{'s' * (len(facts['screens']) != 1)}"
    return (
        f"{text}It was trained on {facts['labelled_cells']:,} labelled{simulated} cells of {screens}"
        f"{query}{_listed(settings, may_show)}."
    )


def _listed(settings: dict[str, Any], may_show: Callable[[str], bool]) -> str:
    given = [
        f"{name} = {_written(value)}"
        for name, value in settings.items()
        if name not in _NOT_SETTINGS and value not in (None, "", [], {})
    ]
    return f" ({'; '.join(shown)})" if (shown := list(filter(may_show, given))) else ""


def _written(value: Any) -> str:
    if isinstance(value, dict):
        unweighted = all(isinstance(entry, float) and entry == 1 for entry in value.values())
        value = list(value) if unweighted else [f"{key}: {_written(entry)}" for key, entry in value.items()]
    if not isinstance(value, list):
        return str(value)
    rest = f" and {len(value) - _MOST_LISTED:,} more" if len(value) > _MOST_LISTED else ""
    return f"[{', '.join(map(_written, value[:_MOST_LISTED]))}{rest}]"
