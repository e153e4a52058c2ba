"""Step 5: run the checks of whether a prediction can be trusted."""

import zlib
from typing import Any

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.labels import usual_meaning
from iris_widgets.data.pathways import plain_name
from iris_widgets.errors import InputError
from iris_widgets.model.settings import LARGEST
from iris_widgets.validation import audit, diversity, exposure, fixed, runs, splits, sweeping, testing
from iris_widgets.validation.evaluation import Evaluation
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels import gene_lists, models, recipes, screens
from iris_widgets.widgets.report import chosen
from iris_widgets.widgets.session import Part, Session, State

SECTIONS = ("test", "fixed", "audit", "sweep", "carry", "diversity")
_PAPER_GRID = {"n_layers": [1, 2, 3], "n_hidden": [32, 64, 128, 256, 1024], "n_latent": [10, 20, 30, 50, 60]}


def validate(session: Session) -> State:
    """Describe what the forms offer, and how they were last filled in."""
    table = screens.table(session) if session.screens is not None else None
    own = catalogue.own_groups(session)
    summary = session.model.summary() if session.model else session.last_model
    return {
        "pathways": [row["name"] for row in table["pathways"] if row["ticked"]] if table else None,
        "modelPathways": [pathway["name"] for pathway in summary["pathways"]] if summary else [],
        "screenKey": table and table["screenKey"],
        "ownColumns": [
            {"name": name, "values": [[v, usual_meaning(v)] for v in values]} for name, values in own.items()
        ],
        "methods": [method for method in runs.METHODS if method not in (runs.IRIS, runs.WITHOUT_ADDED)],
        "defaultMethods": runs.DEFAULT_METHODS,
        "grid": {key: sorted({*_PAPER_GRID[key], *sweeping.GRID[key]}) for key in LARGEST},
        "defaultGrid": sweeping.GRID,
        "cluster": session.client is not None,
        "forms": {section: session.choices.get(f"{section}_form") for section in SECTIONS},
    }


def evaluations(adata: AnnData) -> dict[str, store.Record]:
    """Return the stored evaluations by key, the fixed model's too."""
    return store.read_all(adata, keys.EVALUATION_RECORD)


def run_test(session: Session, split: State, methods: list[str], repeats: int, groups: list[str], form: State) -> None:
    """Test what is ticked in step 1 on held-out cells. Each kind of split is kept under its own name."""
    arguments, genes = _study(session), gene_lists.own_sets(session)
    methods = [runs.IRIS, *methods, *[runs.WITHOUT_ADDED] * bool(split.get("add_share"))]
    name = _name(splits.read_split(arguments["screens"], arguments["screen_key"], **split))

    def work(job: Job) -> None:
        testing.evaluate(
            **arguments,
            **split,
            methods=methods,
            genes=genes,
            repeats=repeats,
            groups=groups or None,
            name=name,
            progress=job,
        )

    session.choose(test_form=form, evaluation=keys.named(keys.EVALUATION_RECORD, name))
    session.start("test", work, imports=(*models.training_imports(session), "iris_widgets.validation.baselines"))


def test_model(session: Session, source: str, labels: State, groups: list[str] | None, form: State) -> None:
    """Score the model in hand on the explored cells, or on screens that it has not seen."""
    model, genes = models.model_in_hand(session), gene_lists.own_sets(session)
    arguments: State = data_arguments(session, source) | ({"pathways": labels} if labels else {})

    def work(job: Job) -> None:
        data = arguments.pop("data")
        fixed.evaluate_model(data, model, **arguments, genes=genes, groups=groups, progress=job)

    session.choose(fixed_form=form)
    session.start("fixed", work, imports=("torch",))


