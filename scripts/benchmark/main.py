"""Time TUI and its peers on the same work, check that their images agree, and print Markdown tables."""

import argparse
import importlib.util
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from cpu_peers import time_ultraspy
from work import Run, Timing

HERE = Path(__file__).resolve().parent
WORKLOADS = ("aperture", "planes", "ensemble", "skull")
VARIANTS = (
    *(f"aperture elements={count}" for count in (64, 128)),
    "aperture elements=256 arrays=3",
    *(f"aperture {change}" for change in ("pixel=0.1", "pixel=0.4", "samples=777", "class=double", "dir=1")),
    "aperture amplitude=1000000",
    "aperture columns=2560",
    "ensemble frames=640 arrays=1",
)
OPTIONS = (
    *(f"{name} sector=1" for name in WORKLOADS),
    *(f"{name} beamformer={rule}" for name in WORKLOADS for rule in ("cf", "dmas")),
    "planes beamformer=mv",
    "skull along=3500",
    "skull refine=1",
)
FLOW = tuple(
    f"ensemble arrays=1 {change}"
    for change in (
        "frames=200 filter=none",
        "frames=200 filter=svd order=20",
        "frames=32 filter=svd order=4 block=32",
        "frames=320 filter=svd order=4 block=32",
    )
)
"""In pairs, of which the second is measured against the first."""
VOLUMES = ("volume", "volumes", "skull volume", "skull volume refine=1")
STAGES = ("guide stars", "moving plain=1", "moving", "bubble volumes", "bubble volumes block=50")
CLIFFS = (
    *(f"{name} arrays=1 frames={frames}" for name in ("ensemble", "volumes") for frames in (17, 33, 200)),
    "ensemble arrays=1 sector=1",
    "ensemble arrays=1 pixel=0.4",
    *(f"{name} arrays=1 {change}=1" for name in ("volume", "volumes") for change in ("sparse", "coarse")),
)
"""Each is measured against the workload that it starts with."""
STEADY = tuple(f"{name} calls=10000" for name in ("aperture", "planes", "skull"))
AGREEMENT = 0.03
"""The rms difference past which two images were not made by the same work."""


def in_host(call: str, folder: str, **settings: str) -> None:
    """Run one of this folder's functions, which finds `folder` in TUI_RESULTS."""
    code = f"addpath(fullfile('scripts', 'benchmark')); {call}"
    command = ["bash", "-c", 'source "$0"; in_host "$1"', str(HERE.parent / "common.sh"), code]
    subprocess.run(command, check=True, env={**os.environ, **settings, "TUI_RESULTS": folder})


def run_tui(backend: str, names: Iterable[str], seconds: float) -> dict[str, Run]:
    """Run time_tui.m in the host."""
    names = list(names)
    with tempfile.TemporaryDirectory() as folder:
        listed = ", ".join(f"'{name}'" for name in names)
        in_host(f"time_tui(getenv('TUI_RESULTS'), '{backend}', {{{listed}}}, {seconds})", folder)
        return {name: Run.load(Path(folder) / f"{k}.mat") for k, name in enumerate(names, 1)}


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """Print one table."""
    header = list(header)
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def ms(seconds: float) -> str:
    """Milliseconds to three digits."""
    return np.format_float_positional(seconds * 1e3, 3, fractional=False, trim="-")


def installed(*modules: str) -> bool:
    """Whether all of these can be imported."""
    return all(importlib.util.find_spec(module) for module in modules)


def processor() -> str:
    """The CPU's name and the cores that we may use."""
    report = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", report.read_text()) if report.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"


def compare(rows: list[tuple[str, str, float, str, Timing]]) -> bool:
    """Print TUI beside its peers. True if every image agrees."""
    header = ("workload", "measure", "TUI, ms", "peer", "peer, ms", "ratio", "image misfit", "peer's settings")
    cells = (
        (name, measure, ms(ours), peer, ms(t.seconds), f"{t.seconds / ours:.1f}x", f"{t.misfit:.1%}", t.settings)
        for name, measure, ours, peer, t in rows
    )
    table("Beside the peers", header, cells)
    return all(row[4].misfit < AGREEMENT for row in rows)


