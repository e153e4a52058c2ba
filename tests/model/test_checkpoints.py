"""The files in checkpoints/ were written by the scvi-tools that they are named for, from simulated cells."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from anndata import AnnData
from numpy.testing import assert_allclose

import iris_widgets as iw

CHECKPOINTS = Path(__file__).parent / "checkpoints"
VERSIONS = sorted(folder.name for folder in CHECKPOINTS.iterdir())
RECENT = CHECKPOINTS / "1.4.2"


def example(version="1.4.2"):
    """Counts, with scvi-tools' own probabilities in obs["p_<pathway>"]."""
    table = pd.read_csv(CHECKPOINTS / version / "expected.csv", index_col=0)
    expected = table.filter(regex="^p_")
    return AnnData(table.drop(columns=expected.columns).astype("f4"), obs=expected)


def rewritten(folder, change, pathway="Wnt"):
    saved = torch.load(RECENT / pathway / "model.pt", weights_only=False)
    change(saved)
    folder.mkdir(exist_ok=True)
    torch.save(saved, folder / "model.pt")
    return folder


def set_classes(*classes):
    def change(saved):
        labels = saved["attr_dict"]["registry_"]["field_registries"]["labels"]["state_registry"]
        renamed = dict(zip(["Ctrl", "Stim", "unknown"], [*classes[:2], "unknown"], strict=True))
        labels["categorical_mapping"] = np.array([*classes, "unknown"])
        saved["attr_dict"]["labels_"] = np.array([renamed[label] for label in saved["attr_dict"]["labels_"]])

    return change


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("genes", [slice(None), slice(None, None, -1)], ids=["same order", "reversed"])
def test_probabilities_are_those_of_the_release_that_wrote_the_files(version, genes, tmp_path):
    adata, model = example(version)[:, genes].copy(), iw.load_model(CHECKPOINTS / version)
    assert model.provenance["scvi_tools"] == [version]
    for key, each in {"read": model, "saved": iw.load_model(model.save(tmp_path))}.items():
        assert iw.predict(adata, each, key_added=key).measured.all()
        for pathway in ("Wnt", "RA"):
            assert np.ptp(adata.obs[f"p_{pathway}"]) > 0.2
            assert_allclose(adata.obs[f"{key}_{pathway}"], adata.obs[f"p_{pathway}"], atol=1e-5)


def test_users_choose_and_name_the_folders():
    old, new = CHECKPOINTS / "0.20.3", RECENT
    assert iw.load_model(new / "Wnt").pathways == iw.load_model(new / "Wnt" / "model.pt").pathways == ["Wnt"]
    assert iw.load_model([old / "Wnt", str(new / "RA")]).pathways == ["Wnt", "RA"]
    assert iw.load_model({"old": old / "Wnt", "new": new / "Wnt"}).pathways == ["old", "new"]
    with pytest.raises(iw.InputError, match=r"Several checkpoints predict RA: .*0\.20\.3.*Choose one"):
        iw.load_model(CHECKPOINTS)


def test_the_scvi_model_beside_them_is_passed_over(tmp_path):
    shutil.copytree(RECENT / "RA", tmp_path / "RA")
    rewritten(tmp_path / "vae", lambda saved: saved["attr_dict"]["registry_"].update(model_name="SCVI"))
    assert iw.load_model(tmp_path).pathways == ["RA"]


@pytest.mark.parametrize("source", [[], None, {"Wnt": "nowhere"}, [3]])
def test_what_is_no_folder_is_refused(source):
    with pytest.raises(iw.InputError, match="scANVI folder"):
        iw.load_model(source)


def test_a_checkpoint_tells_what_it_was_trained_on(tmp_path):
    (pathway,) = iw.load_model(RECENT / "Wnt").labels
    assert (pathway.stimulated + pathway.control, pathway.unreliable) == (400, None)
    labels = np.repeat(np.array(["Stim", "Ctrl"], object), [20, 580])
    folder = rewritten(tmp_path, lambda saved: saved["attr_dict"].update(labels_=labels))
    assert iw.load_model(folder).labels[0].unreliable == "only 20 stimulated cells"


def test_other_spellings_of_the_genes_are_matched():
    adata = example()
    adata.var_names = [name.lower() if name != "AXIN2" else "ENSG00000168646" for name in adata.var_names]
    iw.predict(adata, iw.load_model(RECENT))
    assert_allclose(adata.obs["iris_Wnt"], adata.obs["p_Wnt"], atol=1e-5)


