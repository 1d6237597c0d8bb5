"""Draws the core's picture of an image with Matplotlib."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._call import call
from ._disk import replacing
from ._errors import optional
from ._images import palette
from ._values import path, pixels_first
from .errors import InputTypeError, InputValueError
from .results import Faces, Spectrum


@dataclass(eq=False)
class Picture:
    """Matplotlib's objects. The lists have an entry for each plane, of which a volume has up to three."""

    parent: Any
    axes: list[Any]
    images: list[Any]
    surfaces: list[Any]
    reverberation: list[Any]
    colorbar: Any
    names: list[str]
    arrows: list[Any] = field(default_factory=list)
    envelope: Any = None


def show(
    image: ArrayLike | Spectrum | None,
    x: ArrayLike | None = None,
    z: ArrayLike | None = None,
    *,
    medium_y: ArrayLike | None = None,
    dynamic_range: float | None = None,
    peak: float | None = None,
    tgc: float | str | None = None,
    apex: ArrayLike | None = None,
    colormap: Any = None,
    surfaces: Faces | None = None,
    power: ArrayLike | None = None,
    power_range: ArrayLike | None = None,
    velocity: ArrayLike | None = None,
    velocity_limit: float | None = None,
    vector: ArrayLike | None = None,
    map: ArrayLike | None = None,
    threshold: float | None = None,
    map_limit: float | None = None,
    overlay_x: ArrayLike | None = None,
    overlay_y: ArrayLike | None = None,
    overlay_z: ArrayLike | None = None,
    view: str | None = None,
    through: ArrayLike | str | None = None,
    title: str | None = None,
    parent: Any = None,
    file: str | os.PathLike[str] | None = None,
    resolution: float = 150,
) -> Picture:
    """Draws an image in decibels under `peak`, on axes in millimetres, with its skull and its Doppler.

    `tgc` is "auto" or a gain in dB/cm. A volume's `view` is "projection", or "slices" `through` a point, "middle" or
    "brightest". It draws in the axes `parent`, or in the current ones, and a later call there updates the picture in
    place. `file` names a PNG to write, with `resolution` dots per inch.

    `dynamic_range` is 60 dB by default. `power` shows within a `power_range` of its largest, by default 15 dB, or between
    [low, high] in dB. `vector` is one block of that output, and is drawn as arrows. A signed `map` shows where its size is
    over `threshold`. All of those may lie on pixels of their own, `overlay_x`, `overlay_z` and `overlay_y`.

    The result of `tui.spectrum` is drawn alone, over 30 dB, with flow towards the probe upwards.

    >>> x, z = np.arange(-20, 21) * 1e-4, np.arange(180, 221) * 1e-4
    >>> picture = tui.show(np.exp(-(x**2 + (z[:, None] - 0.02) ** 2) / 4e-4**2), x, z, file="point.png")
    """
    inputs = {name: value for name, value in locals().items() if name not in ("title", "parent", "file")}
    if file is not None and not path(file).lower().endswith(b".png"):
        raise InputValueError("file must be a name that ends in .png. For another format, use savefig.")
    if parent is not None and not isinstance(parent, optional("matplotlib.axes", "show").Axes):
        raise InputTypeError(f"parent is a {type(parent).__name__}; expected Matplotlib's axes.")
    inputs["colormap"] = palette(colormap)
    if isinstance(image, Spectrum):
        own = {name: inputs.pop(name) for name in ("dynamic_range", "peak", "colormap", "resolution")}
        if others := [name for name, value in inputs.items() if value is not None and name != "image"]:
            raise InputValueError(f"{others[0]} is for an image, and not for a spectrum. Leave it out.")
        made = call("show_spectrum", spectrum=image, **own)
        picture = _with_spectrum(parent or optional("matplotlib.pyplot", "show").gca(), made)
    else:
        shown = ("image", "power", "velocity", "vector", "map")
        made = call("show", **inputs | {name: pixels_first(inputs[name], medium_y is not None) for name in shown})
        picture = _drawn_in(parent or optional("matplotlib.pyplot", "show").gca(), made)
        _paint(picture, made)
    _scale(picture, made)
    if title is not None:
        picture.parent.set_title(str(title), parse_math=False)
    if file is not None:
        with replacing(Path(file)) as stream:
            picture.parent.figure.savefig(stream, format="png", dpi=float(resolution), bbox_inches="tight")
    picture.parent.figure.canvas.draw_idle()
    return picture


