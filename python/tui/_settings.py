"""Settings as they are laid over each other: a probe's, and the user's."""

import functools
from collections.abc import Mapping
from typing import Any

from ._call import call, outputs
from ._values import members
from .errors import InputTypeError, InputValueError
from .results import Recording


@functools.cache
def table() -> dict[str, dict[str, Any]]:
    """The core's description of each setting, under its name and any short one."""
    rows = [row for row in call("settings") if row["own"] != "session_id"]
    return {name: row for row in rows for name in (row["own"], row["alias"]) if name}


def checked(settings: Mapping[str, Any], options: tuple[str, ...] = ()) -> dict[str, Any]:
    """Under their full names. The caller's other `options` are only offered in place of a wrong one."""
    for name in settings:
        if name not in table():
            nearest = call("nearest", typed=name, names=" ".join([*options, *table()]))
            offer = f"; the nearest is {nearest}" if nearest else ""
            raise InputValueError(f"There is no setting '{name}'{offer}. See help(tui.Settings).")
    return {table()[name]["own"]: value for name, value in settings.items()}


def overlay(inputs: Mapping[str, Any], settings: Mapping[str, Any], options: tuple[str, ...] = ()) -> dict[str, Any]:
    given = checked(settings, options)
    removed = {name: None for name, value in given.items() if value is None or getattr(value, "size", 1) == 0}
    return dict(call("overlay", inputs=inputs, changes=removed, layer=given))


def of_probe(probe: Any) -> dict[str, Any]:
    """The settings that a probe, its name or a recording brings."""
    own = call("probe", name=probe) if isinstance(probe, str) else members(probe)
    if own is None:
        raise InputTypeError(f"probe is a {type(probe).__name__}; expected one from tui.probe, or a probe's name.")
    if isinstance(probe, Recording):
        own = {name: value for name, value in own.items() if name.startswith("element_")}
    return dict(call("probe_inputs", probe=own, setup=getattr(probe, "setup", None)))


def as_setup(inputs: Mapping[str, Any]) -> dict[str, Any]:
    """With an imager's defaults, and without the geometry and the user's own members."""
    [defaults] = outputs("defaults", {}, inputs)
    setup = {name: value for name, value in inputs.items() if name in table() and table()[name]["part"] != "Geometry"}
    return {**setup, **defaults}