def compare_on_gpu(runs: dict[str, Run]) -> bool:
    """Time whichever GPU peers are installed, and the bus."""
    import gpu_peers

    rows = []
    for name in (name for name in (*WORKLOADS[:3], *VOLUMES[:2]) if name in runs):
        run = runs[name]
        plain = gpu_peers.Geometry.of(run)
        if installed("ffdas"):
            device, whole, resident = gpu_peers.time_ffdas(run, plain)
            rows += [(name, "device", run.device_s, "ffdas", device)]
            rows += [(name, "whole call", run.call_s, "ffdas + CuPy", whole)]
            if installed("tui"):
                rows += [(name, "CuPy to CuPy", gpu_peers.time_python(run), "ffdas + CuPy", resident)]
        if installed("mach"):
            rows += [(name, "device", run.device_s, "mach", gpu_peers.time_mach(run, plain))]
    copies = {name: gpu_peers.pinned_copy_s(runs[name].rf.nbytes) for name in WORKLOADS}
    cells = ((n, f"{runs[n].rf.nbytes / 1e6:.1f}", ms(s), f"{s / runs[n].call_s:.0%}") for n, s in copies.items())
    table("The pinned-copy limit", ("workload", "RfData, MB", "pinned copy, ms", "share of the whole call"), cells)
    return compare(rows)


def print_runs(runs: dict[str, Run]) -> None:
    """Print TUI's own figures."""
    first = runs[WORKLOADS[0]]
    header = ("workload", "whole call, ms", "device, ms", *first.stages_s)
    main = ((name, run) for name, run in runs.items() if name in WORKLOADS)
    cells = ((n, ms(r.call_s), ms(r.device_s), *map(ms, r.stages_s.values()), ms(r.imager_s)) for n, r in main)
    table("TUI", (*header, "through tui.Imager"), cells)

    def row(name: str, run: Run) -> tuple[str, ...]:
        share = first.summed_samples / run.summed_samples
        costs = (run.call_s / first.call_s * share, run.device_s / first.device_s * share)
        tail = f"{np.percentile(run.calls_s, 99) / run.call_s:.2f}" if name in STEADY else ""
        times = (ms(run.call_s), ms(run.device_s), *(f"{cost:.2f}" for cost in costs), tail, ms(run.upload_s))
        return (name, *times, f"{run.device_bytes / 1e6:.0f}")

    header = (*header[:3], "call cost", "device cost", "99th percentile / median", "upload, ms", "device MB")
    table("Cost per summed sample over aperture's, steadiness and memory", header, map(row, runs, runs.values()))


def print_options(runs: dict[str, Run]) -> None:
    """Print what a sector, the other beamformers and a real bone cost beside their workloads."""

    def row(name: str) -> tuple[str, ...]:
        run, plain = runs[name], runs[name.split()[0]]
        ratios = (f"{run.device_s / plain.device_s:.2f}", f"{run.call_s / plain.call_s:.2f}")
        return (name, ms(run.device_s), ratios[0], ms(run.call_s), ratios[1], ms(run.upload_s))

    header = ("workload", "device, ms", "ratio", "whole call, ms", "ratio", "upload, ms")
    table("Options", header, map(row, OPTIONS))


