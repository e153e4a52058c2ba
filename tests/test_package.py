import ast
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

import iris_widgets as iw
from benchmarks import every_function
from scripts import build_view_specs

LAYERS = ["errors", "progress", "cluster", "worker", "metrics", "data", "model", "signatures", "validation"]
LAYERS += ["histories", "protocols", "external", "datasets", "charts", "widgets", "commands"]


def imported_by(code):
    listing = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


def test_importing_the_package_loads_nothing_heavy():
    assert not imported_by("import iris_widgets") & {"numpy", "pandas", "anndata", "torch", "ipywidgets"}


def test_opening_an_explorer_waits_for_no_slow_import():
    assert not imported_by("import iris_widgets as iw; iw.Explorer(iw.datasets.kang_ifn())") & {
        "torch",
        "scanpy",
        "altair",
    }


@pytest.mark.parametrize("name", iw.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(iw, name).__doc__


def test_the_front_ends_charts_are_those_that_python_describes():
    assert json.loads(build_view_specs.FILE.read_text()) == build_view_specs.specs(), build_view_specs.__doc__


def test_imports_run_one_way():
    package = Path(iw.__file__).parent
    upward = [
        (str(path), node.module)
        for path in package.glob("*/**/*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("iris_widgets.")
        and LAYERS.index(node.module.split(".")[1]) > LAYERS.index(path.relative_to(package).parts[0])
    ]
    assert upward == []


def test_every_public_function_is_in_the_benchmark():
    functions = {name for name in iw.__all__ if inspect.isfunction(getattr(iw, name))}
    assert functions | {"Explorer"} == set(every_function.CALLS)
