"""The imager: a session that uploads by itself."""

import copy
import os
import threading
import weakref
from types import TracebackType
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _settings
from ._call import call, catches, outputs
from ._core import Core
from ._errors import warn
from ._gpu import Loan
from ._values import channels, gpu_of, plain, plain_inputs
from .errors import ClosedError
from .keywords import Settings
from .results import AnyProbe, Array, Bubbles, Calibration, Check, Faces, Info, Notice, Quality, Reverberation, Surfaces

_SESSION = np.zeros(())
_LISTS: dict[str, Any] = {"warnings": Notice, "surfaces": Surfaces, "quality": Quality, "reverberation": Reverberation}
_imagers: "weakref.WeakSet[Imager]" = weakref.WeakSet()


class Imager:
    """Images the pixels `x` and `z`, in metres, with a probe, its name, or a recording from `tui.read`.

    Two matrices, such as those of `tui.sector`, are a list of pixels, and `medium_y` makes the image a volume. The
    keywords are those of `tui.Settings`. `fs` is required, and with `bone_sound_speed` the skull is found and corrected
    for in every frame. A whole setup goes in as `**setup`.

    An imager frees its session at the end of a `with` block, or with its last reference. Threads may share one, and
    then take turns.

    >>> d = tui.sample("temple_a")
    >>> x, z = np.arange(-70, 71) * 0.2e-3, np.arange(240) * 0.2e-3
    >>> with tui.Imager("P4-1", x, z, fs=d.fs, start_time=d.t0, water_sound_speed=1585) as imager:
    ...     report = imager.calibrate(d.rf)
    ...     image, info = imager.reconstruct(d.rf)
    >>> image.shape
    (240, 141)
    """

    def __init__(self, probe: AnyProbe, x: ArrayLike, z: ArrayLike, /, **settings: Unpack[Settings]) -> None:
        self._probe = copy.deepcopy(_settings.of_probe(probe))
        self._inputs = _settings.overlay(self._probe, copy.deepcopy({"medium_x": x, "medium_z": z, **settings}))
        self._is_scalp_measured = False
        self._is_closed = False
        self._begin()

    def _begin(self) -> None:
        self._core, self._lock = Core(), threading.RLock()
        # The settings that have changed since the upload, in the core's form.
        self._changes: dict[str, Any] = {}
        _imagers.add(self)

    def __getstate__(self) -> dict[str, Any]:
        """A copy that is saved, or sent to a worker, makes a session of its own."""
        return {name: value for name, value in vars(self).items() if name not in ("_core", "_lock", "_changes")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def __call__(self, rf: Any) -> Any:
        """The image of `reconstruct` alone, which takes a little less time on a GPU."""
        return self._image(rf, False)[0]

    def reconstruct(self, rf: Any) -> tuple[Any, Info]:
        """Images `rf`, which is [frames, transmits, receivers, samples] or lacks the leading axes of one.

        The image is [frames, z, x], or [frames, z, y, x], with no axis of frames if `rf` had none. Any array with
        DLPack is taken. One on a GPU is read where it lies, and its image is an array of the same library there.
        """
        image, info = self._image(rf, True)
        lists = {name: [kind(**own) for own in info[name]] for name, kind in _LISTS.items() if name in info}
        bubbles = Bubbles(**info["bubbles"]) if "bubbles" in info else None
        return image, Info(**info | lists | {"bubbles": bubbles})

    def _image(self, rf: Any, detailed: bool) -> tuple[Any, Any]:
        with self._lock:
            inputs, gpu = self._open(), gpu_of(rf)
            loan = None if gpu is None or str(inputs.get("backend")).lower() == "cpu" else Loan(rf)
            given: dict[str, Any] = {"id": _SESSION, "rf": None if loan else plain(channels(rf))}
            lent = (loan.capsule, loan.allocate) if loan else None
            place = {"output_device": inputs.get("output_device", "gpu" if loan else "cpu")}
            made = self._core.image("reconstruct", given, self._changes | place, lent, detailed, catches())
            if made is None:
                given["lens_is_probes"] = plain(self._has_probes_lens())
                settings = plain_inputs({"device": gpu if loan else None} | inputs | place)
                made = self._core.image("upload", given, settings, lent, detailed, catches())
                self._changes = {}
        assert made is not None
        (image, info), told = made
        warn(told)
        if loan and loan.image is not None:
            image = loan.ordered(image)
        if image.shape[0] == 1 and (loan.rf if loan else given["rf"]).ndim < 4 - ("acquisition_start" in inputs):
            image = image[0]
            for name in ("power", "b_mode", "weights") if detailed else ():
                info[name] = info[name][0] if name in info else None
        return image, info

    def _open(self) -> dict[str, Any]:
        if self._is_closed:
            raise ClosedError("This imager has been closed. Make another with tui.Imager.")
        return self._inputs

    def _has_probes_lens(self) -> bool:
        return bool(call("lens_is_probes", probe=self._probe, inputs=self._inputs))

    def set(self, **settings: Unpack[Settings]) -> None:
        """Changes settings for the frames that follow, and None removes one.

        `surfaces`, `output_device`, the clutter filter and its blocks change with no upload.
        """
        with self._lock:
            before = self._open()
            self._inputs = after = _settings.overlay(before, copy.deepcopy(settings))
            names = [name for name in before | after if not _is_same(before.get(name), after.get(name))]
            self._changes |= plain_inputs({name: after.get(name) for name in names})
            self._is_scalp_measured &= "water_sound_speed" not in settings

    def calibrate(self, rf: Any, *, anisotropy: float | None = None) -> Calibration:
        """Measures the bone's speed in the first frame, and sets it. The scalp's is set too, unless you gave one.

        `anisotropy` is the speed along the bone over that across it, if you know that.
        """
        with self._lock:
            inputs = dict(self._open())
            # A speed that an earlier call measured is not one that the user gave.
            if self._is_scalp_measured:
                inputs.pop("water_sound_speed", None)
            report, changes = outputs("calibrate", {"rf": channels(rf), "anisotropy": anisotropy}, inputs)
            self.set(**changes)
            self._is_scalp_measured |= "water_sound_speed" in changes
        return Calibration(**report)

    def check(self, rf: Any) -> Check:
        """Says whether the correction helps, with no ground truth."""
        return Check(**outputs("check", {"rf": channels(rf)}, self._open())[0])

    def travel_times(self, points: ArrayLike, surfaces: Faces | None = None) -> tuple[Array, Array]:
        """The one-way seconds from each element to each row of `points`, and the weights, as [points, elements]."""
        given = {"points": points, "surfaces": surfaces, "lens_is_probes": self._has_probes_lens()}
        times, weights = outputs("times", given, self._open())
        return times, weights

    @property
    def setup(self) -> dict[str, Any]:
        """Its settings with their defaults, less the pixels' x and z and the elements'."""
        return copy.deepcopy(_settings.as_setup(self._inputs))

    def status(self) -> dict[str, Any]:
        """The `device_bytes` and `host_bytes` that it holds, and its `uploads`."""
        return dict(outputs("status", {}, core=self._core)[0])

    def close(self) -> None:
        """Frees its session."""
        with self._lock:
            self._is_closed = True
            self._core.close()


def _is_same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    one, other = plain(one), plain(other)
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.dtype.kind in "biuf" and np.array_equal(one, other)
    return isinstance(one, str) and isinstance(other, str) and one == other


def _after_fork() -> None:
    """Another thread may have held an imager's locks, and the child does not have that thread."""
    for imager in list(_imagers):
        imager._begin()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def bone_speed(rf: Any, probe: AnyProbe, /, **settings: Unpack[Settings]) -> tuple[float, float]:
    """The bone's speed along itself from its head wave, in a full matrix, and a quality from 0 to 1.

    >>> d = tui.sample("skull_curved")
    >>> speed, quality = tui.bone_speed(d.rf, "P4-1", fs=d.fs, start_time=d.t0, water_sound_speed=d.c_skin)
    """
    inputs = _settings.overlay(_settings.of_probe(probe), settings)
    speed, quality = outputs("bone_speed", {"rf": channels(rf)}, inputs)
    return speed, quality
