"""Checks the install."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from ._call import call
from ._core import VERSION
from ._errors import collecting
from ._images import measure
from ._simulate import simulate
from .errors import Error
from .imager import Imager


def devices() -> dict[str, Any]:
    """The `cuda_version`, the `gpus` with their `name`, `capability` and whether each is `usable`, and any `problem`."""
    return dict(call("devices"))


def doctor() -> bool:
    """Images a point under a skull on each back end, prints what it finds, and returns whether all is well.

    >>> tui.doctor()  # doctest: +ELLIPSIS
    TUI ...
    True
    """
    found, is_well = devices(), True
    print(f"TUI {VERSION}, NumPy {np.__version__}")
    for module, extra in (("matplotlib", "show"), ("scipy", "mat"), ("h5py", "mat")):
        print(f"{module}: found" if find_spec(module) else f"{module}: absent; pip install 'tui-ultrasound[{extra}]'")
    names = [gpu["name"] for gpu in found["gpus"] if gpu["usable"]]
    print(f"GPU: {', '.join(names) or found['problem']}")
    made = simulate("P4-1", [0, 25e-3], skull_depth=6e-3)
    x, z = np.arange(-20, 21) * 2e-4, np.arange(150) * 2e-4
    for backend in ["cpu", "gpu"][: 1 + bool(names)]:
        try:
            with collecting(), Imager("P4-1", x, z, **made.setup, backend=backend) as imager:
                place: Any = measure(imager(made.rf), x, z, points=[0, 25e-3]).position
            apart_mm = 1e3 * float(np.linalg.norm(np.ravel(place) - [0, 25e-3]))
            is_well &= apart_mm < 0.2
            print(f"{backend}: a point under a skull is {apart_mm:.2f} mm from its place")
        except Error as error:
            is_well = False
            print(f"{backend}: {error}")
    return is_well
