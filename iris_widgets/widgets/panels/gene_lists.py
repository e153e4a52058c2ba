"""The response genes of each pathway: built in, typed, or read from a spreadsheet."""

from collections.abc import Callable

from iris_widgets.data import keys, store
from iris_widgets.data.pathways import RESPONSE_GENES, plain_name
from iris_widgets.errors import InputError, listed
from iris_widgets.model.calls import score_records
from iris_widgets.signatures.gene_files import format_genes, parse_genes, read_gene_sets
from iris_widgets.signatures.gene_sets import Weights, match_sets, weighted_sets
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.session import Part, Session, State, memoised

MOST_PATHWAYS = 50
_BUILT_IN = weighted_sets(RESPONSE_GENES)


def gene_lists(session: Session) -> State:
    """Describe each set, and how much of it the explored cells measure."""
    return _described(session, tuple((name, tuple(genes.items())) for name, genes in all_sets(session).items()))


@memoised
def _described(session: Session, _sets: object) -> State:
    sets, counts, scored = all_sets(session), catalogue.own_counts(session), _scored(session)
    matched = None if isinstance(counts, str) else match_sets(counts.genes, list(sets.values()))
    rows = [
        {
            "pathway": name,
            "text": format_genes(genes),
            "builtIn": name in _BUILT_IN,
            "edited": genes != _BUILT_IN.get(name),
            "outdated": scored.get(name, genes) != genes,
            "matched": matched
            and {"found": matched.found[at], "total": matched.total[at], "missing": matched.missing[at][:20]},
        }
        for at, (name, genes) in enumerate(sets.items())
    ]
    return {"sets": rows}


def all_sets(session: Session) -> dict[str, Weights]:
    """Return the built-in sets, under those that were scored from code, under those that were set here."""
    return _BUILT_IN | _scored(session) | dict(session.choices.get("gene_sets", {}))


def own_sets(session: Session) -> dict[str, Weights] | None:
    """Return the sets that differ from the built-in ones, as a `genes` argument."""
    return {name: genes for name, genes in all_sets(session).items() if genes != _BUILT_IN.get(name)} or None


def set_genes(session: Session, pathway: str, text: str, replace: bool = False) -> None:
    """Set a pathway's genes, or add a pathway."""
    if not (genes := parse_genes(text)):
        raise InputError("Type at least one gene, as in HES1 2, HEY1.")
    _keep(session, {pathway.strip(): genes}, replace, set_genes, pathway=pathway, text=text)


def read_genes(session: Session, path: str, replace: bool = False) -> None:
    """Take the sets of a spreadsheet."""
    sets = read_gene_sets(typed_path(path))
    if _keep(session, sets, replace, read_genes, path=path):
        session.tell("success", f"Read the genes of {listed(sets)}.")


def forget_genes(session: Session, pathway: str, confirmed: bool = False) -> None:
    """Go back to a pathway's built-in genes, or remove one that has none, with the score from the user's."""
    if not confirmed:
        text = f"Discard your genes for {pathway!r}, and any score from them?"
        session.ask(text, "Discard them", forget_genes, pathway=pathway, confirmed=True)
        return
    session.choose(
        gene_sets={name: own for name, own in session.choices.get("gene_sets", {}).items() if name != pathway}
    )
    if _scored(session).get(pathway) != _BUILT_IN.get(pathway):
        store.remove(session.adata, keys.named(keys.RESPONSE_RECORD, pathway))


def _keep(
    session: Session, sets: dict[str, Weights], replace: bool, again: Callable[..., None], **arguments: str
) -> bool:
    """Store sets under the names that their pathways have here, but ask before that replaces the user's own."""
    current, own = all_sets(session), own_sets(session) or {}
    known = {plain_name(name): name for name in current}
    named = {name if name in current else known.get(plain_name(name), name): genes for name, genes in sets.items()}
    if len(named) < len(sets):
        raise InputError(f"Some of {listed(sets)} are one pathway under two names. Spell it one way.")
    if len(current | named) > MOST_PATHWAYS:
        raise InputError(
            f"That would make {len(current | named):,} pathways, and the limit is {MOST_PATHWAYS}. Use fewer."
        )
    keys.check_pathway_names(current | named)
    if not replace and (lost := [name for name, genes in named.items() if own.get(name, genes) != genes]):
        session.ask(
            f"You have other genes for {listed(lost)} already.", "Replace them", again, **arguments, replace=True
        )
        return False
    session.choose(gene_sets=session.choices.get("gene_sets", {}) | named)
    return True


def _scored(session: Session) -> dict[str, Weights]:
    return {record.params["pathway"]: record.params["genes"] for record in score_records(session.adata)}


PARTS: tuple[Part, ...] = (gene_lists,)
ACTIONS = (set_genes, read_genes, forget_genes)