def print_flow(runs: dict[str, Run]) -> None:
    """Print what the SVD filter and a long run cost, and time localization microscopy on two threads."""

    def row(name: str, before: str) -> tuple[str, ...]:
        run = runs[name]
        ratio = f"{run.call_s / runs[before].call_s:.2f}"
        return (name, ms(run.call_s), ratio, ms(run.stages_s["Doppler"]), f"{run.device_bytes / 1e6:.0f}")

    header = ("workload", "whole call, ms", "ratio", "Doppler, ms", "device MB")
    table("Flow", header, (row(name, FLOW[k // 2 * 2]) for k, name in enumerate(FLOW)))
    with tempfile.TemporaryDirectory() as folder:
        in_host("time_bubbles(fullfile(getenv('TUI_RESULTS'), 'bubbles.mat'))", folder, TUI_THREADS="2")
        result = loadmat(Path(folder) / "bubbles.mat", squeeze_me=True)
    rows = zip(result["frames"], result["seconds"], strict=True)
    cells = ((f"{frames:.0f}", f"{frames / seconds[0]:.0f}", *map(ms, seconds)) for frames, seconds in rows)
    table("Bubbles, on two threads", ("frames", "localized a second", "localize, ms", "track, ms", "map, ms"), cells)


def print_stages(title: str, runs: dict[str, Run]) -> None:
    """Print the stages' times and the memory of some runs."""

    def row(name: str, run: Run) -> tuple[str, ...]:
        return (name, *map(ms, (run.call_s, run.device_s, *run.stages_s.values())), f"{run.device_bytes / 1e6:.0f}")

    header = ("workload", "whole call, ms", "device, ms", *next(iter(runs.values())).stages_s, "device MB")
    table(title, header, map(row, runs, runs.values()))


def print_volumes(runs: dict[str, Run]) -> None:
    """Print the volumes' times and memory."""
    print_stages("Volumes", {name: runs[name] for name in VOLUMES})

    def cliff(name: str) -> tuple[str, ...]:
        run, plain = runs[name], runs[name.split()[0]]
        cost = run.device_s / run.summed_samples / (plain.device_s / plain.summed_samples)
        return (name, ms(run.device_s), f"{cost:.2f}", ms(run.call_s))

    table(
        "Cost per summed sample over the workload's", ("change", "device, ms", "cost", "call, ms"), map(cliff, CLIFFS)
    )


def first_calls_s(backend: str) -> list[float]:
    """`aperture`'s first call in a new process: with nothing in the driver's cache of kernels, and then again."""
    with tempfile.TemporaryDirectory() as folder:
        for k in range(2):
            call = f"time_first_call(fullfile(getenv('TUI_RESULTS'), '{k}.mat'), '{backend}')"
            in_host(call, folder, CUDA_CACHE_PATH=str(Path(folder) / "cache"))
        return [loadmat(Path(folder) / f"{k}.mat")["seconds"].item() for k in range(2)]


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=("auto", "gpu", "cpu"), default="auto")
    parser.add_argument("--no-peers", action="store_true", help="time TUI alone, even if peers are installed")
    parser.add_argument("--variants", action="store_true", help="add other sizes and classes, and 10,000-call runs")
    parser.add_argument("--options", action="store_true", help="add sectors, beamformers, anisotropy and Refine")
    parser.add_argument("--flow", action="store_true", help="add the SVD filter, a long run, and bubbles")
    parser.add_argument("--volumes", action="store_true", help="add the volumes and other ensembles, which need a GPU")
    parser.add_argument("--cortex", action="store_true", help="add RemoveReverberation, on a head from TUI_DATA")
    parser.add_argument("--stages", action="store_true", help="add guide stars, a moving head and bubble volumes")
    parser.add_argument("--seconds", type=float, default=1.0, help="time spent calling TUI on each workload")
    options = parser.parse_args()

    names = WORKLOADS + (VARIANTS + STEADY if options.variants else ()) + (OPTIONS if options.options else ())
    names += (FLOW if options.flow else ()) + (VOLUMES + CLIFFS if options.volumes else ())
    stages = (("cortex",) if options.cortex else ()) + (STAGES if options.stages else ())
    runs = run_tui(options.backend, names + stages, options.seconds)
    device = runs[WORKLOADS[0]].device
    print(f"Device: {device}. Host: {processor()}.")
    print_runs({name: run for name, run in runs.items() if name not in OPTIONS + FLOW + VOLUMES + CLIFFS + stages})
    table("The first call", ("on a new machine, ms", "in a new process, ms"), [map(ms, first_calls_s(options.backend))])
    if options.options:
        print_options(runs)
    if options.flow:
        print_flow(runs)
    if options.volumes:
        print_volumes(runs)
    if stages:
        print_stages("Stages", {name: runs[name] for name in stages})
    agree = True
    if options.no_peers:
        pass
    elif device != "CPU" and installed("cupy"):
        agree = compare_on_gpu(runs)
    elif device == "CPU" and installed("ultraspy"):
        agree = compare([(n, "whole call", runs[n].call_s, "ultraspy", time_ultraspy(runs[n])) for n in WORKLOADS[:2]])
    else:
        print("\nNo peers are installed: see docs/performance.md.")
    if not agree:
        sys.exit(f"A peer's image differs from TUI's by over {AGREEMENT:.0%}, so the work was not the same.")


if __name__ == "__main__":
    main()
