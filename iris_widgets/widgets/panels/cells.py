"""The Cells view: where each cell is drawn, and in which colour."""

import numpy as np
from matplotlib.colors import is_color_like, to_hex
from numpy.typing import NDArray

from iris_widgets.charts import palette
from iris_widgets.data import keys
from iris_widgets.data.columns import as_text, column_names, groups_of, is_number, numbers_of
from iris_widgets.data.embeddings import coordinates, embedding_keys
from iris_widgets.data.expression import own_genes
from iris_widgets.data.labels import CONTROL, STIMULATED, usual_meaning
from iris_widgets.errors import InputError
from iris_widgets.histories import embedding as layouts
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.buffers import packed_floats, packed_index
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels.combinations import combinations_of
from iris_widgets.widgets.session import Part, Session, State, memoised

_TITLES = {"X_umap": "UMAP", "X_diffmap": "Diffusion map", keys.LINEAGE_MAP: "Lineage diffusion map"}
_TITLES |= {"X_tsne": "t-SNE", "X_pca": "PCA", "spatial": "Spatial"}
_SUGGESTIONS = 8
_COMBINATION = "combination:"


def cells(session: Session) -> State:
    """Describe the menus of the Cells view."""
    adata, result = session.adata, catalogue.shown_result(session)
    present, colour = embedding_keys(adata), _shown_colour(session)
    own = {column for _, column in result.columns} | {result.code} if result else set()
    groups = {
        "Pathways": [(_COMBINATION, "Combination")] + [(f"column:{c}", name) for name, c in result.columns]
        if result
        else [],
        "Columns": [(f"column:{c}", c) for c in column_names(adata) if c not in own],
        "Gene": [(colour, colour.removeprefix("gene:"))] if colour.startswith("gene:") else [],
    }
    return {
        "embedding": _shown_embedding(session),
        "embeddings": [{"value": key, "label": _title(key)} for key in present],
        "computable": [{"value": m, "label": _TITLES[key]} for m, key in keys.EMBEDDINGS.items() if key not in present],
        "camera": session.choices.get("camera"),
        "colour": colour,
        "colours": [
            {"label": title, "options": [{"value": value, "label": label} for value, label in options]}
            for title, options in groups.items()
            if options
        ],
        "search": {"text": session.search, "genes": _suggestions(session, session.search)},
    }


def points(session: Session) -> State:
    """Return positions, centred and scaled to fit -1 to 1, and cell types for the tooltip."""
    return _points(session, _shown_embedding(session))


def colouring(session: Session) -> State:
    """Return each cell's group or value, and the legend."""
    return colouring_by(session, _shown_colour(session))


def colouring_by(session: Session, colour: str) -> State:
    """Return the colouring that a value of the menu stands for."""
    version = session.selections_made if colour == f"column:{keys.SELECTED}" else 0
    return _colouring(session, colour, catalogue.shown_result(session), catalogue.chosen_layer(session), version)


def shown_gene(session: Session, name: str) -> str:
    """Return the name under which the cells can be coloured by a gene."""
    if isinstance(counts := catalogue.own_counts(session), str):
        raise InputError(counts)
    names, gene = _gene_names(session, catalogue.chosen_layer(session)), counts.genes.lookup([name])[name]
    if (shown := name if name in names else next((n for n in names if gene and names[n] == gene), None)) is None:
        raise InputError(f"These cells do not measure {name}, so it cannot colour them.")
    return shown


def _title(key: str) -> str:
    return _TITLES.get(key) or key.replace(f"{keys.LINEAGE_MAP}_", "Diffusion map: ").removeprefix("X_")


def _shown_embedding(session: Session) -> str | None:
    present = embedding_keys(session.adata)
    flat = [key for key in present if session.adata.obsm[key].shape[1] <= 3]
    wanted = [session.choices.get("embedding"), keys.EMBEDDINGS["umap"], *flat, keys.EMBEDDINGS["diffmap"]]
    return next((key for key in wanted if key in present), None)


def _shown_colour(session: Session) -> str:
    chosen: str = session.choices.get("colour", "")
    result, (kind, _, name) = catalogue.shown_result(session), chosen.partition(":")
    if (
        (kind == "column" and name in session.adata.obs.columns)
        or (kind == "gene" and name in _gene_names(session, catalogue.chosen_layer(session)))
        or (chosen == _COMBINATION and result)
    ):
        return chosen
    if result:
        return _COMBINATION if result.code and len(result.columns) > 1 else f"column:{result.columns[0][1]}"
    return f"column:{column}" if (column := catalogue.cell_type_column(session)) else ""


@memoised
def _points(session: Session, key: str | None) -> State:
    if key is None:
        return {"embedding": None}
    xy = np.asfortranarray(coordinates(session.adata, key))  # NumPy is slow along rows of two
    placed = np.isfinite(xy.sum(axis=1))
    xy = np.where(placed, xy.T, np.nan).T
    low, high = (np.nanmin(xy, 0), np.nanmax(xy, 0)) if placed.any() else (np.zeros(2), np.ones(2))
    centre, half = (low + high) / 2, np.where(high > low, (high - low) / 2, 1)
    # Diffusion components have arbitrary scales; distances in other embeddings are kept true.
    scale = half if key.startswith((keys.EMBEDDINGS["diffmap"], keys.LINEAGE_MAP)) else np.full(2, half.max())
    column = catalogue.cell_type_column(session)
    types = groups_of(session.adata, column) if column else None
    return {
        "embedding": key,
        "xy": packed_floats((xy - centre) / scale),
        "centre": centre.tolist(),
        "scale": scale.tolist(),
        "extent": (half / scale).tolist(),
        "unplaced": int((~placed).sum()),
        "types": None if types is None else {"labels": types.categories.tolist(), "index": packed_index(types.codes)},
    }


