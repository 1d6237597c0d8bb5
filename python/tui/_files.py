"""Reads and writes recordings."""

import os
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _mat, _settings
from ._call import call
from ._errors import warn
from ._values import channels, members, path
from .errors import InputTypeError, InputValueError, MissingError
from .keywords import Settings
from .results import AnyProbe, Recording

_SAMPLES = ("skull_curved", "temple_a", "cortex_a", "no_bone", "verasonics", "volume_a")
_TABLES = ("transmit_delays", "receive_elements", "z", "measured", "screens", "speed", "wires", "cysts", "points")


def _tidy(name: str, value: Any) -> Any:
    """A MAT file has a matrix for a number or a vector, and capitals in the names of members."""
    if isinstance(value, dict):
        return {own.lower(): _tidy(own.lower(), member) for own, member in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_tidy(name, element) for element in value]
    if isinstance(value, np.ndarray) and value.ndim == 2 and 1 in value.shape and name not in _TABLES:
        return value.item() if value.size == 1 else value.ravel()
    return value


def _as_inputs(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The core reads no cells, so those of RcvData go as dicts."""
    data = variables.get("RcvData")
    buffers = data.values if isinstance(data, _mat.Cells) else data if isinstance(data, (list, tuple)) else [data]
    if data is None:
        return {"variables": dict(variables), "buffers": None}
    return {"variables": {**variables, "RcvData": True}, "buffers": [{"data": own} for own in buffers]}


def _variables_of(file: Path) -> dict[str, Any]:
    """A file may hold nothing but one struct of them."""
    variables = _mat.load(file)
    only = next(iter(variables.values()), None)
    return only if len(variables) == 1 and isinstance(only, dict) else variables


def _frames(read: dict[str, Any], given: list[Any]) -> Any:
    """The core's own arrays have Python's axes, and those that it was `given` have the samples first."""
    rf = read["rf"]
    if not any(rf is own for own in given) or not isinstance(rf, np.ndarray):
        return rf
    if len(read["frames"]):
        rf = rf.reshape(rf.shape + (1,) * (read["axis"] + 1 - rf.ndim)).T[read["frames"]].T
    return rf.T


def _arrays(inputs: dict[str, Any]) -> list[Any]:
    return [*inputs["variables"].values(), *(own["data"] for own in inputs["buffers"] or [])]


def load(file: Path, loaded: Any = None, **inputs: Any) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    """A recording's settings under the user's, its data, and the rest of what the core says of it."""
    inputs["file"], given = path(file), []
    if loaded is not None:
        own = members(loaded) or {"rf_data": loaded}
        is_data = [name.lower().replace("_", "") in ("rfdata", "rf", "iq") for name in own]
        inputs["loaded"] = {k: channels(v) if data else v for (k, v), data in zip(own.items(), is_data, strict=True)}
        given = list(inputs["loaded"].values())
    if (read := call("read", **inputs)) is None:
        variables = _as_inputs(_variables_of(file))
        read, given = call("read", **inputs, **variables), _arrays(variables)
    theirs = inputs["inputs"]
    settings = {name: own if own is theirs.get(name) else _tidy(name, own) for name, own in read["inputs"].items()}
    return settings, _frames(read, given), read


def job(settings: Mapping[str, Any], options: tuple[str, ...]) -> dict[str, Any]:
    """The user's settings as the core takes them. None also takes away what a probe or a file has."""
    every = {row["own"]: True for row in _settings.table().values()}
    left = _settings.overlay(every, settings, options)
    return {"inputs": _settings.overlay({}, settings), "removed": " ".join(name for name in every if name not in left)}


def _recording(inputs: dict[str, Any], rf: Any, read: dict[str, Any]) -> Recording:
    x, z = (np.ravel(inputs.get(name, [])) for name in ("element_x", "element_z"))
    y = np.ravel(inputs["element_y"]) if read["has_y"] else None
    return Recording(_settings.as_setup(inputs), rf, x, z, y, read["frames_in_file"])


def read(
    file: str | os.PathLike[str],
    *,
    frames: ArrayLike | None = None,
    mode: int | None = None,
    buffer: int | None = None,
    receives: ArrayLike | None = None,
    **settings: Unpack[Settings],
) -> Recording:
    """Opens a Verasonics workspace, a UFF, zea or PICMUS file, or a plain MAT file. Your settings win over the file's.

    From an HDF5 file only the `frames` are loaded. `mode` picks one of several recordings, or of a mixed sequence's
    modes. `buffer` and `receives` are those of `tui.from_verasonics`.

    >>> r = tui.read("scan.uff", frames=range(100))  # doctest: +SKIP
    >>> image, info = tui.Imager(r, x, z).reconstruct(r.rf_data)  # doctest: +SKIP
    """
    options: dict[str, Any] = {"frames": frames, "mode": mode, "buffer": buffer, "receives": receives}
    inputs, rf, found = load(Path(os.fsdecode(path(file))), **options, **job(settings, tuple(options)))
    if found["notes"]:
        warn([("TUI:unusedField", f"{file}: {found['notes']}")])
    return _recording(inputs, rf, found)


def from_verasonics(
    workspace: str | os.PathLike[str] | Mapping[str, Any],
    *,
    lens_thickness: float | None = None,
    lens_sound_speed: float | None = None,
    buffer: int | None = None,
    mode: int | None = None,
    receives: ArrayLike | None = None,
) -> Recording:
    """Reads the sequence alone of a Verasonics workspace: a MAT file, or a dict of its variables as VSX has them.

    In such a dict a struct array is a list of dicts, RcvData is a list of [rows, channels, frames], and the scanner's
    own indices count from 1. `buffer`, `mode` and `receives` count from 0. With a lens, z = 0 is at the elements.

    >>> r = tui.from_verasonics(tui.sample("verasonics"))
    >>> image = tui.Imager(r, np.arange(-70, 71) * 2e-4, np.arange(5, 240) * 2e-4)(r.rf_data)
    """
    options = {name: value for name, value in locals().items() if name != "workspace"}
    if not isinstance(workspace, Mapping):
        workspace = _variables_of(Path(os.fsdecode(path(workspace))))
    inputs = _as_inputs(workspace)
    found = call("from_verasonics", **inputs, **options)
    return _recording(found["inputs"], _frames(found, _arrays(inputs)), found)


def write(
    file: str | os.PathLike[str],
    data: Recording | ArrayLike,
    probe: AnyProbe | None = None,
    /,
    **settings: Unpack[Settings],
) -> None:
    """Saves a recording, or channel data with its probe and settings, as a zea file that ends in .hdf5 or .h5.

    The file holds the samples, the elements, the transmits, the frames' times, the lens and `water_sound_speed`.

    >>> made = tui.simulate("P4-2v", [0, 30e-3], transmit_delays=tui.plane_waves("P4-2v", 0))
    >>> tui.write("point.hdf5", made.rf, "P4-2v", **made.setup)
    >>> tui.read("point.hdf5").rf_data.shape[:3]
    (1, 1, 64)
    """
    if isinstance(data, Recording):
        inputs, data = _settings.overlay(_settings.of_probe(data), data.setup), data.rf_data
    elif probe is None:
        raise MissingError("Channel data needs its probe after it. Or give what tui.read returns.")
    else:
        inputs = _settings.of_probe(probe)
    call("write", file=path(file), inputs=_settings.overlay(inputs, settings), rf=channels(data))


def sample(name: str = "skull_curved") -> Any:
    """A full-wave simulation that comes with TUI: "skull_curved", "temple_a", "cortex_a", "no_bone" or "volume_a".

    It has `rf`, `fs`, `fc`, `t0`, `element_x`, `element_z`, the true speeds such as `c_bone`, and the `truth`.
    "verasonics" is a dict that is laid out as a scanner's workspace.

    >>> tui.sample("no_bone").rf.shape[:2]
    (16, 96)
    """
    if not isinstance(name, str):
        raise InputTypeError(f"name is a {type(name).__name__}; expected one of {', '.join(_SAMPLES)}.")
    if name not in _SAMPLES:
        raise InputValueError(f"There is no sample '{name}'; expected one of {', '.join(_SAMPLES)}.")
    stored = _mat.load(Path(__file__).with_name("data") / f"{name.replace('verasonics', _SAMPLES[0])}.mat")
    if name == "verasonics":
        workspace = call("workspace", sample=stored)
        return workspace | {"RcvData": [workspace["RcvData"]]}
    own = _tidy("", stored)
    own |= {"rf": stored["rf"].T, "truth": SimpleNamespace(**own["truth"])}
    return SimpleNamespace(**own | ({"tx_element": own["tx_element"].astype(int) - 1} if "tx_element" in own else {}))
