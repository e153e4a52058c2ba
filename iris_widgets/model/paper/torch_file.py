"""Read what `torch.save` wrote, without running code from it.

A pickle is a program that calls whatever it names. Here, no name is ever imported: the few that
arrays and tensors need get stand-ins that only hold values, and the tables and other objects that
scvi-tools saves beside them come back empty.
"""

import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_STORAGES = {"Float": "<f4", "Double": "<f8", "Half": "<f2", "Long": "<i8", "Int": "<i4", "Byte": "u1", "Bool": "?"}
_DATA_PACKAGES = {"anndata", "collections", "datetime", "numpy", "pandas", "pathlib", "pyarrow", "scvi", "torch"}
_DATA_BUILTINS = {"bytearray", "bytes", "complex", "dict", "frozenset", "list", "object", "range", "set", "slice"}
_MOST_BYTES = 4 * 2**30


class ForeignCodeError(pickle.UnpicklingError):
    """The file names something that is not data."""


class Inert:
    """Stands in for any object, and keeps nothing."""

    def __init__(self, *arguments: object, **options: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        pass

    def __setitem__(self, key: object, value: object) -> None:
        pass


class Array(Inert):
    """Stands in for a NumPy array. Its `values` are a flat list."""

    def __setstate__(self, state: Any) -> None:
        self._dtype, self._data = state[2], state[4]

    @property
    def values(self) -> list[Any]:
        """The elements, as Python values."""
        # frombuffer refuses to make objects out of bytes.
        return self._data if isinstance(self._data, list) else np.frombuffer(self._data, self._dtype.code).tolist()


class _Dtype(Inert):
    def __init__(self, code: str, *flags: object) -> None:
        self.code = code


def read_torch_file(path: Path) -> Any:
    """Return the saved object, with NumPy arrays for tensors and `Array` for NumPy arrays."""
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
            raise ValueError(f"it unpacks to more than {_MOST_BYTES >> 30} GiB")
        folder = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{folder}/data.pkl") as program:
            return _Reader(program, archive, folder).load()


class _Reader(pickle.Unpickler):
    def __init__(self, program: IO[bytes], archive: zipfile.ZipFile, folder: str) -> None:
        super().__init__(program)
        self._archive, self._folder = archive, folder

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if package == "torch" and name.endswith("Storage"):
            return _STORAGES[name.removesuffix("Storage")]
        # Made anew for each file, because a pickle can set attributes on what it is handed.
        stand_ins = {
            ("torch", "_rebuild_tensor_v2"): lambda *arguments: _tensor(*arguments[:4]),
            ("numpy", "_reconstruct"): lambda *arguments: Array(),
            ("numpy", "dtype"): lambda code, *flags: _Dtype(code),
            ("numpy", "scalar"): lambda dtype, data: np.frombuffer(data, dtype.code).item() if data else "",
            ("collections", "OrderedDict"): lambda: OrderedDict(),
            ("collections", "defaultdict"): lambda *factory: {},
            ("_codecs", "encode"): lambda text, encoding: text.encode("latin1"),
        }
        if (package, name) in stand_ins:
            return stand_ins[package, name]
        if package in _DATA_PACKAGES or (
            package in ("builtins", "__builtin__") and name in {*_DATA_BUILTINS, "xrange"}
        ):
            return type(name, (Inert,), {})
        raise ForeignCodeError(f"{module}.{name}")

    def persistent_load(self, pid: Any) -> NDArray[Any]:
        _, dtype, key, *_ = pid
        return np.frombuffer(self._archive.read(f"{self._folder}/data/{key}"), str(dtype))


def _tensor(storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> NDArray[Any]:
    """View part of a storage. NumPy checks that the view stays inside it."""
    size = storage.itemsize
    view: NDArray[Any] = np.ndarray(shape, storage.dtype, storage, offset * size, [step * size for step in strides])
    if view.size > storage.size:
        raise ValueError("a tensor is larger than its data")
    return view
