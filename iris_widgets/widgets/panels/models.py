"""Steps 2 and 3: train, save or load a model, and predict or score with it."""

from pathlib import Path

from iris_widgets.data import keys, store
from iris_widgets.data.genes import UNMEASURED
from iris_widgets.errors import InputError
from iris_widgets.model import loading, training
from iris_widgets.model import model as files
from iris_widgets.model import prediction as predicting
from iris_widgets.model.calls import score_records
from iris_widgets.model.loading import source_of
from iris_widgets.model.model import Model
from iris_widgets.model.paper.checkpoint import read_checkpoint
from iris_widgets.signatures.response import response_scores
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels import gene_lists, recipes, screens
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.session import Part, Session, State, memoised

_LISTED_GENES = 12
_QUICK_SECONDS = 60


def model(session: Session) -> State:
    """Describe the model in hand, or else the last one that these cells knew."""
    summary = session.model.summary() if session.model else session.last_model
    return {
        "summary": summary,
        "loaded": bool(session.model),
        "stored": bool(summary and source_of(summary)),
        "offered": session.offered_checkpoints,
    }


def reports(session: Session) -> State:
    """Describe how well the genes matched, for the shown prediction and for the scores."""
    shown = catalogue.shown_result(session)
    return _reports(session, shown.key if shown and shown.code else keys.PREDICTION_RECORD)


@memoised
def _reports(session: Session, key: str) -> State:
    fields = ("pathway", "found", "total", "missing")
    scores = [{name: record.params[name] for name in fields} for record in score_records(session.adata)]
    if (record := store.read(session.adata, key)) is None:
        return {"coverage": None, "scores": scores}
    genes = record.tables["genes"]
    absent = genes[genes["how"] == UNMEASURED].nlargest(_LISTED_GENES, "importance")
    far = record.params.get("unfamiliar_cells")
    coverage = {
        "modelHash": record.params["model"]["hash"],
        "emptyCells": record.params["empty_cells"],
        "unfamiliar": {"cells": far, "column": keys.unfamiliar(record.params["key_added"])} if far else None,
        "genes": len(genes),
        "matches": [[str(how), int(n)] for how, n in genes["how"][genes["how"] != UNMEASURED].value_counts().items()],
        "absent": absent["gene"].tolist(),
        "pathways": record.tables["pathways"].to_dict("records"),
    }
    return {"coverage": coverage, "scores": scores}


def training_arguments(session: Session) -> State:
    """Turn what is ticked into arguments of `train`, with the explored cells as the query."""
    table, labels = screens.table(session), screens.chosen_labels(session)
    pathways = {row["name"]: labels[row["name"]].as_argument() for row in table["pathways"] if row["ticked"]}
    used = [row["name"] for row in table["screens"] if row["ticked"]]
    if not pathways:
        raise InputError("Tick at least one screen and one pathway in step 1.")
    return {
        "screens": screens.loaded_screens(session),
        "pathways": pathways,
        "screen_key": screens.screen_key(session),
        "use_screens": None if len(used) == len(table["screens"]) else used,
        "query": session.adata,
        "layer": screens.screen_layer(session),
        "query_layer": catalogue.chosen_layer(session),
        **recipes.chosen_settings(session).arguments(pathways),
    }


def training_imports(session: Session) -> tuple[str, ...]:
    """List the heavy modules that training needs. The optimiser loads the last."""
    recipe = "paper" if session.choices.get("recipe") == "paper" else "fast"
    return f"iris_widgets.model.{recipe}.recipe", "torch._dynamo"


def train(session: Session, replace: bool = False) -> None:
    """Train on what is ticked, but ask before that loses an unsaved model that took long."""
    held = session.model
    if held and not held.path and held.provenance.get("seconds", 0) > _QUICK_SECONDS and not replace:
        session.ask("The model in hand has not been saved. Save it in step 2, or go on.", "Train", train, replace=True)
        return
    arguments, table = training_arguments(session), screens.table(session)
    session.step = "train"  # not stored yet, so that a cancel leaves the AnnData as it was
    session.start(
        "train",
        lambda job: _adopt(session, training.train(**arguments, progress=job), table, job),
        training_imports(session),
    )


