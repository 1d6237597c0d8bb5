"""Measures an image, and writes it for other programs."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._call import call, in_parts
from ._errors import optional
from ._values import path, pixels_first
from .errors import InputValueError
from .results import Measures


def palette(colormap: Any) -> Any:
    """The rows of [red, green, blue] of one of Matplotlib's maps or its name. Anything else stays as it is."""
    if isinstance(colormap, str):
        known = optional("matplotlib", "show").colormaps
        if colormap not in known:
            raise InputValueError(f"colormap is '{colormap}'; expected one of Matplotlib's, such as 'hot'.")
        colormap = known[colormap]
    return colormap(np.linspace(0, 1, 256))[:, :3] if callable(colormap) else colormap


def measure(
    image: ArrayLike,
    x: ArrayLike,
    z: ArrayLike,
    *,
    points: ArrayLike | None = None,
    radius: float = 2e-3,
    apex: ArrayLike | None = None,
    inside: ArrayLike | None = None,
    outside: ArrayLike | None = None,
    medium_y: ArrayLike | None = None,
) -> Measures:
    """The peak within `radius` of each row of `points`, and the contrast of `inside` against `outside`.

    A region is a mask like the image, or a circle [x, z, radius]. With an `apex`, widths lie across and along its beams.

    >>> x, z = np.arange(-20, 21) * 1e-4, np.arange(180, 221) * 1e-4
    >>> image = np.exp(-(x**2 + (z[:, None] - 20.03e-3) ** 2) / 4e-4**2)
    >>> tui.measure(image, x, z, points=[0, 20e-3]).position.round(5).tolist()[0][1]
    0.02003
    """
    inputs = dict(locals())
    for name in ("image", "inside", "outside"):
        inputs[name] = pixels_first(inputs[name], medium_y is not None)
    return Measures(**call("measure", **inputs))


def export(
    file: str | os.PathLike[str],
    image: ArrayLike,
    x: ArrayLike,
    z: ArrayLike,
    *,
    medium_y: ArrayLike | None = None,
    frame_rate: float | None = None,
    thickness: float | None = None,
    quantity: str | None = None,
    dynamic_range: float | None = None,
    peak: float | None = None,
    colormap: Any = None,
    view: str | None = None,
    through: ArrayLike | str | None = None,
    along: str | None = None,
) -> None:
    """Writes images as NIfTI (.nii or .nii.gz) or as an animated GIF, whole or not at all.

    `thickness` is that of a plane in NIfTI. The options after it are for a GIF: `quantity` is "echo", "power" or
    "velocity", a volume is seen `along` "x", "y" or "z", and the others are those of `tui.show`.

    >>> tui.export("run.nii.gz", np.ones((5, 4, 3)), np.arange(3) * 1e-3, np.arange(4) * 1e-3, frame_rate=10)
    """
    inputs = locals() | {"file": path(file), "colormap": palette(colormap)}
    in_parts("export", "image", inputs.pop("image"), **inputs)
