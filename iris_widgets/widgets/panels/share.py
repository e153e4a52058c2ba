"""The Share drawer: a web page of the results, and their methods."""

import re

from iris_widgets.data.columns import column_names
from iris_widgets.data.exports import FileDiffersError
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.jobs import Job
from iris_widgets.widgets.panels.shell import typed_path
from iris_widgets.widgets.report import whole_table
from iris_widgets.widgets.session import Part, Session, State, memoised
from iris_widgets.widgets.sharing.contents import usual_columns
from iris_widgets.widgets.sharing.discretion import groups_behind
from iris_widgets.widgets.sharing.methods import methods_text
from iris_widgets.widgets.sharing.page import export_html
from iris_widgets.widgets.sharing.results import finished_results


def share(session: Session) -> State:
    """Describe what can be shared, while the drawer is open."""
    if not session.share_open:
        return {"offer": None}
    return {"offer": _offer(session) | {"form": session.choices.get("share_form")}}


@memoised
def _offer(session: Session) -> State:
    drawn = catalogue.result_columns(session)
    return {
        "columns": [name for name in _columns(session) if name not in drawn],
        "usual": usual_columns(session),
        "results": [{"value": key, "label": result.title} for key, result in finished_results(session).items()],
        "methods": methods_text(session.adata),
    }


def _columns(session: Session) -> list[str]:
    return list(dict.fromkeys([*column_names(session.adata), *groups_behind(session.adata)]))


def table(session: Session) -> State:
    """Return the table that the browser asked for last."""
    return session.fetched


def show_share(session: Session, shown: bool) -> None:
    """Open or close the drawer."""
    session.share_open = shown


def fetch_table(session: Session, key: str, ticket: str) -> None:
    """Send all rows of a table whose start is on show."""
    session.fetched = {"ticket": ticket, "rows": whole_table(key)}


def export_page(session: Session, form: State, overwrite: bool = False) -> None:
    """Write the page, but ask before that replaces one from elsewhere."""
    path, genes = typed_path(form["path"]), re.findall(r"[^\s,;]+", form["genes"])
    offered = _columns(session)
    columns = [name for name in form["columns"] if name in offered]
    results = [key for key in finished_results(session) if key not in form["leftOut"]]
    options: State = {"genes": genes, "columns": columns, "results": results, "title": form["title"]}

    def work(job: Job) -> None:
        try:
            page = export_html(session.adata, path, **options, overwrite=overwrite, progress=job)
        except FileDiffersError:
            session.ask(f"{path} exists, and is another page.", "Replace it", export_page, form=form, overwrite=True)
        else:
            session.choose(shared={"path": str(path)} | options)
            session.tell("success", f"Wrote {path}, of {path.stat().st_size / 1e6:.1f} MB. {' '.join(page.holds)}")

    session.choose(share_form=form)
    session.start("share", work, ("altair",))


PARTS: tuple[Part, ...] = (share, table)
ACTIONS = (show_share, fetch_table, export_page)