def save_model(session: Session, path: str, replace: bool = False) -> None:
    """Save the model in hand."""
    held, folder = model_in_hand(session), typed_path(path)
    if folder.is_dir() and any(folder.iterdir()) and not replace and files.saved_hash(str(folder)) != held.hash:
        session.ask(f"{folder} exists already.", "Replace it", save_model, path=path, replace=True)
        return
    held.save(folder)
    session.note_model(held)
    session.tell("success", f"Saved the model to {folder}")


def load_model(session: Session, path: str | list[str], replace: bool = False) -> None:
    """Take a saved model or scANVI checkpoints in hand, but ask before that loses a model that was never saved.

    A folder of several checkpoints is only listed, for the user to choose from.
    """
    if isinstance(path, str) and len(found := loading.checkpoints_in(folder := typed_path(path))) > 1:
        session.offered_checkpoints = [_offer(file, folder) for file in found]
        return
    opened = loading.load_model(typed_path(path) if isinstance(path, str) else path)
    if session.model and not source_of(session.model.summary()) and not replace:
        text = "The model in hand has not been saved. Save it in step 2, or discard it."
        session.ask(text, "Discard it", load_model, path=path, replace=True)
        return
    _adopt(session, opened, None, session)
    withdraw_offer(session)
    session.jobs.pop("predict", None)


def withdraw_offer(session: Session) -> None:
    """Close the list of checkpoints."""
    session.offered_checkpoints = []


def _offer(file: Path, folder: Path) -> State:
    try:
        pathway, note = read_checkpoint(file).pathway.name, str(file.relative_to(folder)).removesuffix("/model.pt")
    except InputError as error:
        return {"file": str(file), "pathway": None, "note": str(error)}
    return {"file": str(file), "pathway": pathway, "note": note}


def predict(session: Session) -> None:
    """Predict with the model in hand."""
    held, layer = model_in_hand(session), catalogue.chosen_layer(session)

    def work(job: Job) -> None:
        predicting.predict(session.adata, held, layer=layer, progress=job)
        session.note_model(held)
        session.choose(step=session.step, result=keys.PREDICTION_RECORD)

    session.step = "predict"
    session.start("predict", work, imports=("torch",))


def score(session: Session) -> None:
    """Score the developmental pathways, and any that the user added, by their response genes."""
    layer, genes = catalogue.chosen_layer(session), gene_lists.all_sets(session)

    def work(job: Job) -> None:
        found = response_scores(session.adata, genes, layer=layer, progress=job)
        if session.step == "explain":  # Predict has a report of its own
            scored = ", ".join(found.loc[found["found"] > 0, "pathway"])
            session.tell("success", f"Scored {scored}.", "See the scores", "go", step="explore")
        session.choose(step=session.step, result=keys.RESPONSE_RECORD)

    session.start("score", work)


def _adopt(session: Session, new: Model, table: State | None, progress: Job | Session) -> None:
    with store.lock:
        store.write(session.adata, keys.MODEL_RECORD, {"model": new.summary(), "table": table}, progress=progress)
        session.model = new
        session.choose(step=session.step)


def model_in_hand(session: Session) -> Model:
    """Return the model, reading it from its last path if this is the first step to need it."""
    if session.model is None:
        summary = session.last_model
        if not summary or not (source := source_of(summary)):
            raise InputError("There is no model in hand. Train one, or open a saved one.")
        found = loading.load_model(source)
        if found.hash != summary["hash"]:
            raise InputError(
                f"{summary['path'] or 'The scANVI folder'} now holds another model. Open it to use it all the same."
            )
        session.model = found
    return session.model


PARTS: tuple[Part, ...] = (model, reports)
ACTIONS = (train, save_model, load_model, withdraw_offer, predict, score)
