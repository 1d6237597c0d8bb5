"""A study's results, which are MAT files of the same format in either language."""

import functools
import hashlib
import os
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from . import _mat
from ._call import call
from ._core import VERSION
from ._values import members, path, pixels_first, plain_inputs
from .errors import FileError, TooLargeError
from .results import Info

_DAY = 86400


def _local(time_s: float) -> float:
    """A time on the scale of 86400 times MATLAB's datenum."""
    return (datetime.fromtimestamp(time_s) - datetime(1970, 1, 1)).total_seconds() + 719529 * _DAY


def _stamp(file: Path) -> tuple[int | None, list[float]]:
    """A file's size, and the whole seconds at which it is known to have last changed."""
    if not os.path.isfile(file):
        return None, []
    about = file.stat()
    return about.st_size, [_local(int(about.st_mtime)), _local(int(about.st_ctime))]


def _described(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A function as its code and all that it holds, with no addresses. `within` are the values that hold this one."""
    if id(value) in within:
        return within.index(id(value))
    if isinstance(value, functools.partial):
        parts: Any = (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        parts = (value.__func__, value.__self__)
    elif isinstance(value, FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = (value.__qualname__, value.__code__, value.__defaults__, value.__kwdefaults__, captured)
    elif isinstance(value, CodeType):
        parts = (value.co_code, value.co_names, value.co_consts)
    elif isinstance(value, dict):
        parts = value.items()
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=repr)
    elif isinstance(value, list | tuple):
        parts = value
    elif hasattr(value, "__dict__") and not isinstance(value, type | ModuleType | np.ndarray):
        parts = (type(value).__qualname__, type(value).__call__ if callable(value) else None, vars(value))
    else:
        return repr(value)
    return [_described(part, (*within, id(value))) for part in parts]


def _fingerprint(loader: Any) -> str:
    with np.printoptions(threshold=2**62, floatmode="unique"):
        digest = hashlib.sha256(repr(_described(loader)).encode()).hexdigest()
    return f"{getattr(loader, '__qualname__', type(loader).__qualname__)} {digest[:16]}"


def settings_of(job: dict[str, Any], loader: Callable[[Path], Any] | None) -> dict[str, Any]:
    """The part of a header that a whole study shares."""
    ordered = {name: plain_inputs(job[name]) for name in ("probe", "inputs")}
    header: dict[str, Any] = call("result_header", **job)
    for part, name in (("Probe", "probe"), ("Inputs", "inputs")):
        for own in ("MediumX", "MediumY", "MediumZ"):
            if np.ndim(header["Settings"][part].get(own)) == 3:
                header["Settings"][part][own] = ordered[name][f"medium_{own[-1].lower()}"]
    header["Settings"]["Loader"] = loader and {"Text": _fingerprint(loader), "Captured": None}
    return header


def header_of(file: Path, settings: dict[str, Any]) -> dict[str, Any]:
    size, changed = _stamp(file)
    return settings | {"Source": {"File": str(file), "Bytes": size, "Modified": changed[0] / _DAY if changed else None}}


def let_second_pass(file: Path) -> None:
    """A file's time counts whole seconds. Once its second is over, any change that the image misses has another."""
    waits = [second + 1.02 - _local(time.time()) for second in _stamp(file)[1]]
    time.sleep(max([0, *(wait for wait in waits if wait < 2)]))


def _load(result: Path, *names: str) -> dict[str, Any]:
    try:
        return _mat.load(result, list(names))
    except FileError:
        return {}


def plan(file: Path, folder: Path, settings: dict[str, Any], shares_name: bool) -> tuple[Path, str]:
    """A file's result, and whether that is of a "later" format, the "same" as is wanted, or "due"."""
    names = call("result_names", file=path(file))
    plain, marked = (folder / os.fsdecode(names[name].tobytes()) for name in ("plain", "marked"))
    # Recordings of one name in several folders must not replace each other's results, in this run or a later one.
    for result in (plain, marked):
        stored = _load(result, "FormatVersion", "Source", "Settings")
        is_own = (members(stored.get("Source")) or {}).get("File") == str(file)
        if is_own or not (os.path.isfile(plain) or os.path.isfile(marked) or shares_name):
            break
    times = {"changed": _stamp(file)[1], "written": _stamp(result)[1][:1], "now": _local(time.time())}
    state: str = call("result_state", stored=stored, wanted=header_of(file, settings), **times)
    if state == "same" and not (is_own and stored["Settings"].get("Loader") == settings["Settings"]["Loader"]):
        state = "due"
    return result, state


def told(result: Path) -> dict[str, str] | None:
    """The identifier and the message of a result's warnings, unless it cannot be read."""
    info = _load(result, "Info").get("Info")
    return dict(call("result_warnings", info=info)) if isinstance(info, dict) else None


def _camel(value: Any) -> Any:
    if isinstance(value, list):
        return [_camel(element) for element in value]
    if (own := members(value)) is None:
        return value
    return {name.title().replace("_", ""): _camel(member) for name, member in own.items() if member is not None}


def save(result: Path, header: dict[str, Any], image: Any, info: Info, inputs: dict[str, Any]) -> None:
    if image.nbytes >= 2**31:
        raise TooLargeError("The image is over the 2 GB that a MAT file holds. Use fewer pixels, or split the frames.")
    inputs, has_y = plain_inputs(inputs), inputs.get("medium_y") is not None
    stored: dict[str, Any] = {name: own for name, own in _camel(info).items() if not isinstance(own, list) or own}
    stored |= {
        name: pixels_first(stored[name], has_y) for name in ("Power", "BMode", "Weights", "Angle") if name in stored
    }
    if "SingularValues" in stored:
        stored["SingularValues"] = stored["SingularValues"].T
    if "ClutterOrder" in stored:
        stored["ClutterOrder"] = stored["ClutterOrder"].astype(float)
    if found := stored.get("Bubbles"):
        found |= {"Frame": found["Frame"][:, None] + 1.0, "Amplitude": found["Amplitude"][:, None]}
    stored.setdefault("Warnings", np.empty((1, 0), [("Identifier", object), ("Message", object)]))
    for faces in stored.get("Surfaces", []):
        faces |= {name: faces[name][:, None] for name in ("X", "Y", "Delay") if np.ndim(faces.get(name)) == 1}
    setup = call("result_setup", inputs={name: own for name, own in inputs.items() if name != "medium_y"})
    pixels = {"MediumX": inputs["medium_x"], "MediumZ": inputs["medium_z"]}
    rest = {"Setup": setup | ({"MediumY": inputs["medium_y"]} if has_y else {}), "Version": VERSION}
    _mat.save(result, header | {"Image": pixels_first(image, has_y), "Info": stored} | pixels | rest)
