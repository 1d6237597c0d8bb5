"""Times the smallest call there is, from Python and then from Rust. Run it with Python, in the project's root."""

import subprocess
import timeit

import numpy as np

import tui

if __name__ == "__main__":
    imager = tui.Imager(tui.probe(3e-4, 2, 2.5e6), [0], [8e-4], fs=1e7, backend="cpu")
    rf = np.ones((2, 2, 16), np.float32)
    for name, call in (("imager(rf)", imager), ("imager.reconstruct(rf)", imager.reconstruct)):
        times = timeit.repeat("call(rf)", number=1, repeat=20_000, globals={"call": call, "rf": rf})
        print(f"{name}: {1e6 * np.median(times):.1f} us")
    subprocess.run(["cargo", "run", "--quiet", "--release", "--example", "least_call"], check=True)
