import pytest

import iris_widgets as iw


class Page:
    """Stands in for the browser: it sends actions, and reads the synced state."""

    def __init__(self, app):
        self.app = app

    def __getitem__(self, part):
        return self.app.get_state()[f"_part_{part}"]

    def send(self, action, **args):
        self.app._handle_custom_msg({"action": action, "args": args}, [])

    def wait(self):
        for job in list(self.app._session.jobs.values()):
            job.thread.join(120)

    def click(self, action, **args):
        self.send(action, **args)
        self.wait()

    def run_cell(self):
        self.app._after_cell(None)

    @property
    def notice(self):
        return (self["shell"]["notice"] or {}).get("text", "")


@pytest.fixture
def open_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("iris_widgets.model.fast.fit.default_steps", lambda _cells: 20)
    pages = []

    def open_(*arguments, **options):
        pages.append(Page(iw.Explorer(*arguments, **options)))
        return pages[-1]

    yield open_
    for page in pages:
        page.app.close()
