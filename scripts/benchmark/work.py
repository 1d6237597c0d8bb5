"""A workload as TUI ran it, and what the peers need in order to do the same work."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

SPEED_M_S = 1540.0
ARRAYS = 12
"""Input arrays to rotate through, so that no cache holds the frame. Two do for an ensemble."""
WAVE_FADE = 0.1

Array = NDArray[Any]


@dataclass
class Run:
    """TUI's measurements on one workload, with its first input and image."""

    calls_s: Array
    stages_s: dict[str, float]
    upload_s: float
    imager_s: float
    device: str
    device_bytes: int
    shape: tuple[int, ...]
    """Samples, receivers, transmits, frames."""
    rf: Array
    """[frames, transmits, receivers, samples]; empty for a variant."""
    image: Array
    """[z, x], or [z, x, y]."""
    x_m: Array
    y_m: Array
    z_m: Array
    element_x_m: Array
    element_y_m: Array
    sampling_hz: float
    center_hz: float
    delays_s: Array
    """[transmits, elements]; empty for single-element transmits."""

    @classmethod
    def load(cls, path: Path) -> "Run":
        """Read what time_tui.m saved."""
        saved = scipy.io.loadmat(path, simplify_cells=True)
        shape = tuple(int(size) for size in saved["shape"])
        return cls(
            calls_s=saved["calls"],
            stages_s=saved["stages"],
            upload_s=saved["upload"],
            imager_s=saved["imager"],
            device=saved["device"],
            device_bytes=int(saved["device_bytes"]),
            shape=shape,
            rf=np.ascontiguousarray(saved["rf"].reshape((*shape[:3], -1), order="F").T),
            image=saved["image"],
            x_m=saved["x"],
            y_m=np.atleast_1d(saved["y"]),
            z_m=saved["z"],
            element_x_m=saved["element_x"],
            element_y_m=saved["element_y"],
            sampling_hz=saved["sampling"],
            center_hz=saved["center"],
            delays_s=np.reshape(saved["delays"], (-1, shape[1])),
        )

    @property
    def call_s(self) -> float:
        """The median whole call."""
        return float(np.median(self.calls_s))

    @property
    def device_s(self) -> float:
        """From RF on the device to the image on the device; for an ensemble, to its images."""
        return sum(
            self.stages_s[name] for name in ("Demodulation", "TravelTimes", "Summation", "Surfaces", "Reverberation")
        )

    @property
    def summed_samples(self) -> int:
        """The terms in the image's formula."""
        return int(self.image.size * np.prod(self.shape[1:]))

    def inputs(self) -> list[Array]:
        """Different arrays to rotate through. The first is TUI's."""
        return [np.roll(self.rf, shift, axis=2) for shift in range(ARRAYS if self.shape[3] == 1 else 2)]

    def elements_m(self) -> Array:
        """[element, x y z]"""
        return np.stack([self.element_x_m, self.element_y_m, 0 * self.element_x_m], axis=1)

    def pixels_m(self) -> Array:
        """[pixel, x y z], in the image's order."""
        z, x, y = np.meshgrid(self.z_m, self.x_m, self.y_m, indexing="ij")
        return np.stack([x.ravel(), y.ravel(), z.ravel()], axis=1)

    def transmit_tables(self) -> tuple[Array, Array]:
        """Each transmit's time and weight at each pixel, [transmits, z, x], by docs/reference/method.md."""
        distances = np.hypot(self.x_m - self.element_x_m[:, None, None], self.z_m[:, None])
        if self.delays_s.size == 0:
            return distances / SPEED_M_S, np.ones_like(distances)
        pitch = self.element_x_m[1] - self.element_x_m[0]
        times, weights = [], []
        for delays in self.delays_s:
            paths = distances + delays[:, None, None] * SPEED_M_S
            weight = np.ones(self.image.shape)
            for edge, neighbour in ((0, 1), (-1, -2)):
                lead = (paths[neighbour] - paths[edge]) / pitch - pitch / np.maximum(2 * distances[edge], pitch)
                weight *= fade(lead / WAVE_FADE)
            times.append(paths.min(axis=0) / SPEED_M_S)
            weights.append(weight)
        return np.array(times), np.array(weights)

    def volume_tables(self, xp: Any) -> tuple[Array, Array]:
        """The same for plane waves from a rectangle, whose weights outside the wave are near to TUI's."""
        pixels, elements = self.pixels_m(), self.elements_m()
        voxels, delays = xp.asarray(pixels.T.copy()), xp.asarray(self.delays_s)
        times = xp.full((len(delays), len(pixels)), np.inf)
        for k, (x, y, _) in enumerate(elements.tolist()):
            distances = xp.sqrt((voxels[0] - x) ** 2 + (voxels[1] - y) ** 2 + voxels[2] ** 2)
            xp.minimum(times, delays[:, k, None] + distances / SPEED_M_S, out=times)
        weights = []
        for sines in np.linalg.lstsq(elements + [0, 0, 1], self.delays_s.T * SPEED_M_S, rcond=None)[0][:2].T:
            feet = pixels[:, :2] - pixels[:, 2:] * sines / np.sqrt(1 - sines @ sines)
            outside = (np.abs(feet) - elements.max(axis=0)[:2]).max(axis=1)
            weights.append(fade(outside / pixels[:, 2] / WAVE_FADE))
        shape = (-1, *self.image.shape)
        return np.reshape(times if xp is np else times.get(), shape), np.reshape(weights, shape)

    def misfit(self, image: Array, where: Array | None = None) -> float:
        """The rms difference of a peer's image from TUI's, over TUI's rms."""
        kept = np.ones(self.image.shape, bool) if where is None else where
        ours = self.image[kept].astype(float)
        return float(np.linalg.norm(image[kept] - ours) / np.linalg.norm(ours))


