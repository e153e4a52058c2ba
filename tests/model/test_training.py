import subprocess
import sys

import numpy as np
import pytest
import torch
from sklearn.metrics import f1_score

import iris_widgets as iw
from iris_widgets.model.devices import resolve_device
from iris_widgets.model.fast import fit


def test_held_out_real_cells_are_called(cells, predicted):
    assert f1_score(cells.obs["IFN_class"] == "Stim", predicted(cells) > 0.5) > 0.95


def test_the_seed_alone_decides_the_model(screen):
    state = torch.get_rng_state()
    first, again, other = (iw.train(screen, steps=10, seed=seed, device="cpu").hash for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_the_query_joins_but_its_labels_never_do(screen, cells):
    with_labels = iw.train(screen, query=cells, steps=10)
    cells.obs["IFN_class"] = cells.obs["IFN_class"].to_numpy()[::-1]
    assert iw.train(screen, query=cells, steps=10).hash == with_labels.hash != iw.train(screen, steps=10).hash
    assert (with_labels.provenance["labelled_cells"], with_labels.provenance["unlabelled_cells"]) == (600, 300)


def test_labels_of_unused_screens_never_reach_training(screen):
    first = iw.train(screen, use_screens=["a"], query=screen, steps=10)
    screen.obs.loc[screen.obs["batch"] == "b", "IFN_class"] = "Stim"
    assert iw.train(screen, use_screens=["a"], query=screen, steps=10).hash == first.hash
    assert (first.provenance["labelled_cells"], first.provenance["unlabelled_cells"]) == (300, 300)


def test_training_changes_neither_anndata(screen, cells):
    before = screen.copy()
    iw.train(screen, query=cells, steps=2)
    assert screen.obs.equals(before.obs)
    assert (screen.X != before.X).nnz == 0
    assert not screen.uns
    assert not cells.uns


def test_unknown_labels_are_not_controls(screen):
    labels = screen.obs["IFN_class"].astype(str).to_numpy()
    labels[:200] = "unknown"
    screen.obs["IFN_class"] = labels
    (pathway,) = iw.train(screen, steps=2).labels
    assert (pathway.stimulated, pathway.control) == ((labels == "Stim").sum(), (labels == "Ctrl").sum())


@pytest.mark.parametrize(("stimulated", "cause"), [(0, "no stimulated cells"), (20, "only 20 stimulated cells")])
def test_a_pathway_short_of_a_class_is_left_out(screen, stimulated, cause):
    screen.obs["Shh_class"] = np.arange(screen.n_obs) < stimulated
    with pytest.warns(iw.IrisWarning, match=f"Shh is left out: it has {cause}"):
        assert iw.train(screen, steps=2).pathways == ["IFN"]


def test_a_scarce_pathway_that_is_asked_for_is_marked_wherever_it_is_shown(screen, tmp_path):
    screen.obs["few"] = np.arange(screen.n_obs) < 20
    with pytest.warns(iw.IrisWarning, match="marked unreliable"):
        model = iw.load_model(iw.train(screen, {"Shh": "few"}, steps=2).save(tmp_path))
    with pytest.warns(iw.IrisWarning, match="Shh is unreliable"):
        report = iw.predict(screen, model)
    assert "unreliable" in repr(model)
    assert "unreliable: only 20 stimulated cells" in repr(report)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pathways": {"IFN": "nope"}}, "no obs column 'nope'"),
        ({"pathways": ["IFN"]}, "pathways must map"),
        ({"pathways": {"IFN": ("batch", ["a", "b"])}}, "IFN has no control cells"),
        ({"screen_key": "donor"}, "no obs column 'donor'"),
        ({"use_screens": ["c"]}, "no screen 'c'. Choose from 'a', 'b'"),
        ({"use_screens": []}, "No screen is chosen"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"steps": 0}, "steps must be a whole number between 1"),
        ({"seed": None}, "seed must be a whole number"),
    ],
)
def test_bad_arguments_are_refused(screen, options, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.train(screen, **options)


def test_pathways_that_were_always_given_together_are_marked(screen):
    screen.obs["Twin_class"] = screen.obs["IFN_class"] == "Ctrl"
    screen.obs["Apart_class"] = np.arange(600) % 4 < 2
    with pytest.warns(iw.IrisWarning, match="nearly always follow those of"):
        model = iw.train(screen, steps=2)
    assert [label.name for label in model.labels if label.unreliable] == ["IFN", "Twin"]


def test_numpy_integers_give_a_model_that_can_be_saved(screen, tmp_path):
    model = iw.train(screen, seed=np.int64(1), steps=np.int64(2))
    assert iw.load_model(model.save(tmp_path)).provenance["arguments"]["seed"] == 1


def test_a_query_with_a_small_panel_is_refused_before_training(screen, cells):
    with pytest.raises(iw.InputError, match=r"measure only \d+ of the screens'"):
        iw.train(screen, query=cells[:, :300])


def test_a_screen_of_one_cell_an_odd_cell_out_and_an_empty_cell_train(screen):
    screen = screen[np.r_[:129, -129:0]].copy()
    screen.obs["batch"] = ["alone", None, *["rest"] * 256]
    screen.X = screen.X.multiply((np.arange(258) != 5)[:, None]).tocsr()
    model = iw.train(screen, steps=5)
    assert model.provenance["labelled_cells"] == 257
    assert np.isfinite([loss for _, loss in model.provenance["losses"]]).all()


def test_a_run_that_diverges_gives_no_model(screen, monkeypatch):
    monkeypatch.setattr(fit, "LEARNING_RATE", 1e30)
    with pytest.raises(FloatingPointError, match="diverged"):
        iw.train(screen, steps=20)


def test_a_progress_bar_names_the_device(screen, capsys):
    iw.train(screen, steps=5, device="cpu")
    assert "Training on CPU" in capsys.readouterr().err
    iw.train(screen, steps=5, progress=False)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("cuda", "apple", "chosen"), [(True, False, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_prefers_a_gpu(monkeypatch, cuda, apple, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: int(cuda))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: apple)
    assert resolve_device("auto").type == chosen


@pytest.mark.skipif(resolve_device("auto").type == "cpu", reason="there is no GPU here")
def test_a_gpu_trains_and_predicts_as_the_cpu_does(screen, cells):
    model = iw.train(screen, query=cells)
    iw.predict(cells, model)
    iw.predict(cells, model, device="cpu", key_added="cpu")
    assert f1_score(cells.obs["IFN_class"] == "Stim", cells.obs["iris_IFN"] > 0.5) > 0.95
    np.testing.assert_allclose(cells.obs["iris_IFN"], cells.obs["cpu_IFN"], atol=1e-3)


def test_the_training_core_needs_no_anndata():
    code = "import sys, iris_widgets.model.fast.recipe; print('anndata' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
