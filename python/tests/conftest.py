import os
import subprocess
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.io import loadmat

import tui

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture
def octave(tmp_path):
    """Runs code in Octave, and gives the variables that are named."""

    def run(code, *names):
        folders = ", ".join(f"'{ROOT / 'matlab' / name}'" for name in ("", "examples", "tests"))
        saved = f"save('-v7', 'octave.bin', {', '.join(map(repr, names))});" if names else ""
        command = [os.environ.get("OCTAVE", "octave-cli"), "--norc", "--no-history", "-q", "--eval"]
        done = subprocess.run(
            [*command, f"addpath({folders}); {code}; {saved}"], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return loadmat(tmp_path / "octave.bin", appendmat=False, simplify_cells=True) if names else None

    return run


@pytest.fixture(scope="session")
def scene():
    """A point under three plane waves in four frames: the probe and the pixels, the settings, and the data."""
    probe = tui.probe(0.3e-3, 32, 2.5e6)
    points = [[[k * 1e-4, 12e-3]] for k in range(4)]
    made = tui.simulate(probe, points, transmit_delays=tui.plane_waves(probe, [-0.1, 0, 0.1]))
    return (probe, np.arange(-10, 11) * 2e-4, np.arange(45, 76) * 2e-4), made.setup, made.rf
