"""Probes, the delays of their waves, the pixels of a sector, and the speeds in a CT."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._call import call
from ._settings import of_probe
from .imager import Imager
from .results import AnyProbe, Array, Faces, Probe


def probe(
    name_or_pitch: str | ArrayLike,
    count: ArrayLike | None = None,
    center_frequency: float | None = None,
    *,
    radius: float | None = None,
    lens_thickness: float | None = None,
    lens_sound_speed: float | None = None,
) -> Probe:
    """A probe of `tui.probes()`, or one of a pitch in metres and a count. A matrix has two of each, along x and y.

    `radius` makes a row convex. A `lens_thickness` of 0 takes a named probe's lens away.

    >>> tui.probe("P4-1").element_x.shape, tui.probe(0.3e-3, [32, 32], 3e6).element_x.shape
    ((96,), (1024,))
    """
    model = {"name": name_or_pitch} if isinstance(name_or_pitch, str) else {"pitch": name_or_pitch, "count": count}
    lens = {"lens_thickness": lens_thickness, "lens_sound_speed": lens_sound_speed}
    return Probe(**call("probe", **model, center_frequency=center_frequency, radius=radius, **lens))


def probes() -> list[str]:
    """The names that `tui.probe` knows."""
    return [known["name"] for known in call("probes")]


def plane_waves(probe: AnyProbe, angles: ArrayLike, speed: float = 1540) -> Array:
    """The delays [waves, elements] of plane waves at `angles` in radians. A matrix takes a row [a, b] for each.

    >>> tui.plane_waves("P4-1", np.radians([-5, 0, 5])).shape
    (3, 96)
    """
    return np.asarray(call("plane_waves", probe=of_probe(probe), angles=angles, speed=speed))


def diverging_waves(probe: AnyProbe, sources: ArrayLike, speed: float = 1540) -> Array:
    """The delays of waves from `sources` behind the array, which are rows of [x, z], or of [x, y, z] for a matrix.

    >>> tui.diverging_waves("P4-1", [0, -10e-3]).shape
    (1, 96)
    """
    return np.asarray(call("diverging_waves", probe=of_probe(probe), sources=sources, speed=speed))


def focused_waves(
    probe: AnyProbe | Imager,
    foci: ArrayLike,
    speed: float | None = None,
    *,
    aperture: float | None = None,
    surfaces: Faces | None = None,
) -> Array:
    """The delays of beams with these `foci`, from an `aperture` of so many metres. An element that is off has NaN.

    With an imager for the probe, they focus through its medium, and through the skull of `surfaces`.

    >>> int(np.isfinite(tui.focused_waves("P4-1", [0, 30e-3], aperture=10e-3)).sum())
    33
    """
    medium: dict[str, Any]
    if isinstance(probe, Imager):
        medium = {"probe": probe._open(), "imager": True, "surfaces": surfaces if speed is None else speed}
    else:
        medium = {"probe": of_probe(probe), "speed": speed}
    return np.asarray(call("focused_waves", foci=foci, aperture=aperture, **medium))


def sector(radii: ArrayLike, angles: ArrayLike, apex: ArrayLike | None = None) -> tuple[Array, Array]:
    """The x and z of a sector's pixels, each [radii, angles], about an `apex` [x, z].

    >>> x, z = tui.sector(np.linspace(5e-3, 60e-3, 200), np.radians(np.arange(-30, 31)))
    """
    pixels = call("sector", radii=radii, angles=angles, apex=apex)
    return pixels["x"], pixels["z"]


def speed_from_ct(
    hounsfield: ArrayLike,
    *,
    tissue_sound_speed: float = 1540,
    bone_sound_speed: float = 3100,
    bone_hounsfield: float = 2000,
    threshold: float = 300,
    intercept: float | None = None,
) -> Array:
    """The speed of sound in each pixel of a CT. It rises in a line from the tissue's at 0 HU to the bone's.

    Under `threshold` all is tissue. `intercept` is DICOM's RescaleIntercept, for values that lack it.

    >>> tui.speed_from_ct([[0, 1000, 2000]], intercept=0).tolist()
    [[1540.0, 2320.0, 3100.0]]
    """
    return np.reshape(call("speed_from_ct", **locals()), np.shape(hounsfield))
