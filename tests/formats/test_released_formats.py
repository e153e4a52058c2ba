"""Files that a released version wrote must open, whole, in every later one. Never regenerate them.

They hold simulated cells, and models that were trained on simulated cells.
"""

import gzip
import io
import json
import shutil
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import iris_widgets as iw
from tests.model.test_checkpoints import example

HERE = Path(__file__).parent


def test_a_version_1_model_predicts_what_it_did():
    adata, model = anndata.read_h5ad(HERE / "cells_v1.h5ad"), iw.load_model(HERE / "model_v1")
    iw.predict(adata, model, key_added="now")
    assert model.pathways == ["RA", "Bmp", "Fgf", "Wnt", "TgfB", "Shh"]
    for pathway in model.pathways:
        assert_allclose(adata.obs[f"now_{pathway}"], adata.obs[f"iris_{pathway}"], atol=1e-5)


def test_a_version_1_model_is_saved_again_as_the_same_model(tmp_path):
    model = iw.load_model(HERE / "model_v1")
    assert (
        iw.load_model(model.save(tmp_path)).hash == json.loads((HERE / "model_v1" / "model.json").read_text())["hash"]
    )


def test_version_2_models_predict_what_they_did():
    adata, expected = anndata.read_h5ad(HERE / "cells_v1.h5ad"), pd.read_csv(HERE / "model_v2_predictions.csv")
    iw.predict(adata, iw.load_model(HERE / "model_v2"), key_added="v2")
    assert_allclose(adata.obs[expected.columns].astype(float), expected.astype(float), atol=1e-5)
    adata = example("0.20.3")
    iw.predict(adata, iw.load_model(HERE / "model_v2_scanvi"))
    assert_allclose(adata.obs[["iris_Wnt", "iris_RA"]], adata.obs[["p_Wnt", "p_RA"]], atol=1e-5)


def test_version_1_results_open_where_they_were_left():
    app = iw.Explorer(anndata.read_h5ad(HERE / "cells_v1.h5ad"))
    state = app.get_state()
    assert state["_part_shell"]["notice"] is None
    assert (state["_part_cells"]["colour"], state["_part_cells"]["camera"]["zoom"]) == ("column:stage", 2)
    assert [result["label"] for result in state["_part_toolbar"]["results"]] == ["IRIS calls", "Response scores"]
    assert state["_part_toolbar"]["saved"] == [{"name": "late", "stale": False}]
    assert len(state["_part_screens"]["table"]["screens"]) == 4
    assert "iw.pseudotime(adata, column='true_time', name='truth')" in app.code
    assert np.flatnonzero(app.selection).tolist() == [1, 2]
    app.close()


def test_version_1_analyses_are_shown_shared_and_scripted(tmp_path):
    adata = anndata.read_h5ad(io.BytesIO(gzip.decompress((HERE / "analyses_v1.h5ad.gz").read_bytes())))
    page = iw.export_html(adata, tmp_path / "page.html", columns=["celltype", "stage", "batch"], progress=False)
    (results,) = (line for line in page.holds if line.startswith("Results"))
    assert results.count(";") + 1 == 18
    assert not [line for line in page.holds if line.startswith("Left out")]
    assert "mine" in set(iw.stored_protocol(adata)["note"])
    assert set(iw.adjust_signals(adata, percentiles={"ligand": 60}).ligands.index) == {"WNT3A", "BMP4"}
    app = iw.Explorer(adata)
    assert "iw.carry_over(" in app.code
    app.close()


def test_a_version_1_folder_of_kept_results_comes_back(tmp_path):
    adata = anndata.read_h5ad(HERE / "cells_v1.h5ad")
    iw.Explorer(adata, keep=shutil.copytree(HERE / "kept_v1", tmp_path / "kept")).close()
    assert adata.obs["iris_selected_early"].tolist() == (adata.obs["stage"] == "E6.5").tolist()
