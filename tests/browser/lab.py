"""Drive a real JupyterLab in Chromium. The benchmarks and the screenshot script use this too."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import nbformat
from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("IRIS_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"kernelShutdown": True},
}
_EXECUTE = """async (code) => {
  const future = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
  let printed = "";
  future.onIOPub = ({ content }) => { if (content.name === "stdout") printed += content.text; };
  const { content } = await future.done;
  if (content.status !== "ok") throw new Error(content.traceback.join("\\n"));
  return printed;
}"""


class Notebook:
    """An open notebook whose cells have been run."""

    def __init__(self, page):
        self.page = page
        self.theme_name = "light"
        self.errors = []
        self.requests = []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, arguments]
        )

    def run(self, code):
        """Run code in the kernel, as a cell would, and return what it printed."""
        return self.page.evaluate(_EXECUTE, code)

    def start(self, code):
        """Run code in the kernel without waiting for it."""
        self.page.evaluate(f"code => {{ ({_EXECUTE})(code) }}", code)

    def value(self, expression):
        return json.loads(self.run(f"import json; print(json.dumps({expression}, default=lambda x: x.tolist()))"))

    def wait_until(self, expression, seconds=20):
        deadline = time.monotonic() + seconds
        while not self.value(expression):
            assert time.monotonic() < deadline, f"never true in the kernel: {expression}"
            self.page.wait_for_timeout(50)

    def run_cell(self, index):
        self.page.evaluate("index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index)
        self.command("notebook:run-cell")

    def explorer(self, index=0):
        return self.page.locator(".iw").nth(index)

    def theme(self, name):
        self.theme_name = name.lower()
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(f'body[data-jp-theme-name="JupyterLab {name}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def drag(self, target, corners, shift=False):
        """Drag through points given as fractions of an element's width and height."""
        target.scroll_into_view_if_needed()
        box, mouse = target.bounding_box(), self.page.mouse
        points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in corners]
        if shift:
            self.page.keyboard.down("Shift")
        mouse.move(*points[0])
        mouse.down()
        for point in points[1:]:
            mouse.move(*point, steps=4)
        mouse.up()
        if shift:
            self.page.keyboard.up("Shift")


class Lab:
    def __init__(self, folder, url, token, browser):
        self.folder, self._url, self._token, self.browser = folder, url, token, browser

    @contextmanager
    def notebook(self, *cells, height=1000, scale=1):
        """Open a new notebook on a 1,280-pixel screen, and run its first cell."""
        name = secrets.token_hex(4)
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells], metadata=kernel)
        nbformat.write(document, self.folder / f"{name}.ipynb")
        with self.browser.new_context(viewport={"width": 1280, "height": height}, device_scale_factor=scale) as context:
            notebook = Notebook(context.new_page())
            notebook.page.set_default_timeout(60_000)
            notebook.page.goto(f"{self._url}/lab/workspaces/{name}/tree/{name}.ipynb?token={self._token}")
            notebook.page.wait_for_function(IDLE)
            notebook.run_cell(0)
            try:
                yield notebook
            finally:
                notebook.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


@contextmanager
def running_lab(folder: Path):
    """Start JupyterLab on a free local port, with its settings and files all inside `folder`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home, token, url = folder / ".jupyter", secrets.token_hex(16), f"http://127.0.0.1:{port}"
    for name, settings in _SETTINGS.items():
        path = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--LabApp.expose_app_in_browser=True"]
    options += ["--ip=127.0.0.1", "--no-browser", "--allow-root", "--LabApp.extension_manager=readonly"]
    environment = os.environ | {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    with (home / "server.log").open("wb") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stdout=log, stderr=log
        )
    try:
        _wait_for(url, server, home / "server.log")
        with sync_playwright() as playwright:
            yield Lab(folder, url, token, playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS))
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(url, server, log):
    for _ in range(300):
        assert server.poll() is None, log.read_text()
        try:
            urlopen(f"{url}/api").close()
        except OSError:
            time.sleep(0.2)
        else:
            return
    raise TimeoutError(log.read_text())


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def view(explorer, name):
    return explorer.get_by_role("region", name=name, exact=True)


def figure(explorer, title):
    return explorer.get_by_role("img", name=title, exact=True)


def picture(explorer):
    """Return what the three views show, once it has stopped changing."""
    read = """root => [root.querySelector("canvas")?.toDataURL(),
      ...[...root.querySelectorAll(".iw-chart")].map(chart => [...chart.querySelectorAll("path")].map(
        path => ["d", "transform", "fill", "fill-opacity"].map(name => path.getAttribute(name)).join(),
      ).sort().join())]"""
    explorer.locator("canvas").wait_for()
    explorer.locator(".iw-upset svg").first.wait_for()
    last = None
    while (now := explorer.evaluate(read)) != last:
        last = now
        explorer.page.wait_for_timeout(400)
    return dict(zip(["cells", "pseudotime", "upset", "dots", "frequency"], now, strict=True))
