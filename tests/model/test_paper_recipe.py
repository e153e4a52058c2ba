import random

import numpy as np
import pytest
import scvi
import torch
from numpy.testing import assert_allclose

import iris_widgets as iw
from iris_widgets.progress import Progress

pytestmark = pytest.mark.filterwarnings("ignore:::scvi", "ignore:::lightning")
BRIEF = {"recipe": "paper", "epochs": (1, 1), "progress": False}


@pytest.fixture
def screens():
    adata = iw.datasets.simulated_screens(400)[:, :200].copy()
    adata.obs = adata.obs[["batch", "Wnt_class", "RA_class"]].assign(celltype=["a", "b"] * 200)
    return adata


@pytest.fixture
def stock_models(monkeypatch):
    """Every model that scvi-tools is asked to train, with the epochs."""
    trained = []
    for kind in (scvi.model.SCVI, scvi.model.SCANVI):

        def train(self, real=kind.train, **options):
            trained.append((self, options["max_epochs"]))
            real(self, **options)

        monkeypatch.setattr(kind, "train", train)
    return trained


def test_it_is_stock_scvi_then_scanvi_and_predicts_as_they_do(screens, stock_models, tmp_path):
    model = iw.load_model(iw.train(screens, recipe="paper", epochs=(8, 5)).save(tmp_path))
    (vae, _), *classifiers = stock_models
    assert [(type(each).__name__, epochs) for each, epochs in stock_models] == [("SCVI", 8), *[("SCANVI", 5)] * 2]
    assert (vae.module.gene_likelihood, vae.module.n_batch, vae.module.n_latent) == ("zinb", 4, 30)
    assert vae.summary_stats["n_extra_categorical_covs"] == 1
    assert len(model.provenance["losses"]) == 18
    iw.predict(screens, model)
    for pathway, (scanvi, _) in zip(model.pathways, classifiers, strict=True):
        assert_allclose(screens.obs[f"iris_{pathway}"], scanvi.predict(soft=True)["Stim"], atol=1e-5)


def test_pathways_with_the_same_architecture_share_one_scvi(screens, stock_models):
    screens.obs["Fgf_class"] = np.arange(400) % 3 == 0
    model = iw.train(screens, architecture={"n_hidden": 16, "RA": {"n_layers": 1, "n_latent": 5}}, **BRIEF)
    assert sum(type(each).__name__ == "SCVI" for each, _ in stock_models) == 2
    widths = {network.heads[0]: [len(layer.bias) for layer in network.layers] for network in model.networks}
    assert widths == {"Wnt": [16, 16, 30, 16, 16, 1], "RA": [16, 5, 16, 1], "Fgf": [16, 16, 30, 16, 16, 1]}


def test_the_seed_decides_and_the_notebooks_generators_are_left_alone(screens, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    before = torch.get_rng_state(), random.getstate()
    first, again, other = (iw.train(screens, seed=seed, **BRIEF).hash for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(before[0], torch.get_rng_state())
    assert not torch.backends.cudnn.deterministic
    assert before[1] == random.getstate()
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_held_out_labels_reach_it_neither_directly_nor_as_a_covariate(screens):
    screens.obs.loc[screens.obs_names[:40], ["Wnt_class", "RA_class"]] = None
    options = BRIEF | {"query": screens, "use_screens": screens.obs["batch"].unique()[:3]}
    first = iw.train(screens, **options)
    screens.obs.loc[screens.obs_names[300:], "Wnt_class"] = "Stim"
    screens.obs.loc[screens.obs_names[np.r_[:40, 300:400]], "celltype"] = "a"
    assert iw.train(screens, **options).hash == first.hash


def test_a_last_minibatch_of_one_cell_trains(screens):
    assert iw.train(screens[:286], **BRIEF).provenance["labelled_cells"] == 286  # 258 are trained on
    assert iw.train(screens[:285], **BRIEF).provenance["labelled_cells"] == 285  # 257


@pytest.mark.parametrize("reason", [KeyboardInterrupt, LookupError])
def test_a_stopped_run_gives_no_model(screens, reason):
    class Stopping(Progress):
        def advance(self, steps=1, loss=None):
            if loss is not None:
                raise reason

    with pytest.raises(reason):
        iw.train(screens, recipe="paper", progress=Stopping())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "scanvi"}, "no recipe 'scanvi'"),
        ({"recipe": "fast"}, "Only recipe=\"paper\" takes 'epochs'"),
        ({"steps": 5}, "counts in epochs"),
        ({"epochs": 200}, "those of scVI and of scANVI"),
        ({"covariates": ["donor"]}, "no obs column 'donor'"),
        ({"covariates": "Wnt_class"}, "cannot be a covariate"),
        ({"architecture": {"WNT": {"n_hidden": 8}}}, "names 'WNT', and the pathways are 'Wnt', 'RA'"),
        ({"architecture": {"hidden": 8}}, "cannot set 'hidden'"),
        ({"architecture": {"n_hidden": 10**6}}, "between 1 and 4,096"),
    ],
)
def test_bad_settings_are_refused(screens, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.train(screens, **BRIEF | options)


@pytest.mark.parametrize(
    "options",
    [
        {"use_layer_norm": "both", "use_batch_norm": "none"},
        {"use_layer_norm": "encoder", "linear_classifier": True},
        {"n_layers": 3, "deeply_inject_covariates": False, "dispersion": "gene-batch", "gene_likelihood": "nb"},
    ],
)
def test_what_the_installed_scvi_tools_saves_is_read(screens, options, tmp_path):
    screens.obs["size"] = np.linspace(0, 1, 400)
    covariates = {"categorical_covariate_keys": ["celltype"], "continuous_covariate_keys": ["size"]}
    scvi.model.SCANVI.setup_anndata(screens, "Wnt_class", "unknown", batch_key="batch", **covariates)
    scanvi = scvi.model.SCANVI(screens, n_hidden=16, **options)
    scanvi.train(max_epochs=3)
    scanvi.save(tmp_path, prefix="mine_", overwrite=True)
    iw.predict(screens, iw.load_model(tmp_path))
    assert_allclose(screens.obs["iris_Wnt"], scanvi.predict(soft=True)["Stim"], atol=1e-5)
