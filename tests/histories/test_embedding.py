import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

import iris_widgets as iw
from iris_widgets.histories import neighbours
from iris_widgets.progress import Progress


@pytest.mark.parametrize(("method", "key"), [("umap", "X_umap"), ("diffmap", "X_diffmap")])
def test_cell_types_stay_together_and_an_empty_cell_has_no_place(embryo, method, key):
    embryo.X = embryo.X.multiply((np.arange(embryo.n_obs) > 0)[:, None]).tocsr()
    with pytest.warns(iw.IrisWarning, match="1 cells are empty"):
        iw.embed(embryo, method)
    assert np.isnan(embryo.obsm[key][0]).all()
    assert cross_val_score(KNeighborsClassifier(), embryo.obsm[key][1:], embryo.obs["celltype"][1:]).mean() > 0.85


def test_the_search_for_large_data_finds_nearly_the_exact_neighbours(monkeypatch):
    points = np.random.default_rng(0).random((2000, 5), "f4")
    monkeypatch.setattr(neighbours, "_MOST_EXACT", 0)
    found, _ = neighbours.nearest_neighbours(points, 0, Progress())
    exact = NearestNeighbors(n_neighbors=15).fit(points).kneighbors(points, return_distance=False)
    assert np.mean(found == exact) > 0.95