def data_arguments(session: Session, source: str) -> State:
    """Return the `data` and arguments for the explored `cells`, all `screens`, or one, as in `screen:hM_d4`."""
    if source == "cells":
        return {"data": session.adata, "layer": catalogue.chosen_layer(session)}
    data, ours = screens.loaded_screens(session), set(map(plain_name, models.model_in_hand(session).pathways))
    labels = {
        name: label.as_argument() for name, label in screens.chosen_labels(session).items() if plain_name(name) in ours
    }
    return {
        "data": data,
        "pathways": labels or None,
        "screen_key": screens.screen_key(session),
        "use_screens": None if source == "screens" else [source.removeprefix("screen:")],
        "layer": screens.screen_layer(session),
        "into": session.adata,
    }


def audit_genes(session: Session) -> None:
    """Audit the genes of the explored cells."""
    model, layer = models.model_in_hand(session), catalogue.chosen_layer(session)
    session.start("audit", lambda job: audit.audit_genes(session.adata, model, layer=layer, progress=job), ("torch",))


def run_sweep(session: Session, form: State) -> None:
    """Sweep sizes of the chosen recipe."""
    arguments: State = _study(session) | {"architecture": None}
    session.choose(sweep_form=form)
    session.start(
        "sweep", lambda job: sweeping.sweep(**arguments, **form, progress=job), models.training_imports(session)
    )


def train_best(session: Session) -> None:
    """Train with the sweep's recipe and its best architecture, which step 1 then shows."""
    if (record := store.read(session.adata, keys.SWEEP_RECORD)) is None or not record.params["best"]:
        raise InputError("No architecture has finished all folds. Run the sweep first.")
    recipes.adopt_architecture(session, record.params["arguments"].get("recipe", "fast"), record.params["best"])
    models.train(session)


def carry_over(session: Session, labels: State, form: State) -> None:
    """Compare the false positives of the shown held-out test with and without earlier exposure."""
    if (key := shown_test(session)) is None:
        raise InputError("Carry-over reads the calls of a held-out test. Run one first.")
    evaluation = Evaluation.from_adata(session.adata, evaluations(session.adata)[key].params["name"])
    session.choose(carry_form=form)
    exposure.carry_over(screens.loaded_screens(session), evaluation, labels, into=session.adata)


def compare_conditions(session: Session, form: State) -> None:
    """Cluster the conditions of all screens."""
    data, layer = screens.loaded_screens(session), screens.screen_layer(session)
    pathways = models.training_arguments(session)["pathways"] if form["signals"] else None

    def work(job: Job) -> None:
        diversity.condition_diversity(data, form["groupby"], pathways, layer=layer, into=session.adata, progress=job)

    session.choose(diversity_form=form)
    session.start("diversity", work, imports=("scipy.cluster.hierarchy",))


def held_out_tests(session: Session) -> dict[str, str]:
    """Title the evaluations that the first section offers, by key."""
    names = {key: record.params["name"] for key, record in evaluations(session.adata).items()}
    return {key: name or "from code" for key, name in names.items() if name != fixed.FIXED_MODEL}


def shown_test(session: Session) -> str | None:
    """Return the key of the evaluation that the first section shows."""
    key: str | None = chosen(session, "evaluation", held_out_tests(session))
    return key


def _study(session: Session) -> dict[str, Any]:
    return models.training_arguments(session) | {"into": session.adata, "client": session.client}


def _name(split: splits.Split) -> str:
    by_column = isinstance(split.holdout, str) and split.holdout != splits.RANDOM and split.holdout[-1] not in "+-"
    parts = [f"{'each ' * by_column}{splits.describe(split.holdout)}"]
    parts += [f"trained on {splits.describe(split.train_on)}"] if split.train_on else []
    parts += [f"{split.add_share:.0%} added"] if split.add_share else []
    parts += [f"from {splits.describe(split.add_from)}"] if split.add_from else []
    name = "".join(filter(str.isprintable, ", ".join(parts)))
    return name if len(name) <= 100 else f"{name[:88]}… {zlib.crc32(name.encode()):08x}"


PARTS: tuple[Part, ...] = (validate,)
ACTIONS = (run_test, test_model, audit_genes, run_sweep, train_best, carry_over, compare_conditions)
