"""Pack per-cell arrays to travel as binary buffers, for `js/kernel.ts`. Their size sets the time to the first paint."""

import numpy as np
from numpy.typing import NDArray


def packed_floats(values: NDArray[np.floating]) -> bytes:
    """Pack numbers in 32 bits."""
    return values.astype(np.float32, order="C", copy=False).tobytes()


def packed_index(index: NDArray[np.integer]) -> bytes:
    """Pack each cell's group, or -1, as narrowly as fits. A last byte gives the width."""
    kind = np.min_scalar_type(-1 - int(index.max(initial=0)))
    return index.astype(kind, copy=False).tobytes() + bytes([kind.itemsize])


def unpacked_index(packed: bytes) -> NDArray[np.intp]:
    """Undo `packed_index`."""
    return np.frombuffer(packed[:-1], f"i{packed[-1]}").astype(np.intp)
