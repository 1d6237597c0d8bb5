"""A MAT file's variables as arrays, text, dicts and lists of dicts, with MATLAB's axes. A cell array is a `Cells`."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ._disk import replacing
from ._errors import optional
from ._values import plain
from .errors import FileError, TooLargeError


class Cells:
    def __init__(self, values: list[Any]) -> None:
        self.values = values


def load(file: Path, names: list[str] | None = None) -> dict[str, Any]:
    matlab = optional("scipy.io.matlab", "mat")
    try:
        with file.open("rb") as stream:
            if matlab.matfile_version(stream)[0] == 2:
                with optional("h5py", "mat").File(stream) as stored:
                    wanted = [name for name in stored if name[0] != "#" and name in (names or [name])]
                    return {name: _of_hdf5(stored[name]) for name in wanted}
            with warnings.catch_warnings(action="ignore"):
                variables = matlab.loadmat(stream, variable_names=names)
        return {name: _of_scipy(value) for name, value in variables.items() if not name.startswith("__")}
    except MemoryError as cause:
        raise TooLargeError(f"There is no room in the memory to load {file}.") from cause
    except Exception as cause:
        raise FileError(
            f"{file} cannot be read as a MAT file ({cause}), and is no HDF5 file. If it is whole, and yours to read, "
            "save it again with -v7, or read it yourself, as in a loader."
        ) from cause


def _structs(elements: list[dict[str, Any]]) -> Any:
    return elements[0] if len(elements) == 1 else elements


def _of_scipy(value: Any) -> Any:
    if type(value) is not np.ndarray:
        return object()
    if value.dtype.names:
        return _structs([{name: _of_scipy(own[name]) for name in value.dtype.names} for own in value.ravel("F")])
    if value.dtype.kind == "U":
        return "".join(value.ravel())
    if value.dtype.kind == "O" and value.size:
        # That is how SciPy gives a struct with no fields.
        return {} if value.flat[0] is None else Cells([_of_scipy(own) for own in value.ravel("F")])
    return value if value.size else None


def _of_hdf5(node: Any) -> Any:
    kind = node.attrs.get("MATLAB_class", b"").decode()
    if node.attrs.get("MATLAB_empty"):
        return None
    if not hasattr(node, "dtype"):
        if kind != "struct":
            return object()
        # Each field of a struct array is a list of references, with no class of its own.
        if any("MATLAB_class" in field.attrs for field in node.values()) or not node:
            return {name: _of_hdf5(field) for name, field in node.items()}
        columns = [[_of_hdf5(node.file[own]) for own in field[()].ravel()] for field in node.values()]
        return _structs([dict(zip(node, values, strict=True)) for values in zip(*columns, strict=True)])
    values = node[()]
    if "MATLAB_object_decode" in node.attrs:
        return object()
    if kind == "cell":
        return Cells([_of_hdf5(node.file[own]) for own in values.ravel()])
    if kind == "char":
        return values.T.astype("<u2").tobytes().decode("utf-16-le")
    if values.dtype.names:
        values = values["real"] + 1j * values["imag"]
    return values.T.astype(bool) if kind == "logical" else values.T


def _for_scipy(value: Any) -> Any:
    """From the core's plain form."""
    if isinstance(value, dict):
        return {name[0].upper() + name[1:]: _for_scipy(member) for name, member in value.items()}
    if isinstance(value, list):
        elements = [_for_scipy(element) for element in value]
        structs = np.empty((1, len(elements)), [(name, object) for name in elements[0]])
        for k, element in enumerate(elements):
            for name, member in element.items():
                structs[name][0, k] = member
        return structs
    if isinstance(value, np.ndarray) and value.dtype == np.int64:
        return value.astype(float)
    return np.zeros((0, 0)) if value is None else value[0] if isinstance(value, tuple) else value


def save(file: Path, variables: dict[str, Any]) -> None:
    with replacing(file) as stream:
        stored = _for_scipy(plain(variables))
        optional("scipy.io", "mat").savemat(stream, stored, long_field_names=True, do_compression=True)
