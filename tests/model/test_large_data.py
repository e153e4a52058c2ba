"""Stores that are read lazily, cells that are sampled or streamed, and work on a Dask cluster."""

import os
import signal
from pathlib import Path

import anndata
import dask
import numpy as np
import pytest
from anndata.experimental import read_lazy
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from scipy import sparse

import iris_widgets as iw
from iris_widgets.data import storage
from iris_widgets.model import sampling
from iris_widgets.model.fast import fit
from iris_widgets.progress import Progress

pytestmark = pytest.mark.filterwarnings("ignore:Writing zarr v2", "ignore:Consolidated metadata")
LAYOUTS = {"csr": sparse.csr_matrix, "csc": sparse.csc_matrix, "dense": lambda x: x.toarray()}


def on_disk(adata, path):
    getattr(adata, f"write_{path.suffix[1:]}")(path)
    return read_lazy(path)


@pytest.fixture(autouse=True)
def small_spans(monkeypatch):
    monkeypatch.setattr(storage, "_LEAST_SPAN", 100)
    monkeypatch.setattr(storage, "_MOST_SPAN", 250)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, **options) as cluster, Client(cluster, set_as_default=False) as running:
        yield running


class Killing(Progress):
    """Kills a worker outright, once results begin to arrive."""

    def __init__(self, client):
        client.wait_for_workers(2)
        self.client, self.victim = client, None

    def advance(self, steps=1, loss=None):
        if steps and not self.victim:
            busy = self.client.processing()
            self.victim = max(busy, key=lambda worker: len(busy[worker]))
            assert busy[self.victim]
            os.kill(self.client.run(os.getpid, workers=[self.victim])[self.victim], signal.SIGKILL)


