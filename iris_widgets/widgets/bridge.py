"""The widget that carries a session's state to the browser, and the browser's actions back."""

import threading
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import comm
import traitlets
from anywidget import AnyWidget

from iris_widgets.data import store
from iris_widgets.widgets.jobs import clicking, worded
from iris_widgets.widgets.panels import (
    cells,
    combinations,
    explain,
    gene_lists,
    history,
    history_reports,
    lineage,
    models,
    next_screen,
    protocol,
    recipes,
    screens,
    selections,
    share,
    shell,
    signal_reports,
    signals,
    validate,
    validate_reports,
)
from iris_widgets.widgets.session import Part, Session, State

_STATIC = Path(__file__).parent / "static"
_VIEW_PARTS = (*cells.PARTS, *combinations.PARTS, *lineage.PARTS, *selections.PARTS)
_STEP_PARTS = (*screens.PARTS, *recipes.PARTS, *models.PARTS, *share.PARTS, *shell.PARTS)
_OWN_PARTS = {
    "explore": _VIEW_PARTS,
    "validate": (*validate.PARTS, *validate_reports.PARTS),
    "explain": (*_VIEW_PARTS, *explain.PARTS, *gene_lists.PARTS),
    "history": (*_VIEW_PARTS, *history.PARTS, *history_reports.PARTS),
    "protocol": (*history.PARTS, *protocol.PARTS, *next_screen.PARTS),
    "signals": (*_VIEW_PARTS, *history.PARTS, *signal_reports.PARTS),
}
"""What is worked out, and sent, only while a step is open."""

_STEPS = (shell, share, screens, recipes, models, cells, combinations, lineage, selections)
_ACTIONS: dict[str, Callable[..., None]] = {
    action.__name__: action
    for module in (*_STEPS, validate, explain, gene_lists, history, protocol, next_screen, signals)
    for action in module.ACTIONS
}
_UNASKED = ("send_values", "embed")
"""The browser may send these by itself, so they leave a message on show."""
_open_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()


class Panel(AnyWidget):  # type: ignore[misc]
    """One step of an Explorer or, with no `step`, all of them.

    Each part of the state is a trait, so a reloaded page gets it all back, and an unchanged part
    is not sent again. The per-cell arrays are sent only once the views are opened.
    """

    _esm = _STATIC / "index.js"
    _css = _STATIC / "index.css"

    only_step = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    _comm_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, session: Session, step: str | None) -> None:
        self._session = session
        self._sent: dict[str, State] = {}
        self._sending = threading.RLock()
        self._dormant = False
        super().__init__(only_step=step, _view_count=0)
        self._comm_id = self.model_id
        _open_sessions[self.model_id] = session
        comm.get_comm_manager().register_target("iris_widgets.cancel", _cancel_from_subshell)
        self.observe(self._views_changed, "_view_count")
        parts = chain(_STEP_PARTS, *_OWN_PARTS.values())
        self.add_traits(**{_trait(part): traitlets.Dict().tag(sync=True) for part in parts})
        self.on_msg(lambda _widget, message, _buffers: self._act(message["action"], message["args"]))
        session.listeners.append(self._update)
        self._update(False)

    def close(self) -> None:
        """Remove the widget from the page."""
        if self._update in self._session.listeners:
            self._session.listeners.remove(self._update)
        super().close()

    def set_state(self, sync_data: dict[str, Any]) -> None:
        """Take state from the browser. ipywidgets holds back notifications meanwhile, and could drop a job's."""
        with store.lock, self._sending:
            super().set_state(sync_data)

    def _act(self, action: str, arguments: dict[str, Any]) -> None:
        session = self._session
        if action == "cancel":  # must not wait for the lock, which a save holds
            shell.cancel(session, **arguments)
            return
        with store.lock:
            session.notice = session.notice if action in _UNASKED else None
            before = clicking.set(True)
            try:
                _ACTIONS[action](session, **arguments)
            except Exception as error:
                session.tell("error", worded(error))
            finally:
                clicking.reset(before)
            session.refresh()

    def _views_changed(self, change: Any) -> None:
        """Rest once the last view has gone, as when a cell is run again, and catch up if one returns."""
        was_dormant, self._dormant = self._dormant, change["new"] == 0
        if was_dormant:
            self._update(False)

    def _update(self, jobs_only: bool) -> None:
        if self._dormant:
            return
        if jobs_only:
            self._send_parts({})
            return
        if (step := self.only_step or self._session.step) in _OWN_PARTS and step != "explore":
            import_module("altair")  # now, on opening the step, and not first in the thread of a job that ends
        with store.lock:
            own = self._states(_OWN_PARTS.get(step, ()))
            if not self._sent:  # nothing is on show yet, so the arrays can travel while the genes are identified
                self._send_parts(own)
            self._send_parts(own | self._states(_STEP_PARTS))

    def _states(self, parts: tuple[Part, ...]) -> dict[str, State]:
        states = {}
        for part in parts:
            try:
                states[_trait(part)] = part(self._session)
            except Exception as error:  # a fault here must not fail the write that we were told of
                self._session.tell("error", f"Part of the Explorer is out of date. {worded(error)}")
        return states

    def _send_parts(self, states: dict[str, State]) -> None:
        with self._sending, self.hold_sync():
            for name, state in (states | {_trait(shell.jobs): shell.jobs(self._session)}).items():
                if state is not self._sent.get(name):
                    setattr(self, name, state)
                    self._sent[name] = state


def _cancel_from_subshell(channel: Any, message: dict[str, Any]) -> None:
    """Answer `js/subshell.ts`, which asks by this route while a cell keeps the kernel busy."""
    request = message["content"]["data"]
    if session := _open_sessions.get(request["widget"]):
        shell.cancel(session, request["number"])
    channel.close()


def _trait(part: Part) -> str:
    return f"_part_{part.__name__}"
