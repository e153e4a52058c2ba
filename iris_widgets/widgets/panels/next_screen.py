"""The Protocol step, continued: design the next screen, and read it back."""

from iris_widgets import charts
from iris_widgets.data import keys, store
from iris_widgets.data.pathways import RESPONSE_GENES
from iris_widgets.data.saving import save, writable_path
from iris_widgets.errors import InputError
from iris_widgets.model.codes import signals_label
from iris_widgets.protocols import design, plates, screen_files
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels import protocol
from iris_widgets.widgets.panels.shell import export, typed_path
from iris_widgets.widgets.report import chart_block, chosen, report, table_block
from iris_widgets.widgets.session import Part, Session, State, memoised


def next_screen(session: Session) -> State:
    """Describe the result of the shown section, if it is about the next screen."""
    return _next_screen(session, chosen(session, "protocol_section", protocol.SECTIONS), session.choices.get("read_to"))


@memoised
def _next_screen(session: Session, section: str, saved: str | None) -> State:
    frame = {"usual": list(RESPONSE_GENES), "saved": saved, "report": None}
    if section == "design" and (record := store.read(session.adata, keys.DESIGN_RECORD)):
        return frame | {"report": _design(session, record)}
    if section == "readback" and (record := store.read(session.adata, keys.SCREEN_RECORD)):
        cells = record.tables["cells"]
        matched = cells.loc[cells["outcome"] == screen_files.MATCHED, "cells"].sum()
        labels = "; ".join(f"{name} from {' and '.join(own)}" for name, own in record.params["labels"].items())
        found = ("success", f"{matched:,} cells are labelled: {labels}.")
        blocks = chart_block("Cells by barcode", "", charts.barcodes(cells)), table_block("Every barcode", cells)
        return frame | {
            "report": report(*blocks, messages=[found, *(("warning", t) for t in record.params["cautions"])])
        }
    return frame


def _design(session: Session, record: store.Record) -> State:
    table, asked = record.tables["conditions"], record.params["arguments"]
    conditions = table.drop_duplicates("condition")[["condition", "kind", "based_on"]].reset_index(drop=True)
    for step, own in table.groupby("step"):
        patterns = own["on"].to_numpy().reshape(len(conditions), -1)
        conditions[f"step_{step}"] = [signals_label(dict(zip(asked["pathways"], on, strict=True))) for on in patterns]
    found = int((conditions["kind"] == "random").sum())
    kinds = ", ".join(f"{size:,} {kind!s}" for kind, size in conditions.groupby("kind", sort=False).size().items())
    text = f"{len(conditions):,} conditions, from left to right: {kinds}"
    text += (
        f"; {found} of the {asked['random']} random ones were found at distance {asked['min_distance']}."
        if asked["random"]
        else "."
    )
    caption = "A column is a condition, filled where a signal is on."
    blocks = [
        chart_block("Conditions", caption, charts.design(table, catalogue.colours(session)), len(table) // 2),
        table_block("Every condition", conditions),
    ]
    if (laid := store.read(session.adata, keys.PLATES_RECORD)) and not laid.stale:
        wells = laid.tables["wells"]
        blocks.append(
            chart_block(
                "Plates",
                f"{len(wells):,} wells. A number is that of the condition, and C is a control.",
                charts.plates(wells),
            )
        )
    return report(*blocks, messages=[("warning" if found < asked["random"] else "success", text)])


def design_screen(session: Session, form: State) -> None:
    """Choose the conditions, and lay them out."""
    steps, pathways = form["steps"], form["pathways"]

    def by_step(on: list[list[str]]) -> list[list[str]]:
        return [[name for name in own if name in pathways] for own in [*on, *[[]] * steps][:steps]]

    controls = {control["name"].strip(): by_step(control["on"]) for control in form["controls"]}
    if len(controls) < len(form["controls"]):
        raise InputError("Two controls have one name. Rename one of them.")
    options = {name: form[name] for name in ("random", "min_distance", "seed")}
    options["factorial"] = dict(enumerate(by_step(form["varied"]), start=1))
    options["flips"] = bool(controls) and (form["allFlips"] or form["flips"])

    def work(job: Job) -> None:
        table = design.design_screen(pathways, steps, controls=controls, **options, into=session.adata, progress=job)
        plates.plate_map(
            table, form["wells"], form["replicates"], shuffle=form["shuffle"], seed=form["seed"], into=session.adata
        )

    session.choose(design_form=form)
    session.start("design", work)


def export_plates(session: Session, path: str, overwrite: bool = False) -> None:
    """Write the plate map to a file."""
    designed, laid = (store.read(session.adata, key) for key in (keys.DESIGN_RECORD, keys.PLATES_RECORD))
    if designed is None:
        raise InputError("There is no design to export. Design the screen first.")
    table = plates.plate_map(designed.tables["conditions"], **laid.params["arguments"] if laid else {})
    export(session, export_plates, path, lambda file: plates.export_plate_map(table, file, overwrite=overwrite))


def read_screen(session: Session, form: State, replace: bool = False) -> None:
    """Read a sequenced screen, and save it as an h5ad file."""
    counts, conditions = typed_path(form["counts"]), typed_path(form["conditions"])
    barcodes = typed_path(form["barcodes"]) if form["barcodes"].strip() else None
    target = writable_path(typed_path(form["target"]), "screen.h5ad")
    session.choose(readback_form=form)
    if target.exists() and not replace:
        session.ask(f"{target} exists already.", "Replace it", read_screen, form=form, replace=True)
        return

    def work(job: Job) -> None:
        name = form["name"].strip() or None
        session.choose(read_to=None)
        screen = screen_files.read_screen(counts, barcodes, conditions, name=name, into=session.adata, progress=job)
        job.warnings.clear()  # the report has them
        session.choose(read_to=str(save(screen, target, progress=job)))

    session.start("readback", work, ("scanpy",) if counts.suffix == ".h5" else ())


PARTS: tuple[Part, ...] = (next_screen,)
ACTIONS = (design_screen, export_plates, read_screen)
