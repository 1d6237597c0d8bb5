"""Lends the core an array that is on a GPU, and makes the image there with the same library."""

import sys
from typing import Any

from ._values import exportable
from .errors import InputTypeError

# DLPack's number for CUDA's default stream. The exporter makes that wait for the caller's own, and the core waits for
# all work on the GPU before it reads, and has finished when it returns.
_STREAM = 1


class Loan:
    def __init__(self, rf: Any) -> None:
        self.rf = exportable(rf)
        self.image: Any = None
        own = getattr(rf, "__array_namespace__", None)
        self.library = own() if own else sys.modules[type(self.rf).__module__.partition(".")[0]]
        try:
            self.capsule = self._contiguous().__dlpack__(stream=_STREAM)
        except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as cause:
            raise InputTypeError(f"rf cannot be read on its GPU: {cause}") from cause

    def _empty(self, shape: Any, kind: Any) -> Any:
        if self.library.__name__ == "cupy":
            with self.rf.device:
                return self.library.empty(shape, dtype=kind)
        return self.library.empty(tuple(shape), dtype=kind, device=self.rf.device)

    def _contiguous(self) -> Any:
        rf, flags = self.rf, getattr(self.rf, "flags", None)
        if rf.is_contiguous() if hasattr(rf, "is_contiguous") else flags is None or flags.c_contiguous:
            return rf
        copy = self._empty(rf.shape, rf.dtype)
        copy[...] = rf
        return copy

    def allocate(self, shape: list[int], kind: str) -> object:
        self.image = self._empty(shape, getattr(self.library, kind))
        return self.image.__dlpack__(stream=_STREAM)

    def ordered(self, axes: Any) -> Any:
        return (self.image.permute if hasattr(self.image, "permute") else self.image.transpose)(*axes.tolist())
