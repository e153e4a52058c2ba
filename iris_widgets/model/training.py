"""Train an IRIS model on perturbation screens."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
from anndata import AnnData

from iris_widgets import __version__
from iris_widgets.data.columns import cells_digest, check_anndata
from iris_widgets.data.confounding import confounding
from iris_widgets.data.counts import find_counts
from iris_widgets.data.labels import PathwayLabels, labels_to_read, read_labels
from iris_widgets.data.screens import DEFAULT_KEY, screen_of_cell
from iris_widgets.data.simulated import simulated_share
from iris_widgets.errors import InputError, checked_seed
from iris_widgets.model import cohort
from iris_widgets.model.learning import learn
from iris_widgets.model.model import Model
from iris_widgets.model.sampling import Source
from iris_widgets.model.settings import Architecture, recipe_settings
from iris_widgets.progress import Progress, reporting

CHECKING = "Checking the data"


def train(
    screens: AnnData,
    pathways: PathwayLabels | None = None,
    *,
    screen_key: str | None = None,
    use_screens: Iterable[object] | None = None,
    query: AnnData | None = None,
    layer: str | None = None,
    query_layer: str | None = None,
    recipe: str = "fast",
    steps: int | None = None,
    covariates: Iterable[str] | None = None,
    architecture: Architecture | None = None,
    epochs: Sequence[int] | None = None,
    seed: int = 0,
    device: str = "auto",
    progress: bool | Progress = True,
) -> Model:
    """Learn what the response to each pathway looks like. Neither AnnData is changed.

    Parameters
    ----------
    screens
        Cells whose treatment is known. Cells with missing or `unknown` labels join unlabelled.
    pathways
        Each pathway's label column, as in `{"IFN": "stim"}`, or its column and the value that means
        stimulated, as in `{"IFN": ("treatment", "LPS")}`. A third item names the controls, and
        either may be a list of values. By default, the `<pathway>_class` columns.
    screen_key
        The `obs` column that names each cell's screen. By default `batch`, if there is one.
    use_screens
        The screens to learn from; by default all.
    query
        The cells to be predicted. The model learns how they respond, without their labels, and keeps
        to genes that they measure. It may be `screens` itself, whose unused screens then join.
    layer, query_layer
        `"X"`, `"raw"` or a layer. By default, the counts are found by their values.
    recipe
        `"fast"`, or `"paper"` for stock scvi-tools: scVI, then one scANVI per pathway.
    steps
        The fast recipe's number of minibatches. By default it grows with the number of cells.
    covariates
        The paper recipe's `obs` columns, besides the screen. By default `celltype` and `species`,
        if the screens have them.
    architecture
        `n_layers`, `n_hidden` and `n_latent`: by default 1, 64 and 32, or 2, 128 and 30 in the paper's
        recipe. That also takes them for single pathways, as in `{"n_hidden": 64, "Wnt": {"n_layers": 1}}`.
    epochs
        The paper recipe's epochs of scVI and of scANVI. By default `(200, 5)`.
    seed
        On the CPU, the same seed gives the same model.
    device
        `"auto"`, `"cpu"`, `"cuda"`, `"cuda:<n>"` or `"mps"`.
    """
    started = time.perf_counter()
    check_anndata(screens)
    seed = checked_seed(seed)
    labels = labels_to_read(screens, pathways)
    columns = {name: label.column for name, label in labels.items()}
    settings = recipe_settings(screens, columns, recipe, steps, covariates, architecture, epochs)

    with reporting(progress) as reporter:
        reporter.stage(CHECKING)
        screen = screen_of_cell(screens, screen_key)
        rows = cohort.chosen_rows(screen, use_screens)
        cohort.check_labels(screens, labels, reporter)
        read = {name: read_labels(screens, label)[rows] for name, label in labels.items()}
        known = cohort.learnable(read, pathways is not None, reporter)
        counts = find_counts(screens, layer, screen_key, rows)
        for message in filter(None, confounding({screen_key or DEFAULT_KEY: screen[rows]}, known)["warning"]):
            reporter.warn(message)
        codes = tuple(groups.codes[rows].astype(np.int64) for groups in cohort.covariates(screens, settings))
        own = Source(
            counts, rows, screen.codes[rows].astype(np.int64), np.column_stack([*known.values()]), codes, False
        )
        sources, query_counts = [own], None
        if query is not None:
            query_counts = find_counts(query, query_layer, screen_key if query is screens else None)
            if bool(simulated_share(query)) != bool(simulated_share(screens)):
                raise InputError("Simulated and real cells cannot be trained together. Use one kind for both.")
            others = np.delete(np.arange(query.n_obs), rows if query is screens else [])
            batch = (screen if query is screens else screen_of_cell(query, None, strict=False)).codes[others]
            sources = own.with_query(query_counts, others, batch)
        candidates = cohort.shared_genes(counts, query_counts)
        model = learn(sources, candidates, tuple(known), settings, seed, device, reporter)

    used = screen[rows].remove_unused_categories().categories.tolist()
    provenance = {
        "arguments": {
            "pathways": {name: labels[name].as_argument() for name in known},
            "screen_key": screen_key,
            "use_screens": None if use_screens is None else used,
            "layer": layer,
            "query_layer": query_layer,
            "steps": None,
            "seed": seed,
            **settings.arguments(known),
        },
        "screens": used,
        "query": None if query is None else "screens" if query is screens else cells_digest(query),
        "source": counts.source,
        "species": counts.genes.species,
        "seconds": round(time.perf_counter() - started, 1),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "iris_widgets": __version__,
    }
    return replace(model, simulated=bool(simulated_share(screens)), provenance=provenance | model.provenance)
