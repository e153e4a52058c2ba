"""Keep a picture of the views under an Explorer, for readers who have no kernel."""

from contextlib import suppress

from IPython.display import DisplayHandle

from iris_widgets.data import store
from iris_widgets.errors import InputError
from iris_widgets.widgets import catalogue
from iris_widgets.widgets.delayed import Delayed
from iris_widgets.widgets.panels import cells, combinations, lineage, selections
from iris_widgets.widgets.session import Session, State
from iris_widgets.widgets.sharing.picture import WIDTH, draw_views


class Still:
    """An output of its own, which the style sheet hides while the Explorer above it is alive.

    Within the widget's output it would never show: JupyterLab prefers even a dead widget to a picture.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._output = session, DisplayHandle()
        self._drawn: dict[str, State] = {}
        self.redrawing = Delayed(self._redraw)

    def show(self) -> None:
        """Add the picture to the running cell's outputs."""
        with suppress(InputError):  # the Explorer itself says what is wrong with the AnnData
            self._drawn = self._views()
            self._output.display(**self._picture())

    def _redraw(self) -> None:
        with suppress(InputError):
            if self._drawn and (views := self._views()) != self._drawn:
                self._drawn = views
                self._output.update(**self._picture())

    def _views(self) -> dict[str, State]:
        drawn = (cells.points, cells.colouring, combinations.activity, lineage.axis, selections.selection)
        with store.lock:
            data = catalogue.describe_data(self._session.adata, "")
            return {part.__name__: part(self._session) for part in drawn} | {"data": data}

    def _picture(self) -> State:
        shown = {"image/png": draw_views(**self._drawn), "text/plain": "<A picture of the Explorer>"}
        return {"obj": shown, "raw": True, "metadata": {"image/png": {"width": WIDTH}}}
