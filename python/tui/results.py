"""What the functions take and give. Units are SI, x runs along the array and z into the body."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(eq=False)
class Probe:
    """The centres of a probe's elements, and its lens."""

    element_x: Array
    element_z: Array
    element_y: Array | None = None
    center_frequency: float | None = None
    lens_thickness: float | None = None
    lens_sound_speed: float | None = None
    name: str = ""
    pitch: float | Array | None = None
    radius: float | None = None
    source: str = ""


@dataclass(eq=False)
class Recording:
    """A file's frames, with the settings that describe them. It serves as a probe, and brings its setup along."""

    setup: dict[str, Any]
    rf_data: Array
    element_x: Array
    element_z: Array
    element_y: Array | None = None
    frames_in_file: int | None = None


AnyProbe: TypeAlias = Probe | Recording | Mapping[str, Any] | str


@dataclass(eq=False)
class Surfaces:
    """A frame's skull. `z` is [x, surface], or with `y` it is [x, y, surface]. To supply one, those are enough."""

    x: Array
    z: Array
    y: Array | None = None
    found: Array | None = None
    confidence: Array | None = None
    measured: Array | None = None
    delay: Array | None = None
    screens: Array | None = None
    doubt: str = ""
    reverberation: float | None = None


Faces: TypeAlias = Surfaces | Sequence[Surfaces] | Mapping[str, Any]


@dataclass(eq=False)
class Quality:
    """How good a window the bone is. A frame that was not searched has NaN."""

    thickness: float
    tilt: float | Array
    coherence: float
    penetration: float


@dataclass
class Reverberation:
    """The depth down to which reverberation hides the brain, and the decibels of it that were removed."""

    depth: float
    removed: float


@dataclass
class Notice:
    """A warning, as a result keeps it."""

    identifier: str
    message: str


@dataclass(eq=False)
class Bubbles:
    """A row for each bubble in each frame. A position is [x, z] or [x, y, z]."""

    position: Array
    frame: Array
    amplitude: Array | None = None
    width: Array | None = None


@dataclass(eq=False)
class Info:
    """What a call found besides its image. Each list but `warnings` has an entry for each frame, or block of flow."""

    backend: str
    device_name: str
    uploaded: bool
    stage_times: dict[str, float]
    warnings: list[Notice]
    surfaces: list[Surfaces] = field(default_factory=list)
    quality: list[Quality] = field(default_factory=list)
    reverberation: list[Reverberation] = field(default_factory=list)
    power: Array | None = None
    b_mode: Array | None = None
    weights: Array | None = None
    singular_values: Array | None = None
    clutter_filter: str | None = None
    clutter_order: Array | None = None
    angle: Array | None = None
    motion: Array | None = None
    motion_reference: dict[str, Array] | None = None
    bubbles: Bubbles | None = None


@dataclass(eq=False)
class Calibration:
    """The measured speeds. The bone's is NaN if it cannot be trusted. `quality` runs from 0 to 1."""

    bone_sound_speed: float | Array
    water_sound_speed: float
    quality: float
    method: str
    depth_uncertainty: float


@dataclass
class Check:
    """The coherence of the brain's echoes, with the correction and without it."""

    coherence: float
    uncorrected: float
    trusted: bool
    reverberation_depth: float


@dataclass(eq=False)
class Measures:
    """Each point's place, its widths at half its height and its peak, or a region's contrast in dB and its gCNR."""

    position: Array | None = None
    width: Array | None = None
    peak: Array | None = None
    contrast: float | None = None
    gcnr: float | None = None


@dataclass(eq=False)
class Spectrum:
    """`power` is [velocity, time]. `each_beat` has the `time` and the five indices of each beat."""

    time: Array
    velocity: Array
    power: Array
    envelope: Array
    measured: Array
    angle: float
    echo_frequency: float
    peak_systolic: float
    end_diastolic: float
    mean_velocity: float
    pulsatility_index: float
    resistive_index: float
    minimum_diastolic: float
    beats: int
    each_beat: dict[str, Array]


@dataclass(eq=False)
class ActivationFit:
    """`change` is the answer to a lasting stimulus of 1, over a pixel's mean. `design` has the stimuli's columns first."""

    change: Array
    autocorrelation: Array
    design: Array
    degrees_of_freedom: int


@dataclass(eq=False)
class Track:
    """One bubble's path. `index` has its rows in the bubbles that were tracked."""

    position: Array
    velocity: Array
    frame: Array | None = None
    index: Array | None = None


@dataclass(eq=False)
class VesselMap:
    """How many tracks cross each pixel, their mean speed, and their mean velocity along z."""

    density: Array
    speed: Array
    velocity: Array


@dataclass(eq=False)
class Vessel:
    """Blood along a `path` of points. `speed` and `strength` are one value, or one for each frame."""

    path: ArrayLike
    radius: float
    speed: ArrayLike
    strength: ArrayLike | None = None
    profile: str | None = None
    bubbles: float | None = None


@dataclass(eq=False)
class Simulation:
    """Channel data, the settings that image it, the true skull, and the true places of any bubbles."""

    rf: Array
    setup: dict[str, Any]
    surfaces: Faces | None
    bubbles: Bubbles


@dataclass
class Entry:
    """What a batch made of one file. The last two are those of its error, or else of its warnings."""

    file: Path
    result: Path | None
    status: Literal["done", "skipped", "failed"]
    identifier: str = ""
    message: str = ""