@dataclass
class Timing:
    """A peer's best time on one workload."""

    seconds: float
    misfit: float
    settings: str


def fade(u: Array) -> Array:
    """1 up to u = 0, and 0 from u = 1."""
    return np.where(u < 1, np.cos(np.pi / 2 * np.clip(u, 0, 1)) ** 2, 0)


def to_baseband(xp: Any, run: Run, rf: Any) -> Any:
    """Demodulate along the last axis by an FFT Hilbert transform. `xp` is NumPy or CuPy."""
    samples = rf.shape[-1]
    spectrum = xp.fft.rfft(rf.astype(xp.float32))
    mixer = 2 * xp.exp(-2j * xp.pi * run.center_hz / run.sampling_hz * xp.arange(samples))
    return xp.fft.ifft(spectrum, samples) * mixer.astype(xp.complex64)


def to_image(xp: Any, frames: Any) -> Any:
    """From complex [frames, ...]: one frame's envelope, or an ensemble's power once its linear trend is out."""
    count = frames.shape[0]
    if count == 1:
        return xp.abs(frames[0])
    basis = xp.asarray(np.linalg.qr(np.vander(np.linspace(-1, 1, count), 2))[0], dtype=xp.complex64)
    rows = frames.reshape(count, -1)
    return (xp.abs(rows - basis @ (basis.T @ rows)) ** 2).mean(axis=0).reshape(frames.shape[1:])


def median_s(seconds_of: Callable[[int], float], repeats: int) -> float:
    """The median of `seconds_of(k)`, so many times. Three do once they have taken half a second."""
    seconds: list[float] = []
    while len(seconds) < repeats and (len(seconds) < 3 or sum(seconds) < 0.5):
        seconds.append(seconds_of(len(seconds)))
    return statistics.median(seconds)


def median_wall_s(action: Callable[[int], object], repeats: int) -> float:
    """The median seconds of `action(k)`."""

    def seconds_of(k: int) -> float:
        started = time.perf_counter()
        action(k)
        return time.perf_counter() - started

    return median_s(seconds_of, repeats)
