"""Every AnnData key that iris_widgets writes."""

from collections.abc import Iterable

from iris_widgets.errors import InputError

PREFIX = "iris"
UNS = "iris"
KEPT = "iris_kept"

SELECTED = "iris_selected"
PSEUDOTIME = "iris_pseudotime"
LEIDEN = "iris_leiden"
CLUSTER = "iris_cluster"
BARCODE = "iris_barcode"
MATCH = "iris_match"
SIMULATED = "iris_simulated"
LINEAGE_MAP = "X_iris_diffmap"
EMBEDDINGS = {"umap": "X_umap", "diffmap": "X_diffmap"}

# Records in uns["iris"]
PREDICTION_RECORD = "prediction"
RESPONSE_RECORD = "response"
PSEUDOTIME_RECORD = "pseudotime"
SELECTION_RECORD = "selection"
EMBEDDING_RECORD = "embedding"
EVALUATION_RECORD = "evaluation"
SWEEP_RECORD = "sweep"
AUDIT_RECORD = "audit"
CARRY_OVER_RECORD = "carryover"
DIVERSITY_RECORD = "diversity"
SALIENCY_RECORD = "saliency"
ABLATION_RECORD = "ablation"
ENRICHMENT_RECORD = "enrichment"
LEIDEN_RECORD = "leiden"
NAMES_RECORD = "names"
HISTORY_RECORD = "history"
USAGE_RECORD = "usage"
GROUPS_RECORD = "groups"
RECEPTORS_RECORD = "receptors"
MARKERS_RECORD = "markers"
PROTOCOL_RECORD = "protocol"
COMPARISON_RECORD = "comparison"
DESIGN_RECORD = "design"
PLATES_RECORD = "plates"
SCREEN_RECORD = "screen"
SIGNALS_RECORD = "signals"
PAIRS_RECORD = "pairs"
PROCESSES_RECORD = "processes"
CRITICALITY_RECORD = "criticality"
TRANSITION_RECORD = "transition"
RECOVERY_RECORD = "recovery"
UNFINISHED_RECORD = "unfinished"
MODEL_RECORD = "model"
EXPLORER_RECORD = "explorer"

_RESERVED = ("code", "pseudotime", "selected", "simulated")


def probability(pathway: str, prefix: str = PREFIX) -> str:
    """Name the column of a pathway's probability."""
    return named(prefix, pathway)


def code(prefix: str = PREFIX) -> str:
    """Name the column of combinations."""
    return named(prefix, "code")


def unfamiliar(prefix: str = PREFIX) -> str:
    """Name the column that flags cells unlike any in training."""
    return named(prefix, "unfamiliar")


def response(pathway: str) -> str:
    """Name the column of a pathway's response score."""
    return f"{probability(pathway)}_response"


def prediction_record(prefix: str = PREFIX) -> str:
    """Name the record of the prediction whose columns start with `prefix`."""
    return named(PREDICTION_RECORD, None if prefix == PREFIX else prefix)


def whole_record(key: str) -> str:
    """Name a record in another's `derived_from`, as no column can be named."""
    return f"{UNS}/{key}"


def named(key: str, name: str | None) -> str:
    """Append a user's name to a key. A slash would nest or fail in an h5ad file, so it becomes `_`."""
    return key if name is None else f"{key}_{name}".replace("/", "_")


def check_name(name: object, what: str) -> None:
    """Refuse a name that cannot be part of a key."""
    if not isinstance(name, str) or not name.strip() or not name.isprintable() or len(name) > 100:
        raise InputError(f"{name!r} cannot be the name of {what}. Use one line of text, of up to 100 characters.")


def check_pathway_names(pathways: Iterable[str], flagged: bool = False) -> None:
    """Refuse pathway names whose columns would collide with each other, or with other keys.

    Only a model by which unfamiliar cells are `flagged` needs that column for itself.
    """
    seen: dict[str, str] = {}
    reserved = (*_RESERVED, "unfamiliar") if flagged else _RESERVED
    for pathway in pathways:
        check_name(pathway, "a pathway")
        column = probability(pathway)
        tail = column.removeprefix(f"{PREFIX}_")
        if tail in reserved or tail.startswith(("pseudotime_", "selected_")) or column.endswith("_response"):
            raise InputError(f"A pathway cannot be called {pathway!r}: obs[{column!r}] is reserved. Rename it.")
        if column in seen:
            raise InputError(f"{seen[column]!r} and {pathway!r} would both be stored as obs[{column!r}]. Rename one.")
        seen[column] = pathway