@memoised
def _colouring(
    session: Session, colour: str, result: catalogue.Result | None, _layer: str | None, _version: int
) -> State:
    adata, (kind, _, name) = session.adata, colour.partition(":")
    if result and (colour == _COMBINATION or name == result.code):
        title = "Combination" if result.code else "Scores in the top quarter"
        return {"kind": "groups", "title": title, **combinations_of(session, result)}
    if kind == "gene" and not isinstance(counts := catalogue.own_counts(session), str):
        values = own_genes(counts)[0].log_normalised_sums([name], np.ones((1, 1), np.float32))[:, 0]
        return _ramp(f"{name}, log(1 + counts per 10,000)", values, palette.VIRIDIS) | {"muteZero": True}
    for owner in catalogue.results(session):
        for pathway, column in owner.columns:
            if column == name:
                title = f"{pathway} probability" if owner.code else f"{pathway} response score"
                title += " (unreliable)" if pathway in owner.unreliable else ""
                stops = [f"{palette.MISSING}66", catalogue.colours(session)[pathway]]
                return _ramp(title, numbers_of(adata, name), stops, (0, 1) if owner.code else None) | {
                    "muteZero": not owner.code
                }
    if kind != "column":
        return {"kind": "plain", "title": ""}
    if is_number(adata.obs[name]):
        return _ramp(name, numbers_of(adata, name), palette.VIRIDIS)
    return _groups(session, name)


def _ramp(title: str, values: NDArray[np.floating], stops: list[str], domain: tuple[int, int] | None = None) -> State:
    known = values[~np.isnan(values)]
    return {
        "kind": "ramp",
        "title": title,
        "values": packed_floats(values),
        "domain": domain or ([float(known.min()), float(known.max())] if len(known) else [0, 1]),
        "stops": stops,
        "missing": len(values) - len(known),
        "muteZero": False,
    }


def _groups(session: Session, column: str) -> State:
    groups = groups_of(session.adata, column)
    labels: list[str] = groups.categories.tolist()
    colours = _group_colours(session, column, labels)
    sizes = np.bincount(groups.codes[groups.codes >= 0], minlength=len(labels))
    shown = np.sort(np.argsort(-sizes, kind="stable")[: catalogue.MOST_LISTED])
    entries = [{"label": labels[i], "colour": colours[i], "rule": {"is": {column: [labels[i]]}}} for i in shown]
    entry_of = np.full(len(labels) + 1, -1)
    if rest := len(labels) - len(shown):
        entry_of[:-1] = len(shown)
        entries.append({"label": f"{rest:,} others", "colour": palette.RARE, "rule": None})
    entry_of[shown] = np.arange(len(shown))
    index = packed_index(entry_of[groups.codes])
    return {
        "kind": "groups",
        "title": column,
        "entries": entries,
        "index": index,
        "missingRule": {"is": {column: [None]}},
    }


def _group_colours(session: Session, column: str, labels: list[str]) -> list[str]:
    """Use scanpy's colours where the AnnData has them. Unused categories keep their places."""
    values = session.adata.obs[column]
    declared = [as_text(value) for value in values.cat.categories] if hasattr(values, "cat") else labels
    stored = list(session.adata.uns.get(f"{column}_colors", []))
    usable = len(stored) >= len(declared) and all(map(is_color_like, stored))
    colours = dict(zip(declared, map(to_hex, stored) if usable else _own_colours(declared), strict=False))
    return [colours[label] for label in labels]


def _own_colours(labels: list[str]) -> list[str]:
    """Make controls grey, as cells with no call are, so that labels and calls can be compared by eye."""
    colours = palette.group_colours(len(labels))
    meanings = [usual_meaning(label) for label in labels[:3]]
    if len(labels) == 2 and set(meanings) == {STIMULATED, CONTROL}:
        return [colours[0] if meaning == STIMULATED else palette.ALL_OFF for meaning in meanings]
    return colours


@memoised
def _gene_names(session: Session, layer: str | None) -> dict[str, str]:
    """Map the names to search in to the genes that they stand for."""
    counts = catalogue.own_counts(session)
    return {} if isinstance(counts, str) else counts.genes.display_names()


def _suggestions(session: Session, text: str) -> list[str]:
    """Rank the names that contain the text; the gene that it is another name for comes first."""
    if not (typed := text.strip().upper()) or isinstance(counts := catalogue.own_counts(session), str):
        return []
    names, meant = _gene_names(session, counts.layer), counts.genes.lookup([text.strip()])[text.strip()]
    hits = [name for name, gene in names.items() if typed in name.upper() or gene == meant]
    hits.sort(key=lambda n: (n.upper() != typed, names[n] != meant, not n.upper().startswith(typed), len(n), n))
    return hits[:_SUGGESTIONS]


def search_genes(session: Session, text: str) -> None:
    """Suggest genes for what has been typed."""
    session.search = text


def embed(session: Session, method: str) -> None:
    """Compute an embedding, and show it, unless a cell has supplied one since the browser asked."""
    if keys.EMBEDDINGS[method] in session.adata.obsm:
        return
    layer = catalogue.chosen_layer(session)

    def work(job: Job) -> None:
        layouts.embed(session.adata, method, layer=layer, progress=job)
        session.choose(embedding=keys.EMBEDDINGS[method], camera=None)

    session.start("embed", work, imports=("sklearn.neighbors",))


PARTS: tuple[Part, ...] = (cells, points, colouring)
ACTIONS = (search_genes, embed)
