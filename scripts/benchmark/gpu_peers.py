"""Times ffdas and mach at their best settings, TUI's package on the same arrays, and the bus."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy as cp
import numpy as np

from work import SPEED_M_S, Run, Timing, median_s, median_wall_s, to_baseband, to_image

PIXEL_ORDERS = ((1, 256), (352, 1), (4, 4), (8, 4), (4, 8), (8, 8), (16, 16))
"""Tiles of rows by columns. The first two are plain rows and plain columns."""
VOXEL_ORDERS = ((1, 1, 64), (32, 1, 1), (1, 8, 8), (2, 4, 4), (4, 4, 4), (8, 8, 8))
"""The same, along z, x and y."""
TRIAL_PIXELS = 1 << 17
"""Settings are tried on so many pixels from the middle of the order, and the best on all."""


def median_device_s(action: Callable[[int], object], repeats: int) -> float:
    """The median seconds between two events around `action(k)`, after one run to warm up."""

    def seconds_of(k: int) -> float:
        start, end = cp.cuda.Event(), cp.cuda.Event()
        cp.cuda.Device().synchronize()
        start.record()
        action(k)
        end.record()
        end.synchronize()
        return float(cp.cuda.get_elapsed_time(start, end)) * 1e-3

    action(0)
    return median_s(seconds_of, repeats)


def pinned_copy_s(size: int) -> float:
    """The time that `size` bytes take from pinned memory to the GPU."""
    host, device = cp.cuda.alloc_pinned_memory(size), cp.empty(size, cp.uint8)
    return median_device_s(lambda _: device.data.copy_from_host_async(host.ptr, size), 20)


@dataclass
class Geometry:
    """A workload's pixels in one order, on the GPU, in metres and seconds."""

    label: str
    order: Any
    elements: Any
    pixels: Any
    times: Any
    weights: Any

    @classmethod
    def of(cls, run: Run) -> "Geometry":
        """In the image's own order."""
        tables = run.volume_tables(cp) if run.image.ndim == 3 else run.transmit_tables()
        arrays = (run.elements_m(), run.pixels_m(), *(table.reshape(len(table), -1) for table in tables))
        return cls("", cp.arange(run.image.size), *(cp.asarray(array, cp.float32) for array in arrays))

    def pick(self, label: str, places: Any) -> "Geometry":
        """Some of the pixels, in that order."""
        tables = (cp.ascontiguousarray(table[:, places]) for table in (self.times, self.weights))
        return Geometry(label, self.order[places], self.elements, self.pixels[places], *tables)

    def orders(self, run: Run) -> list["Geometry"]:
        """The pixels tile by tile, for each size of tile."""
        shape, found = run.image.shape, []
        for tile in VOXEL_ORDERS if len(shape) == 3 else PIXEL_ORDERS:
            parts = [part for size, step in zip(shape, tile, strict=True) for part in (size // step, step)]
            places = self.order.reshape(parts).transpose(*range(0, len(parts), 2), *range(1, len(parts), 2))
            found.append(self.pick("x".join(map(str, tile)) + " tiles", places.ravel()))
        return found

    def sample(self) -> "Geometry":
        """The pixels that settings are tried on."""
        first = max(len(self.order) - TRIAL_PIXELS, 0) // 2
        return self.pick(self.label, slice(first, first + TRIAL_PIXELS))

    def misfit(self, run: Run, values: Any, where_lit: bool) -> float:
        """That of an image in this order: everywhere, or where every transmit has its whole weight."""
        back = cp.argsort(self.order)
        arrays = (cp.asarray(values), self.weights.min(axis=0) == 1)
        image, lit = (cp.asnumpy(array[back]).reshape(run.image.shape) for array in arrays)
        return run.misfit(image, lit if where_lit else None)


def resident_s(run: Run, image_of: Callable[[Any], Any]) -> float:
    """The median wall time from RF in a CuPy array to its finished image in another."""
    frames = [cp.asarray(rf) for rf in run.inputs()]

    def call(k: int) -> None:
        image_of(frames[k % len(frames)])
        cp.cuda.Device().synchronize()

    call(0)
    return median_wall_s(call, 100)


def time_python(run: Run) -> float:
    """That of TUI's package, whose image must be the one that the toolbox made."""
    import tui

    settings: dict[str, Any] = {"fs": run.sampling_hz, "fc": run.center_hz, "acceptance_angle": np.pi / 2}
    probe = {"element_x": run.element_x_m, "element_z": 0 * run.element_x_m}
    if run.delays_s.size:
        settings |= {"transmit_delays": run.delays_s}
    if run.image.ndim == 3:
        probe["element_y"], settings["medium_y"] = run.element_y_m, run.y_m
    if run.shape[3] > 1:
        settings |= {"output_type": "power", "clutter_order": 1, "motion_correction": "none"}
    with tui.Imager(probe, run.x_m, run.z_m, processing_type=1, water_sound_speed=SPEED_M_S, **settings) as imager:
        image = imager(cp.asarray(run.rf)).get()[0]
        np.testing.assert_array_equal(np.moveaxis(image, 1, -1).astype(np.float32), run.image)
        return resident_s(run, imager)


def time_ffdas(run: Run, plain: Geometry) -> tuple[Timing, ...]:
    """ffdas's device time from IQ, and its calls with CuPy's Hilbert transform: from the host, and within the GPU."""
    import ffdas

    hosts, per_metre = run.inputs(), run.sampling_hz / SPEED_M_S

    def arrange(iq: Any, trailing: bool) -> Any:
        return iq if trailing else cp.ascontiguousarray(iq.transpose(0, 2, 1, 3))

    def beamformer(geometry: Geometry, settings: dict[str, Any]) -> Callable[[Any], Any]:
        inputs = (geometry.elements * per_metre, geometry.pixels * per_metre, geometry.times * run.sampling_hz)
        wavenum = 2 * np.pi * run.center_hz / run.sampling_hz
        out = cp.empty((run.shape[3], len(geometry.order)), cp.complex64)
        return lambda iq: ffdas.das(iq, *inputs, geometry.weights, wavenum=wavenum, out=out, **settings)

    iq = [to_baseband(cp, run, cp.asarray(rf)) for rf in hosts]
    layouts = {trailing: [arrange(frame, trailing) for frame in iq] for trailing in (False, True)}

    def device_s(geometry: Geometry, settings: dict[str, Any], repeats: int) -> float:
        sum_up, frames = beamformer(geometry, settings), layouts[settings["channels_trailing"]]
        return median_device_s(lambda k: sum_up(frames[k % len(frames)]), repeats)

    trials = []
    for geometry in plain.orders(run):
        sample = geometry.sample()
        for choice in itertools.product(ffdas.Algorithm, (False, True), (False, True)):
            settings = dict(zip(("algorithm", "use_fp16", "channels_trailing"), choice, strict=True))
            try:
                trials.append((device_s(sample, settings, 1), geometry, settings))
            except (RuntimeError, ValueError):
                continue  # Not every algorithm takes every precision.
    finalists = [(device_s(*trial[1:], 24), *trial[1:]) for trial in sorted(trials, key=lambda trial: trial[0])[:5]]
    seconds, geometry, settings = min(finalists, key=lambda trial: trial[0])
    sum_up = beamformer(geometry, settings)

    def image_of(rf: Any) -> Any:
        return to_image(cp, sum_up(arrange(to_baseband(cp, run, rf), settings["channels_trailing"])))

    def whole(k: int) -> Any:
        return cp.asnumpy(image_of(cp.asarray(hosts[k % len(hosts)])))

    misfit = geometry.misfit(run, whole(0), run.image.ndim == 3)
    label = f"{settings['algorithm'].name}, fp{16 if settings['use_fp16'] else 32}, {geometry.label}"
    return tuple(Timing(own, misfit, label) for own in (seconds, median_wall_s(whole, 24), resident_s(run, image_of)))


def time_mach(run: Run, plain: Geometry) -> Timing:
    """mach's device time from IQ on the GPU. It takes one transmit at a time, and no transmit weights."""
    from mach._cuda_impl import beamform  # The checked wrapper costs 0.1 ms a call.

    iq = [cp.ascontiguousarray(to_baseband(cp, run, cp.asarray(rf)).transpose(1, 2, 3, 0)) for rf in run.inputs()]
    images = cp.zeros((run.image.size, run.shape[3]), cp.complex64)
    settings = {"f_number": 1e-3, "rx_start_s": 0.0, "sampling_freq_hz": run.sampling_hz, "sound_speed_m_s": SPEED_M_S}

    def sum_up(geometry: Geometry, k: int) -> None:
        out = images[: len(geometry.order)]
        out.fill(0)
        for data, times in zip(iq[k % len(iq)], geometry.times, strict=True):
            arrays = (data, geometry.elements, geometry.pixels, times, out)
            beamform(*arrays, modulation_freq_hz=run.center_hz, tukey_alpha=0.0, **settings)

    def device_s(geometry: Geometry, repeats: int) -> float:
        return median_device_s(lambda k: sum_up(geometry, k), repeats)

    best = min(plain.orders(run), key=lambda geometry: device_s(geometry.sample(), 3))
    seconds = device_s(best, 7)
    sum_up(best, 0)
    return Timing(seconds, best.misfit(run, to_image(cp, cp.ascontiguousarray(images.T)), True), best.label)
