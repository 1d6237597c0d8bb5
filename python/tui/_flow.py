"""What is made of flow: a spectrum, a map of activation, and bubbles with their tracks and maps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ._call import call, in_parts
from ._values import on_host, pixels_first
from .results import ActivationFit, Array, Bubbles, Spectrum, Track, VesselMap

_SCORES = ("z", "change", "autocorrelation")


def spectrum(
    frames: ArrayLike,
    x: ArrayLike,
    z: ArrayLike,
    gate: ArrayLike,
    *,
    frame_rate: float,
    fc: float,
    sound_speed: float = 1540,
    angle: ArrayLike = 0,
    window_length: float | None = None,
    medium_y: ArrayLike | None = None,
) -> Spectrum:
    """The blood's velocities over time in a `gate`, [x, z, radius] or [x, y, z, radius], and their indices.

    `frames` are those of the `output_type` "filtered". `angle` is that between the flow and the beam, in radians, or
    `info.angle` of the `output_type` "vector" on these pixels. `window_length` is in seconds. Flow away from the probe is
    positive. `examples/artery_spectrum.py` is a whole exam.

    >>> s = tui.spectrum(frames, x, z, [0, 22e-3, 0.8e-3], frame_rate=4000, fc=2e6)  # doctest: +SKIP
    """
    options = {name: value for name, value in locals().items() if name not in ("frames", "fc")}
    options["angle"] = pixels_first(angle, medium_y is not None)
    return Spectrum(**in_parts("spectrum", "frames", frames, center_frequency=fc, **options))


def activation(
    power: ArrayLike,
    stimulus: ArrayLike,
    rate: float,
    *,
    motion: ArrayLike | None = None,
    response: ArrayLike | None = None,
    drift_cutoff: float = 0.01,
) -> tuple[Array, ActivationFit]:
    """A z-score for each pixel's answer to a `stimulus`, in `rate` images of `power` a second, and the fit.

    `stimulus` has a value for each image, or several columns of them, which then give a leading axis. `motion` is
    `info.motion`, whose effect is fitted too. `response` is what one image of the stimulus adds to that image and to the
    next ones: by default the canonical haemodynamic response. Anything slower than `drift_cutoff` Hz is drift.

    >>> stimulus = np.arange(120) % 40 >= 20
    >>> power = np.random.default_rng(0).normal(1, 0.05, (120, 20, 20))
    >>> power[:, 10, 10] += 0.1 * stimulus
    >>> z, fit = tui.activation(power, stimulus, 1, response=1)
    >>> bool(z[10, 10] > 5)
    True
    """
    inputs, power = dict(locals()), on_host(power)
    axes = power.ndim if isinstance(power, np.ndarray) else 0
    made = call("activation", **inputs | {"power": np.transpose(power) if axes == 2 else pixels_first(power, axes > 3)})
    if axes < 3:
        made |= {name: made[name][..., 0] if axes == 2 else made[name][..., 0, 0] for name in _SCORES}
    return made.pop("z"), ActivationFit(**made)


def localize(
    frames: ArrayLike, x: ArrayLike, z: ArrayLike, *, threshold: float | None = None, medium_y: ArrayLike | None = None
) -> Bubbles:
    """Finds microbubbles in filtered frames, to a fraction of a pixel. `threshold` is in dB over the noise.

    >>> x, z = np.arange(-10, 11) * 1e-4, np.arange(190, 211) * 1e-4
    >>> bubble = np.exp(-(x**2 + (z[:, None] - 20.03e-3) ** 2) / 2e-4**2)
    >>> frames = bubble + np.random.default_rng(0).normal(0, 1e-3, (3, 21, 21))
    >>> tui.localize(frames, x, z).position[0].round(5).tolist()[1]
    0.02003
    """
    return Bubbles(**in_parts("localize", "frames", frames, x=x, z=z, threshold=threshold, medium_y=medium_y))


def track(
    found: Bubbles,
    frame_rate: float,
    *,
    max_speed: float | None = None,
    max_gap: int = 2,
    min_length: int | None = None,
    smoothing: int | None = None,
) -> list[Track]:
    """Links bubbles into tracks. `max_speed` is in m/s, and the other options count frames.

    >>> frame = np.arange(20)
    >>> tracks = tui.track(tui.Bubbles(np.c_[2e-5 * frame, 0.02 + 0 * frame], frame), 1000)
    >>> tracks[0].velocity[5].round(3).tolist()[0]
    0.02
    """
    return [Track(**own) for own in call("track", **locals())]


def vessel_map(tracks: Sequence[Track], x: ArrayLike, z: ArrayLike, *, medium_y: ArrayLike | None = None) -> VesselMap:
    """Draws tracks on a grid, as images [z, x] or volumes [z, y, x].

    >>> line = tui.Track(np.array([[-1e-3, 0.02], [1e-3, 0.02]]), np.array([[0.02, 0], [0.02, 0]]))
    >>> int(tui.vessel_map([line], np.arange(-5, 6) * 1e-4, np.arange(195, 206) * 1e-4).density.sum())
    11
    """
    return VesselMap(**call("vessel_map", **locals()))
