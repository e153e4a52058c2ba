"""Find what is wrong with an installation. Each check imports what it needs, since any of that may be broken."""

import platform
import shutil
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

_EXTENSIONS = {"anywidget": "anywidget", "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets"}
_PIP = f"{sys.executable} -m pip install"


class _FaultError(Exception):
    """What is wrong, and the remedy."""


def _versions() -> str:
    from packaging.requirements import Requirement

    needed = [need for need in map(Requirement, requires("iris_widgets") or []) if need.marker is None]
    wrong = []
    for need in needed:
        try:
            fits = need.specifier.contains(version(need.name), prereleases=True)
        except PackageNotFoundError:
            fits = False
        wrong += [] if fits else [f'"{need}"']
    if wrong:
        raise _FaultError(f"some are missing or too old. Run: {_PIP} {' '.join(wrong)}")
    return f"all {len(needed)} fit"


def _imports() -> str:
    modules = {"torch": "torch", "scanpy": "scanpy", "altair": "altair", "igraph": "igraph", "scvi": "scvi-tools"}
    for module, package in modules.items():
        try:
            import_module(module)
        except Exception as error:
            raise _FaultError(f"{module} fails with {error!r}. Run: {_PIP} --force-reinstall {package}") from error
    return ", ".join(f"{package} {version(package)}" for package in modules.values())


def _front_end() -> str:
    from jupyter_core.paths import jupyter_path

    static = Path(__file__).parents[1] / "widgets" / "static"
    if not all((static / name).is_file() for name in ("index.js", "index.css", "page.js")):
        raise _FaultError("the Explorer's browser code is missing. Install iris_widgets again, or npm run build.")
    for extension, package in _EXTENSIONS.items():
        if not any(Path(folder).is_dir() for folder in jupyter_path("labextensions", extension)):
            raise _FaultError(f"JupyterLab lacks {extension}. Run: {_PIP} --force-reinstall --no-deps {package}")
    return f"JupyterLab {version('jupyterlab')}, with both widget extensions"


def _launcher() -> str:
    found = shutil.which("jupyter-lab")
    if found and Path(found).parent != Path(sys.executable).parent:
        return f"`jupyter lab` here is another environment's. Start this one's: {sys.executable} -m jupyterlab"
    return f"{sys.executable} -m jupyterlab"


def _kernel() -> str:
    from jupyter_client.kernelspec import KernelSpecManager

    program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    if Path(program).is_absolute() and Path(program).parent.resolve() != Path(sys.executable).parent.resolve():
        raise _FaultError(
            f"the Python 3 kernel runs {program}, and not this environment. "
            f"Run: {sys.executable} -m ipykernel install --user --name iris, and choose the kernel iris."
        )
    return "Python 3 runs this environment"


def _training() -> str:
    import iris_widgets as iw

    cells = iw.datasets.kang_ifn()[::5].copy()
    model = iw.train(cells, steps=20, progress=False)
    iw.predict(cells, model, progress=False)
    return f"trained and predicted on the {model.provenance['device']}"


_CHECKS: dict[str, Callable[[], str]] = {
    "Requirements": _versions,
    "Imports": _imports,
    "Widgets": _front_end,
    "Starting JupyterLab": _launcher,
    "Kernel": _kernel,
    "A small model": _training,
}


def report() -> int:
    """Print the outcome of each check, and return 1 if any failed."""
    print(f"iris_widgets {version('iris_widgets')}, Python {platform.python_version()}, {platform.platform()}")
    faults = 0
    for name, check in _CHECKS.items():
        try:
            print(f"ok     {name}: {check()}", flush=True)
        except Exception as error:
            faults += 1
            print(f"FAULT  {name}: {error if isinstance(error, _FaultError) else repr(error)}", flush=True)
    print("Mend the first fault, and run this again." if faults else "Nothing is wrong.")
    return int(faults > 0)
