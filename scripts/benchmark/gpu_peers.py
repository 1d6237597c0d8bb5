"""Times ffdas and mach at their best settings, and the bus."""

import itertools
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy as cp
import numpy as np

from work import ARRAYS, CENTER_HZ, SAMPLING_HZ, SPEED_M_S, Array, Run, Timing, median_wall_s, to_baseband, to_image

PIXEL_ORDERS = ((1, 256), (352, 1), (4, 4), (8, 4), (4, 8), (8, 8), (16, 16))
"""Tiles of rows by columns. The first two are plain rows and plain columns."""


def median_device_s(action: Callable[[int], object], repeats: int) -> float:
    """The median seconds between two events around `action(k)`, after one run to warm up."""
    action(0)
    seconds = []
    for k in range(repeats):
        start, end = cp.cuda.Event(), cp.cuda.Event()
        cp.cuda.Device().synchronize()
        start.record()
        action(k)
        end.record()
        end.synchronize()
        seconds.append(cp.cuda.get_elapsed_time(start, end) * 1e-3)
    return float(statistics.median(seconds))


def pinned_copy_s(size: int) -> float:
    """The time that `size` bytes take from pinned memory to the GPU."""
    host, device = cp.cuda.alloc_pinned_memory(size), cp.empty(size, cp.uint8)
    return median_device_s(lambda _: device.data.copy_from_host_async(host.ptr, size), 20)


@dataclass
class Geometry:
    """A workload's pixels in one order, on the GPU, in metres and seconds."""

    order: Array
    elements: Any
    pixels: Any
    times: Any
    weights: Any

    @classmethod
    def of(cls, run: Run, tables: tuple[Array, Array], tile: tuple[int, int]) -> "Geometry":
        """Lay the pixels out tile by tile."""
        (rows, columns), (down, across) = run.image.shape, tile
        order = np.arange(rows * columns).reshape(rows // down, down, -1, across).transpose(0, 2, 1, 3).ravel()
        x, z = (axis.ravel()[order] for axis in np.meshgrid(run.x_m, run.z_m))
        times, weights = (table.reshape(len(table), -1)[:, order] for table in tables)
        arrays = (np.outer(run.element_x_m, [1, 0, 0]), np.stack([x, 0 * x, z], axis=1), times, weights)
        return cls(order, *(cp.asarray(np.ascontiguousarray(array, np.float32)) for array in arrays))

    def image(self, run: Run, values: Array) -> Array:
        """Put the pixels back in their places."""
        return values[np.argsort(self.order)].reshape(run.image.shape)


def time_ffdas(run: Run) -> tuple[Timing, Timing]:
    """ffdas's device time from IQ on the GPU, and its whole call with CuPy's upload, Hilbert transform and download."""
    import ffdas

    hosts, tables = run.inputs(), run.transmit_tables()
    per_metre = SAMPLING_HZ / SPEED_M_S
    out = cp.empty((run.shape[3], run.image.size), cp.complex64)

    def arrange(iq: Any, trailing: bool) -> Any:
        return iq if trailing else cp.ascontiguousarray(iq.transpose(0, 2, 1, 3))

    def beamformer(geometry: Geometry, **settings: Any) -> Callable[[Any], Any]:
        inputs = (geometry.elements * per_metre, geometry.pixels * per_metre, geometry.times * SAMPLING_HZ)
        wavenum = 2 * np.pi * CENTER_HZ / SAMPLING_HZ
        return lambda iq: ffdas.das(iq, *inputs, geometry.weights, wavenum=wavenum, out=out, **settings)

    iq = [to_baseband(cp, cp.asarray(rf)) for rf in hosts]
    layouts = {trailing: [arrange(frame, trailing) for frame in iq] for trailing in (False, True)}

    def device_s(sum_up: Callable[[Any], Any], trailing: bool, repeats: int) -> float:
        return median_device_s(lambda k: sum_up(layouts[trailing][k % ARRAYS]), repeats)

    trials = []
    for tile in PIXEL_ORDERS:
        geometry = Geometry.of(run, tables, tile)
        for algorithm, half, trailing in itertools.product(ffdas.Algorithm, (False, True), (False, True)):
            sum_up = beamformer(geometry, algorithm=algorithm, use_fp16=half, channels_trailing=trailing)
            try:
                seconds = device_s(sum_up, trailing, 2)
            except (RuntimeError, ValueError):
                continue  # Not every algorithm takes every precision.
            label = f"{algorithm.name}, fp{16 if half else 32}, {tile[0]}x{tile[1]} tiles"
            trials.append((seconds, label, geometry, sum_up, trailing))
    finalists = [(device_s(*trial[3:], 24), *trial[1:]) for trial in sorted(trials, key=lambda trial: trial[0])[:5]]
    seconds, label, geometry, sum_up, trailing = min(finalists, key=lambda trial: trial[0])

    def whole(k: int) -> Array:
        frames = sum_up(arrange(to_baseband(cp, cp.asarray(hosts[k % ARRAYS])), trailing))
        return np.asarray(to_image(cp, frames).get())

    misfit = run.misfit(geometry.image(run, whole(0)))
    return Timing(seconds, misfit, label), Timing(median_wall_s(whole, 24), misfit, label)


def time_mach(run: Run) -> Timing:
    """mach's device time from IQ on the GPU. It takes one transmit at a time, and no transmit weights."""
    from mach._cuda_impl import beamform  # The checked wrapper costs 0.1 ms a call.

    tables = run.transmit_tables()
    iq = [cp.ascontiguousarray(to_baseband(cp, cp.asarray(rf)).transpose(1, 2, 3, 0)) for rf in run.inputs()]
    out = cp.zeros((run.image.size, run.shape[3]), cp.complex64)
    settings = {"f_number": 1e-3, "rx_start_s": 0.0, "sampling_freq_hz": SAMPLING_HZ, "sound_speed_m_s": SPEED_M_S}

    def trial(tile: tuple[int, int]) -> Timing:
        geometry = Geometry.of(run, tables, tile)

        def sum_up(k: int) -> None:
            out.fill(0)
            for data, times in zip(iq[k % ARRAYS], geometry.times, strict=True):
                arrays = (data, geometry.elements, geometry.pixels, times, out)
                beamform(*arrays, modulation_freq_hz=CENTER_HZ, tukey_alpha=0.0, **settings)

        seconds = median_device_s(sum_up, 7)
        sum_up(0)
        image = geometry.image(run, to_image(cp, cp.ascontiguousarray(out.T)).get())
        return Timing(seconds, run.misfit(image, tables[1].min(axis=0) == 1), f"{tile[0]}x{tile[1]} tiles")

    return min(map(trial, PIXEL_ORDERS), key=lambda timing: timing.seconds)
