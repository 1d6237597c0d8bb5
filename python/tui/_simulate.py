"""The simulator."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _settings
from ._call import call
from ._values import on_host
from .errors import InputValueError
from .keywords import Settings
from .results import AnyProbe, Bubbles, Simulation, Surfaces, Vessel


def simulate(
    probe: AnyProbe,
    points: ArrayLike | None,
    /,
    *,
    skull_depth: float | None = None,
    skull_thickness: float | None = None,
    skull_radius: ArrayLike | None = None,
    skull_tilt: ArrayLike | None = None,
    skull_echo: ArrayLike | None = None,
    bone_attenuation: float = 0,
    pulse_bandwidth: float = 0.7,
    noise: float = 0,
    vessels: Vessel | Sequence[Vessel] | None = None,
    number_of_frames: int | None = None,
    motion: ArrayLike | None = None,
    brain_motion: ArrayLike | None = None,
    seed: int | np.random.Generator | None = None,
    **settings: Unpack[Settings],
) -> Simulation:
    """The echoes of `points` and `vessels` under a lens and a skull, along the rays that an imager takes.

    Each row of `points` is [x, z] or [x, z, strength], with y between them under a matrix. A leading axis counts frames.
    `skull_depth` puts a skull there, whose two faces echo as strongly as `skull_echo` says. `bone_attenuation` is in
    dB/m, and `noise` is a share of the largest sample. `seed` repeats the noise and the blood.

    `motion` moves the whole head, with a row for each frame as `info.motion` has, and `brain_motion` moves what is under
    the skull within that. With a `pulse_repetition_frequency`, things move between a frame's firings too. The surfaces
    and bubbles that are returned are those of the head before it moves.

    >>> made = tui.simulate("P4-1", [0, 30e-3], skull_depth=6e-3)
    >>> x, z = np.arange(-20, 21) * 0.2e-3, np.arange(180) * 0.2e-3
    >>> image, info = tui.Imager("P4-1", x, z, **made.setup).reconstruct(made.rf)
    """
    options = {name: value for name, value in locals().items() if name not in ("probe", "points", "seed", "settings")}
    try:
        seeds = np.random.default_rng(seed).random(2)
    except (TypeError, ValueError) as cause:
        raise InputValueError(
            f"seed is a {type(seed).__name__}; expected a whole number from 0, or a Generator."
        ) from cause
    own, given = _settings.of_probe(probe), on_host(points)
    inputs = _settings.overlay(own, settings, tuple(options))
    has_frames = isinstance(given, np.ndarray) and given.ndim == 3
    given = np.moveaxis(given, 0, -1) if has_frames else given
    made = call("simulate", probe=own, inputs=inputs, points=given, seeds=seeds, **options)
    rf = made["rf"] if has_frames or len(made["rf"]) > 1 else made["rf"][0]
    faces: Any = made["surfaces"]
    if faces is not None and inputs.get("surfaces") is None:
        faces = Surfaces(**faces)
    setup = {name: value for name, value in made["setup"].items() if name in _settings.table()}
    return Simulation(rf, setup, faces, Bubbles(**made["bubbles"]))
