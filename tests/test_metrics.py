import numpy as np
import pytest
from sklearn import metrics as reference

from iris_widgets import metrics


@pytest.fixture(params=[None, 1], ids=["distinct", "tied"])
def scored(request):
    rng = np.random.default_rng(0)
    on = rng.random(500) < 0.3
    scores = (on + rng.normal(size=500)).astype("f4")
    return (scores if request.param is None else scores.round(request.param)), on


def test_areas_are_those_of_scikit_learn(scored):
    scores, on = scored
    expected = reference.roc_auc_score(on, scores), reference.average_precision_score(on, scores)
    assert metrics.areas(scores, on) == pytest.approx(expected)


@pytest.mark.parametrize("on", [[True, True], [False, False], []])
def test_areas_are_missing_without_both_classes(on):
    assert np.isnan(metrics.areas(np.arange(len(on), dtype=float), np.array(on, bool))).all()


def test_curves_pass_through_those_of_scikit_learn(scored):
    scores, on = scored
    grid = np.array([0.101, 0.503, 0.907])
    roc, precision = metrics.roc_and_precision(*metrics.counts_by_score(scores, on), grid)
    false, true, _ = reference.roc_curve(on, scores)
    precisions, recalls, _ = reference.precision_recall_curve(on, scores)
    assert roc == pytest.approx(np.interp(grid, false, true))
    assert precision == pytest.approx([precisions[recalls >= recall][-1] for recall in grid])


def test_the_threshold_is_where_the_roc_curve_is_farthest_from_chance(scored):
    scores, on = scored
    false, true, _ = reference.roc_curve(on, scores)
    called = scores > metrics.best_threshold(scores, on)
    assert called[on].mean() - called[~on].mean() == pytest.approx((true - false).max())