def test_unmeasured_genes_are_nearer_the_truth_than_zeros():
    model, full = iw.load_model(RECENT), example()[:90].copy()
    absent = np.arange(full.n_vars) % 5 == 1
    fewer, zeroed = full[:, ~absent].copy(), full.copy()
    zeroed.X[:, absent] = 0
    errors = []
    for adata in (fewer, zeroed):
        iw.predict(adata, model)
        errors.append(
            np.abs(adata.obs[["iris_Wnt", "iris_RA"]].to_numpy() - full.obs[["p_Wnt", "p_RA"]].to_numpy()).mean()
        )
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(
    ("classes", "told", "flipped"),
    [
        (("on", "off"), (), True),
        (("vehicle", "CHIR"), (), False),
        (("A", "B"), ("A",), True),
        ((0, 1), (), False),
        ((3, 4), (3,), True),
    ],
)
def test_the_stimulated_class_is_found_by_its_meaning(tmp_path, classes, told, flipped):
    adata = example()
    folder = rewritten(tmp_path, set_classes(*classes))
    iw.predict(adata, iw.load_model({"Wnt": (folder, *told) if told else folder}))
    assert_allclose(adata.obs["iris_Wnt"], np.abs(flipped - adata.obs["p_Wnt"]), atol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (set_classes("A", "B"), "Which class .* means stimulated"),
        (set_classes("B", "T", "NK"), "a pathway's model has two classes"),
        (lambda saved: saved["attr_dict"]["registry_"].update(model_name="SCVI"), "holds a SCVI model"),
        (
            lambda saved: saved["attr_dict"]["init_params_"]["non_kwargs"].update(encode_covariates=True),
            "its own 'encode",
        ),
        (lambda saved: saved["model_state_dict"]["z_encoder.mean_encoder.bias"].fill_(np.nan), "not numbers"),
        (lambda saved: saved["model_state_dict"].pop("decoder.px_scale_decoder.0.bias"), "damaged"),
        (lambda saved: saved.update(var_names=saved["var_names"][:5]), "do not fit together"),
        (lambda saved: saved.clear(), "not a scANVI checkpoint"),
    ],
)
def test_what_cannot_be_reproduced_is_refused(tmp_path, change, cause):
    with pytest.raises(iw.InputError, match=cause):
        iw.load_model(rewritten(tmp_path, change))


def test_checkpoints_are_aligned_by_gene_or_refused(tmp_path):
    def reverse(saved):
        state, first = saved["model_state_dict"], "z_encoder.encoder.fc_layers.Layer 0.0.weight"
        saved["var_names"], state[first] = saved["var_names"][::-1], state[first].flip(1)

    adata = example()
    iw.predict(adata, iw.load_model([RECENT / "RA", rewritten(tmp_path, reverse)]))
    assert_allclose(adata.obs["iris_Wnt"], adata.obs["p_Wnt"], atol=1e-5)
    with pytest.raises(iw.InputError, match="read different genes"):
        iw.load_model([RECENT / "RA", rewritten(tmp_path, lambda saved: saved["var_names"].put(0, "ACTB"))])


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs.github.com/spec/v1", 20_000])
def test_a_file_that_did_not_arrive_whole_is_named(tmp_path, content):
    whole = (RECENT / "Wnt" / "model.pt").read_bytes()
    (tmp_path / "model.pt").write_bytes(whole[:content] if isinstance(content, int) else content)
    with pytest.raises(iw.InputError, match=r"model\.pt is damaged.*git lfs pull"):
        iw.load_model(tmp_path)


def test_a_checkpoint_that_names_a_function_is_refused(tmp_path):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(iw.InputError, match=r"asks to run \w+\.mkdir"):
        iw.load_model(rewritten(tmp_path, lambda saved: saved["attr_dict"].update(history_=Marker())))
    assert not (tmp_path / "ran").exists()


def test_not_even_the_functions_of_data_packages_are_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return np.save, (str(tmp_path / "ran.npy"), [1])

    assert iw.load_model(rewritten(tmp_path, lambda saved: saved["attr_dict"].update(history_=Marker()))).genes
    assert not (tmp_path / "ran.npy").exists()


def test_tensors_that_were_saved_from_a_gpu_are_read(tmp_path):
    with zipfile.ZipFile(RECENT / "Wnt" / "model.pt") as old, zipfile.ZipFile(tmp_path / "model.pt", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"X\x03\x00\x00\x00cpu", b"X\x06\x00\x00\x00cuda:0"))
    assert b"cuda:0" in (tmp_path / "model.pt").read_bytes()
    assert iw.load_model(tmp_path).hash == iw.load_model(RECENT / "Wnt").hash


def test_checkpoints_need_no_scvi_tools_and_hidden_copies_are_passed_over(tmp_path):
    for copy in ("Wnt", ".cache/Wnt"):
        shutil.copytree(RECENT / "Wnt", tmp_path / copy)
    code = f"import sys, iris_widgets as iw; print(*iw.load_model({str(tmp_path)!r}).pathways, 'scvi' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["Wnt", "False"]
