"""Raises the core's errors and warnings as Python's."""

import importlib
import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from . import errors

_ERRORS = {kind.identifier: kind for kind in errors.Error.__subclasses__()}
_WARNINGS = {kind.identifier: kind for kind in errors.Warning.__subclasses__()}
_collected: ContextVar[list[tuple[str, str]] | None] = ContextVar("collected", default=None)


def error(identifier: str, message: str) -> errors.Error:
    return _ERRORS.get(identifier, errors.Error)(message.replace("cannot ", "Cannot ", message.startswith("cannot ")))


def warn(told: Iterable[tuple[str, str]]) -> None:
    """Gives each warning, an identifier and a message, at the line that called the package."""
    for identifier, message in told:
        if (collected := _collected.get()) is not None:
            collected.append((identifier, message))
            continue
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, _WARNINGS.get(identifier, errors.Warning), stacklevel=level)


@contextmanager
def collecting() -> Iterator[list[tuple[str, str]]]:
    """Keeps this thread's warnings in a list. The standard library's way is not safe among threads."""
    token = _collected.set([])
    try:
        collected = _collected.get()
        assert collected is not None
        yield collected
    finally:
        _collected.reset(token)


def optional(module: str, extra: str) -> Any:
    """Imports what one of the package's extras brings."""
    try:
        return importlib.import_module(module)
    except ImportError as cause:
        raise errors.MissingError(f"This needs {module}. Run: pip install 'tui-ultrasound[{extra}]'") from cause
