"""Pack a page's state small, for `js/page/unpack.ts`."""

import base64
import gzip
import json
from typing import Any

import numpy as np

from iris_widgets.model.codes import THRESHOLD
from iris_widgets.widgets.session import State

_FLOATS = ("xy", "values")
_NOT_A_NUMBER = 2**16 - 1
_STEPS, _PROBABILITY_STEPS = 20_000, 1000


def pack(state: State) -> str:
    """Return base64 of gzip of: the length of a JSON text in four bytes, that text, and the arrays it points to."""
    arrays, places = bytearray(), dict[bytes, State]()

    def described(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: described(entry, key) for key, entry in value.items()}
        if isinstance(value, list):
            return [described(entry) for entry in value]
        if not isinstance(value, bytes):
            return value
        if value not in places:
            data, scale = _in_steps(value) if name in _FLOATS else (value, {})
            places[value] = {"$at": len(arrays), "bytes": len(data), **scale}
            arrays.extend(data)
        return places[value]

    text = json.dumps(state | described({k: v for k, v in state.items() if k != "results"})).encode()
    return base64.b64encode(gzip.compress(len(text).to_bytes(4, "little") + text + arrays, 4, mtime=0)).decode()


def _in_steps(floats: bytes) -> tuple[bytes, State]:
    """Round to whole steps of the range, without changing any call. The low bytes come first, then the high ones."""
    values = np.frombuffer(floats, np.float32).astype(float)
    known = values[~np.isnan(values)]
    low, span, steps = 0.0, 1.0, _PROBABILITY_STEPS
    if len(known) and not (known.min() >= 0 and THRESHOLD / 10 < known.max() <= 1):
        low, span, steps = float(known.min()), float(np.ptp(known)) or 1.0, _STEPS
    levels = np.rint((values - low) / span * steps)
    levels += (values > THRESHOLD) & (low + levels * span / steps <= THRESHOLD)
    planes = np.nan_to_num(levels, nan=_NOT_A_NUMBER).astype("<u2").view(np.uint8).reshape(-1, 2).T
    return planes.tobytes(), {"low": low, "span": span, "steps": steps}
