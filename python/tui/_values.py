"""Puts Python's values in the form that the core reads, and its axes in the core's order."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from .errors import InputTypeError

CUDA = 2
_PIXELS = frozenset(["x", "z", "medium_x", "medium_y", "medium_z", "overlay_x", "overlay_y", "overlay_z"])


def gpu_of(value: Any) -> int | None:
    """The number of the GPU that an array is on."""
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack_device__"):
        return None
    kind, number = value.__dlpack_device__()
    return int(number) if kind == CUDA else None


def exportable(value: Any) -> Any:
    """PyTorch exports no tensor that tracks gradients, or that is only marked as conjugated or negated."""
    return value.detach().resolve_conj().resolve_neg() if hasattr(value, "resolve_conj") else value


def on_host(value: Any) -> Any:
    """A NumPy array for an array of any library, or for Python's numbers. Anything else stays as it is."""
    if isinstance(value, np.ndarray):
        return value
    if hasattr(value, "__dlpack__"):
        try:
            if gpu_of(value) is None:
                return np.from_dlpack(exportable(value))
            return on_host(value.cpu()) if hasattr(value, "cpu") else np.asarray(getattr(value, "get", lambda: value)())
        except (BufferError, RuntimeError, TypeError, ValueError) as cause:
            raise InputTypeError(f"A {type(value).__name__} cannot be read: {cause} Give a NumPy array.") from cause
    if isinstance(value, (int, float, complex, list, tuple, range, np.generic)) or hasattr(value, "__array__"):
        try:
            array = np.asarray(value)
        except (TypeError, ValueError):
            return value
        if array.dtype.kind in "biufc":
            return array.astype(float) if array.dtype.kind in "iu" and not hasattr(value, "dtype") else array
    return value


def members(value: Any) -> dict[str, Any] | None:
    """Those of a dataclass or a mapping."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {str(name): member for name, member in value.items()} if isinstance(value, Mapping) else None


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    if not isinstance(value, np.ndarray):
        if (own := members(value)) is not None:
            return {name: plain(member) for name, member in own.items()}
        if isinstance(value, (list, tuple)) and value and all(members(element) is not None for element in value):
            return [plain(element) for element in value]
        value = on_host(value)
        if not isinstance(value, np.ndarray):
            return (type(value).__name__,)
    if value.flags.f_contiguous and value.flags.aligned and value.dtype.isnative and value.dtype.char != "e":
        return value
    kind = np.float32 if value.dtype.kind == "f" and value.itemsize == 2 else value.dtype.newbyteorder("=")
    return np.array(value, kind, order="F")


def plain_inputs(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The arrays of a list of voxels have a volume's axes."""
    ordered = {name: plain(value) for name, value in inputs.items()}
    for name in _PIXELS.intersection(ordered):
        if isinstance(ordered[name], np.ndarray) and ordered[name].ndim == 3:
            ordered[name] = plain(ordered[name].swapaxes(1, 2))
    return ordered


def channels(rf: Any) -> Any:
    """Channel data with the samples first."""
    rf = on_host(rf)
    return (rf[:, None] if rf.ndim == 1 else rf.T) if isinstance(rf, np.ndarray) else rf


def pixels_first(image: Any, has_y: bool) -> Any:
    """An image as [z, x, frames], or a volume as [z, x, y, frames]."""
    image = on_host(image)
    if not isinstance(image, np.ndarray) or image.ndim < 3:
        return image
    own = [-3, -1, -2] if has_y else [-2, -1]
    return image.transpose([*own, *reversed(range(image.ndim - len(own)))])


def path(file: Any, name: str = "file") -> bytes:
    try:
        return os.fsencode(file)
    except TypeError:
        raise InputTypeError(
            f"{name} is a {type(file).__name__}; expected a path. Check the order of the inputs."
        ) from None
