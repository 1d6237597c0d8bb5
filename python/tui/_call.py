"""Runs the core's commands."""

import signal
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._core import Core
from ._errors import warn
from ._values import pixels_first, plain, plain_inputs

_LAYERS = ("inputs", "probe")


def catches() -> bool:
    """Whether Ctrl-C would raise KeyboardInterrupt in this thread."""
    is_main = threading.get_ident() == threading.main_thread().ident
    return is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def outputs(
    command: str, inputs: Mapping[str, Any], settings: Mapping[str, Any] | None = None, core: Core | None = None
) -> list[Any]:
    given = plain_inputs({name: value for name, value in inputs.items() if name not in _LAYERS})
    given |= {name: plain_inputs(inputs[name]) for name in _LAYERS if name in inputs}
    results, told = (core or Core()).call(command, given, plain_inputs(settings or {}), catches())
    warn(told)
    return [_resolved(result, inputs) for result in results]


def call(command: str, /, **inputs: Any) -> Any:
    """The one result of a function's command."""
    return next(iter(outputs(command, inputs)), None)


def _resolved(value: Any, inputs: Mapping[str, Any]) -> Any:
    """The core gives back what it was given by saying where that lies."""
    if isinstance(value, dict):
        return {name: _resolved(member, inputs) for name, member in value.items()}
    if isinstance(value, tuple):
        name, element, steps = value
        value = inputs[name][element] if isinstance(inputs[name], list) else inputs[name]
        for step in steps:
            value = value[step]
    return value


def in_parts(command: str, name: str, run: Any, /, **inputs: Any) -> Any:
    """The same for one that takes a run of images a part at a time. A copy of the whole may not fit in the memory."""
    run, core = pixels_first(run, inputs["medium_y"] is not None), Core()
    described = run
    if isinstance(run, np.ndarray) and run.size:
        run = np.atleast_2d(run)
        described = {"size": run.shape, "like": plain(np.zeros(1, run.dtype))}
    try:
        [result] = outputs(command, {name: described, **inputs}, core=core)
        while isinstance(result, dict) and "task" in result:
            [result] = outputs("part", {"task": result["task"], "part": _part(run, result)}, core=core)
    finally:
        core.close()
    return result


def _part(run: Any, wanted: dict[str, Any]) -> Any:
    axes = next(count for count in range(2, run.ndim + 1) if np.prod(run.shape[:count]) == wanted["frame_size"])
    run = run.reshape((*run.shape[:axes], -1), order="F")[..., wanted["first"] : wanted["last"] + 1]
    return run if wanted["pixels"] is None else run[np.unravel_index(wanted["pixels"], run.shape[:-1], order="F")]
