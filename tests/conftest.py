import os
import runpy
from pathlib import Path

import anndata
import pytest

import iris_widgets as iw

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure(config):
    if config.getoption("numprocesses"):  # each worker has one core, and threads that wait for another spin
        os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")})


@pytest.fixture(scope="session")
def require():
    """Skip for want of something that a contributor may lack, but never in CI."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def shared_data(require):
    require(SHARED.is_dir(), "the real data sets in ../shared are not here")
    return SHARED / "data"


@pytest.fixture(scope="session")
def read_shared(shared_data):
    return lambda name: anndata.read_h5ad(shared_data / f"{name}.h5ad")


@pytest.fixture(scope="session")
def planted(shared_data):
    """Five invented pathways planted into real cells, in five screens. Semi-synthetic; do not write to it."""
    return runpy.run_path(str(SHARED / "tools" / "planted_screens.py"))["plant"](0)


@pytest.fixture
def simulated_screens():
    """Three simulated screens of 300 cells, with two pathways."""
    screens = iw.datasets.simulated_screens(1200)[:900].copy()
    screens.obs = screens.obs[["batch", "iris_simulated", "Wnt_class", "RA_class"]].assign(line=["H1", "H9"] * 450)
    return screens


@pytest.fixture(scope="session")
def kang_example():
    return iw.datasets.kang_ifn()


@pytest.fixture
def screen(kang_example):
    """600 real cells, labelled in IFN_class, in two screens."""
    cells = kang_example[::5].copy()
    cells.obs["batch"] = ["a", "b"] * 300
    return cells


@pytest.fixture
def cells(kang_example):
    """300 real cells that `model` has not seen."""
    return kang_example[1::10].copy()


@pytest.fixture(scope="session")
def model(kang_example):
    return iw.train(kang_example[::2], steps=100, progress=False)


@pytest.fixture
def predicted(model):
    """Predict in place, and return the IFN probabilities."""

    def predict(adata, **options):
        iw.predict(adata, model, progress=False, **options)
        return adata.obs["iris_IFN"].to_numpy()

    return predict


@pytest.fixture(scope="session")
def simulated_model():
    screens, embryo = iw.datasets.simulated_screens(), iw.datasets.simulated_embryo(3000, seed=1)
    return iw.train(screens, query=embryo, progress=False)


@pytest.fixture
def embryo():
    return iw.datasets.simulated_embryo(1500)


@pytest.fixture(scope="session")
def cardiac_lineage():
    return ["Epiblast", "Primitive streak", "Nascent mesoderm", "Cardiac mesoderm", "Cardiomyocytes"]


@pytest.fixture
def reloaded(tmp_path):
    return lambda adata: anndata.read_h5ad(iw.save(adata, tmp_path / "reloaded.h5ad", progress=False))


@pytest.fixture(scope="session")
def _traced_embryo(simulated_model, cardiac_lineage):
    embryo = iw.datasets.simulated_embryo(4000, seed=2)
    embryo.obs["embryo"] = [f"e{row % 3}" for row in range(4000)]
    embryo.obs = embryo.obs.drop(columns=embryo.obs.filter(like="true_").columns)
    iw.predict(embryo, simulated_model, progress=False)
    gut = ["Epiblast", "Primitive streak", "Definitive endoderm", "Foregut"]
    for name, lineage in {"gut": gut, "heart": cardiac_lineage}.items():
        iw.pseudotime(embryo, "celltype", lineage, name=name, progress=False)
    return embryo


@pytest.fixture
def traced(_traced_embryo):
    """A simulated embryo in three samples, without its truth, but with calls and the lineages gut and heart."""
    return _traced_embryo.copy()
