import numpy as np
import torch
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score

import iris_widgets as iw
from iris_widgets.model.cells import TrainingCells
from iris_widgets.model.fast.cvae import negative_binomial
from iris_widgets.model.fast.linear import with_linear_path
from iris_widgets.model.inference import InputTransform, Layer, Network


def test_the_likelihood_is_scipys_negative_binomial():
    counts, mean, dispersion = np.array([0.0, 1, 7, 300]), np.array([0.1, 2, 3, 250]), np.array([0.5, 1, 10, 4])
    ours = negative_binomial(*map(torch.from_numpy, (counts, np.log(mean), np.log(dispersion))))
    assert_allclose(ours, stats.nbinom.logpmf(counts, dispersion, dispersion / (dispersion + mean)))


def test_unmeasured_genes_take_their_conditional_mean():
    rng = np.random.default_rng(0)
    mean, loadings, noise, values = rng.random(8), rng.normal(size=(8, 2)), rng.random(8) + 0.1, rng.random(8)
    layer, seen = Layer(rng.normal(size=(8, 3)), rng.normal(size=3), "none"), np.arange(8) < 5
    covariance = loadings @ loadings.T + np.diag(noise)
    values[5:] = mean[5:] + covariance[5:, :5] @ np.linalg.solve(covariance[:5, :5], values[:5] - mean[:5])
    rewritten = InputTransform(1, np.ones(8), mean, loadings, noise).without(layer, seen)
    assert_allclose(values[:5] @ rewritten.weight + rewritten.bias, values @ layer.weight + layer.bias, rtol=1e-4)


def test_a_screen_with_one_class_is_no_evidence_unless_all_are_like_it():
    def contrasts(labels):
        cells = TrainingCells(sparse.csr_array((4, 1)), np.array(labels, "i1")[:, None], np.arange(4) // 2, None)
        return cells.contrasts().ravel().tolist()

    assert contrasts([1, 0, 1, 1]) == [0.5, -0.5, 0, 0]
    assert contrasts([1, 1, 0, 0]) == [0.5, 0.5, -0.5, -0.5]


def test_screens_in_which_a_pathway_is_unlabelled_do_not_move_its_threshold():
    rng = np.random.default_rng(0)
    on = rng.random((4000, 2)) < 0.5
    on[2000:, 0] = True
    counts = rng.poisson(np.exp(0.25 * on @ np.repeat(np.eye(2, 5), 40, axis=1))).astype("f4")
    labels = on.astype("i1")
    labels[2000:, 0] = -1
    cells = TrainingCells(sparse.csr_array(counts), labels, np.arange(4000) // 2000, None)
    silent = Network((Layer(np.zeros((200, 2), "f4"), np.zeros(2, "f4"), "none"),), ("A", "B"))
    (layer,) = with_linear_path(silent, cells, 200, rng)[1].layers
    logits = np.log1p(200 * counts / counts.sum(1, keepdims=True)) @ layer.weight + layer.bias
    assert abs(np.mean(logits[:2000, 0] > 0) - on[:2000, 0].mean()) < 0.04


def test_a_faint_response_is_read_at_least_as_well_as_by_tuned_logistic_regression(kang_example):
    rng = np.random.default_rng(0)
    adata = kang_example[:, np.argsort(-kang_example.X.sum(0).A1)[:1000]].copy()
    adata.obs["Faint_class"] = on = rng.random(adata.n_obs) < 0.5
    kept = np.where(on[:, None] & (rng.random(adata.n_vars) < 0.1), 0.7, 1)
    adata.X = rng.binomial(adata.X.toarray().astype(int), kept)
    train, test = adata[::2].copy(), adata[1::2].copy()
    iw.predict(test, iw.train(train, {"Faint": "Faint_class"}, steps=200))

    logged = np.log1p(2000 * adata.X / adata.X.sum(1, keepdims=True))
    baseline = LogisticRegressionCV(Cs=[1e-3, 1e-2, 1e-1], max_iter=500).fit(logged[::2], on[::2])
    assert roc_auc_score(on[1::2], test.obs["iris_Faint"]) >= roc_auc_score(
        on[1::2], baseline.decision_function(logged[1::2])
    )
