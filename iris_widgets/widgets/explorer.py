"""The Explorer: train, predict and explore by clicking."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import traitlets
from anndata import AnnData
from IPython import get_ipython
from IPython.display import display
from numpy.typing import NDArray

from iris_widgets.cluster import check_client
from iris_widgets.data import store
from iris_widgets.data.columns import check_anndata
from iris_widgets.data.saving import StrPath
from iris_widgets.data.selection import Cells, select, selected
from iris_widgets.errors import check_choice
from iris_widgets.model.loading import ModelSource, load_model
from iris_widgets.model.model import Model
from iris_widgets.widgets.bridge import Panel
from iris_widgets.widgets.keeping.keeper import keep_clicks
from iris_widgets.widgets.keeping.notebook_folder import notebook_folder
from iris_widgets.widgets.panels.shell import STEPS
from iris_widgets.widgets.script import script
from iris_widgets.widgets.session import Session
from iris_widgets.widgets.sharing.still import Still

if TYPE_CHECKING:
    from distributed import Client


class Explorer(Panel):
    """Choose screens and pathways, train, predict, explore, and go on to checks, histories and protocols, by clicking.

    Results and choices are kept in `adata`, so a new Explorer of a saved and reloaded AnnData looks
    as this one did. Results that notebook cells compute show up at once.

    Parameters
    ----------
    adata
        The cells to be predicted and explored.
    screens
        Labelled cells to learn from. They may be `adata` itself, and are not changed otherwise.
    model
        A trained model, or anything that `load_model` takes.
    client
        A `dask.distributed` client, whose workers then run the held-out tests and sweeps.
    keep
        What you click is written to disk, and running the notebook again brings it back. By default
        that is among the notebook's checkpoints. A folder also gets the results of code cells, and
        can be sent along. False writes nothing.
    picture
        Whether the notebook stores a picture of the views, for readers who have no kernel.
    """

    picture_follows = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        adata: AnnData,
        screens: AnnData | None = None,
        model: Model | ModelSource | None = None,
        *,
        client: "Client | None" = None,
        keep: StrPath | bool | None = True,
        picture: bool = True,
    ) -> None:
        check_client(client)
        store.check_writable(adata)
        if screens is not None:
            check_anndata(screens)
        opened = model if model is None or isinstance(model, Model) else load_model(model)
        session = Session(adata, screens, opened, client)
        if adata.is_view:
            session.warn(
                "This AnnData is a view. Results go into the Explorer's .adata, not the object it was cut from."
            )
        self._panels: list[Panel] = []
        if folder := notebook_folder(adata) if keep is True else keep:
            keep_clicks(session, Path(folder).expanduser().resolve(), named=keep is not True)
        self._still = Still(session) if picture else None
        super().__init__(session, None)
        self._shell = get_ipython()
        if self._shell:
            self._shell.events.register("post_run_cell", self._after_cell)

    @property
    def adata(self) -> AnnData:
        """The explored cells, with all results."""
        return self._session.adata

    @property
    def model(self) -> Model | None:
        """The model that was given, trained or opened last."""
        return self._session.model

    @property
    def selection(self) -> NDArray[np.bool_]:
        """The selected cells, as a mask. Assign anything that `select` takes."""
        return selected(self.adata)

    @selection.setter
    def selection(self, cells: Cells) -> None:
        select(self.adata, cells)

    @property
    def code(self) -> str:
        """The Python that gives the current results."""
        return script(self.adata, self._session.screens is self.adata)

    def panel(self, step: str) -> Panel:
        """Return one linked step, such as `"explore"` or `"validate"`, for a cell of its own."""
        check_choice(step, STEPS, "step")
        self._panels.append(Panel(self._session, step))
        return self._panels[-1]

    def close(self) -> None:
        """Cancel running jobs, and remove the Explorer and its panels from the page."""
        if getattr(self, "comm", None) is None:  # closed already, or refused in __init__
            return
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._after_cell)
        self._session.close()
        for panel in self._panels:
            panel.close()
        super().close()

    def _ipython_display_(self) -> None:
        self.picture_follows = self._still is not None
        data, metadata = self._repr_mimebundle_()
        display(data | {"text/plain": "Run this cell to open the Explorer."}, metadata=metadata, raw=True)
        if self._still:
            self._still.show()

    def _update(self, jobs_only: bool) -> None:
        super()._update(jobs_only)
        if self._still and self.picture_follows and not (jobs_only or self._dormant):
            self._still.redrawing.ask()

    def _after_cell(self, _result: Any) -> None:
        self._session.look_again()  # first, as it notes a model that the cell saved
        if self._session.keeper:
            self._session.keeper.catch_up()
        if self._still:
            self._still.redrawing.finish()  # nbconvert hears nothing between cells
