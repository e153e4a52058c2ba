import numpy as np
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

from iris_widgets.data.projection import Projection


def test_columns_are_dropped_moved_and_summed_into_single_entries():
    counts = np.random.default_rng(0).poisson(0.7, (50, 6)).astype("f4")
    counts[[0, 20, -1]] = 0
    projected = Projection(np.array([2, -1, 0, 2, 2, 3]), 4)(csr_array(counts))
    expected = np.column_stack([counts[:, 2], np.zeros(50), counts[:, [0, 3, 4]].sum(1), counts[:, 5]])
    assert_array_equal(projected.toarray(), expected)
    assert projected.nnz == np.count_nonzero(expected)


def test_an_entry_that_is_stored_twice_is_one_count():
    block = csr_array((np.array([1, 2, 4], "f4"), [1, 0, 1], [0, 3]), shape=(1, 2))
    assert sorted(Projection(np.arange(2), 2)(block).data) == [2, 5]