@pytest.mark.parametrize("suffix", [".zarr", ".h5ad"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_lazy_store_gives_the_same_model_and_calls(screen, predicted, tmp_path, suffix, layout):
    screen.X = LAYOUTS[layout](screen.X)
    lazy = on_disk(screen, tmp_path / f"cells{suffix}")
    assert iw.train(lazy, steps=3).hash == iw.train(screen, steps=3).hash
    assert_allclose(predicted(lazy), predicted(screen), atol=1e-6)
    assert storage.is_lazy(lazy.X)


def test_results_in_a_lazy_store_are_explored_replaced_and_saved(cells, predicted, tmp_path, reloaded):
    expected, cells.raw = predicted(cells), cells
    cells.X = cells.X.log1p()
    lazy = on_disk(cells, tmp_path / "cells.zarr")
    app = iw.Explorer(lazy)
    assert app.get_state()["_part_shell"]["notice"] is None
    assert app.get_state()["_part_cells"]["embedding"] == "X_umap"
    app.close()
    assert_allclose(predicted(lazy), expected, atol=1e-6)
    again = reloaded(lazy)
    assert (again.raw.X != cells.raw.X).nnz == 0
    assert_allclose(again.obs["iris_IFN"], expected, atol=1e-6)


def test_a_view_of_a_lazy_store_is_refused_and_its_copy_is_not(cells, predicted, tmp_path):
    view = on_disk(cells, tmp_path / "cells.zarr")[::2]
    with pytest.raises(iw.InputError, match=r"view\.copy\(\)"):
        predicted(view)
    assert_allclose(predicted(view.copy()), predicted(cells)[::2], atol=1e-6)


def test_the_file_that_is_read_lazily_is_not_saved_over(cells, tmp_path):
    path = tmp_path / "cells.h5ad"
    reordered = on_disk(cells, path)[::-1].copy()
    with pytest.raises(iw.InputError, match="still read lazily"):
        iw.save(reordered, path)
    for _ in range(2):
        saved = anndata.read_h5ad(iw.save(reordered, tmp_path / "results.h5ad"))
    assert (cells.X[::-1] != saved.X).nnz == 0


def test_workers_that_cannot_see_a_store_give_no_wrong_result(cells, model, predicted, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lazy = on_disk(cells, Path("cells.zarr"))
    with dask.config.set(scheduler=client):
        assert_allclose(predicted(lazy), predicted(cells), atol=1e-6)
    with pytest.raises(iw.InputError, match="absolute path"):
        iw.predict(lazy, model, client=client)


def test_every_run_is_checked_before_the_first_is_trained(screen, monkeypatch):
    monkeypatch.setattr(fit, "fit", None)
    with pytest.raises(iw.InputError, match="seed must be"):
        iw.train_many(screen, [{"seed": 0}, {"seed": -1}], use_screens=iter("ab"))


def test_streamed_minibatches_give_the_model_that_resident_ones_do(screen, monkeypatch):
    resident = iw.train(screen, steps=10)
    monkeypatch.setattr(fit, "room_for_data", lambda _device: 0)
    assert iw.train(screen, steps=10).hash == resident.hash


def test_sampling_huge_screens_keeps_a_rare_condition_whole(screen, cells, monkeypatch):
    for name, most in {"MOST_LABELLED": 300, "MOST_UNLABELLED": 120, "_LABELLED_TO_CHOOSE_GENES": 200}.items():
        monkeypatch.setattr(sampling, name, most)
    screen.obs["Rare_class"] = np.arange(screen.n_obs) % 11 == 0
    model = iw.train(screen, query=cells, steps=2)
    assert (model.provenance["labelled_cells"], model.provenance["unlabelled_cells"]) == (300, 120)
    assert model.labels[1].stimulated == screen.obs["Rare_class"].sum()


@pytest.mark.parametrize("kind", ["zarr", "h5ad", "backed", "in memory"])
def test_a_cluster_predicts_what_one_machine_does(screen, model, client, tmp_path, kind):
    path = tmp_path / ("cells.zarr" if kind == "zarr" else "cells.h5ad")
    lazy = on_disk(screen, path)
    adata = anndata.read_h5ad(path, backed="r") if kind == "backed" else screen.copy() if kind == "in memory" else lazy
    assert repr(iw.predict(adata, model, client=client)) == repr(iw.predict(screen, model))
    assert_allclose(adata.obs["iris_IFN"], screen.obs["iris_IFN"], atol=1e-6)
    assert (adata.obs["iris_unfamiliar"].to_numpy() == screen.obs["iris_unfamiliar"]).all()


def test_a_prediction_survives_a_killed_worker(kang_example, model, predicted, client, tmp_path):
    adata, killing = kang_example.copy(), Killing(client)
    lazy = on_disk(adata, tmp_path / "cells.zarr")
    iw.predict(lazy, model, client=client, progress=killing)
    assert killing.victim not in client.nthreads()
    assert_allclose(lazy.obs["iris_IFN"], predicted(adata), atol=1e-6)


def test_a_workers_refusal_arrives_and_nothing_is_written(kang_example, model, client, tmp_path):
    adata = kang_example.copy()
    adata.X = adata.X.astype("f4")
    adata.X.data[-1] = -1
    lazy = on_disk(adata, tmp_path / "cells.zarr")
    with pytest.raises(iw.InputError, match="Some cells in X hold negative"):
        iw.predict(lazy, model, client=client)
    assert "iris_IFN" not in lazy.obs


def test_many_fits_survive_a_killed_worker_and_keep_their_order(screen, cells, client, tmp_path):
    runs, killing = [{"seed": seed} for seed in range(5)] + [{"use_screens": ["a"]}], Killing(client)
    screen.obs["Shh_class"] = False
    lazy, common = on_disk(screen, tmp_path / "screens.h5ad"), {"query": cells, "steps": 20}
    with pytest.warns(iw.IrisWarning, match="Shh is left out"):
        remote = iw.train_many(lazy, runs, client=client, progress=killing, **common)
    with pytest.warns(iw.IrisWarning, match="Shh is left out"):
        local = iw.train_many(screen, runs, **common)
    assert killing.victim not in client.nthreads()
    for there, here in zip(remote, local, strict=True):
        assert there.provenance["arguments"] == here.provenance["arguments"]
        assert_allclose(there.provenance["losses"], here.provenance["losses"], rtol=0.01)
    assert len({model.hash for model in remote}) == len(runs)


@pytest.mark.parametrize(
    ("runs", "options", "cause"),
    [([{"sed": 1}], {}, "cannot set 'sed'"), ([1], {}, "list of arguments"), ([{}], {"client": "tcp"}, "running dask")],
)
def test_bad_runs_are_refused(screen, runs, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.train_many(screen, runs, **options)