def _drawn_in(parent: Any, made: dict[str, Any]) -> Picture:
    """The picture that these axes have, if it has the same planes, or else an empty one."""
    names, before = [plane["names"] for plane in made["planes"]], getattr(parent, "tui_picture", None)
    is_there = before is not None and (before.images[0] in parent.images or before.axes[0] in parent.child_axes)
    if isinstance(before, Picture) and is_there and before.names == names:
        return before
    parent.clear()
    axes = [parent]
    if made["is_volume"]:
        parent.set_axis_off()
        axes = [parent.inset_axes([(k + 0.4) / len(names), 0, 0.6 / len(names), 0.92]) for k in range(len(names))]
    images = [own.imshow(np.zeros((2, 2)), interpolation="nearest") for own in axes]
    for own, (across, down) in zip(axes, names, strict=True):
        own.set(xlabel=f"{across} (mm)", ylabel=f"{down} (mm)")
    faces = [own.plot([], [], color=(0, 0.7, 0.2))[0] for own in axes]
    ringing = [own.plot([], [], "--", color=(1, 0.6, 0))[0] for own in axes]
    arrows = [own.plot([], [], color=(0.3, 1, 1), linewidth=0.8)[0] for own in axes]
    bar = parent.figure.colorbar(images[-1], cax=axes[-1].inset_axes([1.04, 0, 0.05, 1]))
    picture = parent.tui_picture = Picture(parent, axes, images, faces, ringing, bar, names, arrows)
    return picture


def _paint(picture: Picture, made: dict[str, Any]) -> None:
    for k, plane in enumerate(made["planes"]):
        axes, image, across, down = picture.axes[k], picture.images[k], plane["x"], plane["z"]
        image.set_data(plane["shown"])
        extent = (*_edges(across, down), *_edges(down, across)[::-1])
        # The limits are set only for other pixels, so a zoom is kept.
        if tuple(image.get_extent()) != extent:
            image.set_extent(extent)
            axes.set(xlim=extent[:2], ylim=extent[2:])
        picture.surfaces[k].set_data(*plane["faces"].T)
        picture.reverberation[k].set_data(*plane["ringing"].T)
        picture.arrows[k].set_data(*plane["arrows"].T)
        if made["is_volume"]:
            axes.set_title(plane["caption"], fontsize="small")


def _with_spectrum(parent: Any, made: dict[str, Any]) -> Picture:
    parent.clear()
    extent = (*_edges(made["time"], []), *_edges(made["speed"], []))
    image = parent.imshow(made["shown"], interpolation="nearest", origin="lower", aspect="auto", extent=extent)
    [envelope] = parent.plot(made["time"], made["envelope"], color=(0, 0.8, 1))
    parent.set(xlabel="time (s)", ylabel="towards the probe (cm/s)", xlim=extent[:2], ylim=extent[2:])
    bar = parent.figure.colorbar(image, cax=parent.inset_axes([1.02, 0, 0.025, 1]))
    return Picture(parent, [parent], [image], [], [], bar, [], envelope=envelope)


def _scale(picture: Picture, made: dict[str, Any]) -> None:
    for image in picture.images:
        image.set(cmap=optional("matplotlib.colors", "show").ListedColormap(made["map"]), clim=tuple(made["limits"]))
    picture.colorbar.set_ticks([own["place"] for own in made["ticks"]], labels=[own["label"] for own in made["ticks"]])
    picture.colorbar.set_label("        ".join(own["text"] for own in made["headings"][:2]))


def _edges(ticks: Any, others: Any) -> tuple[float, float]:
    """A lone row or column has no spacing of its own."""
    step = [*np.diff(ticks[:2]), *np.diff(others[:2]), 1][0]
    return ticks[0] - step / 2, ticks[-1] + step / 2
