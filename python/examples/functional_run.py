"""An activation map: of three vessels under a skull, one's blood signal rises by 10% with a stimulus.

It takes about 1 GB of memory, and writes functional_run.png.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import uniform_filter

import tui

random = np.random.default_rng(0)
probe = tui.probe(0.3e-3, 32, 2.5e6)
frame_rate, block_length, blocks = 100, 100, 60
stimulus = np.arange(blocks) % 20 >= 10
paths = 1e-3 * np.array(
    [[[-3.5, 10.5], [-3, 13], [-4, 16]], [[0, 10.5], [0.5, 13], [0, 16]], [[3.5, 10.5], [3.5, 13], [4.5, 16]]]
)
vessels = [tui.Vessel(path, 0.15e-3, speed, 0.03) for path, speed in zip(paths, [0.05, 0.06, -0.05], strict=True)]
vessels[1].strength = 0.03 * np.sqrt(1 + 0.1 * stimulus.repeat(block_length))
tissue = np.c_[random.uniform([-7e-3, 8e-3], [7e-3, 18e-3], (600, 2)), random.normal(0, 0.5, 600)]
made = tui.simulate(
    probe,
    tissue,
    vessels=vessels,
    frame_rate=frame_rate,
    skull_depth=3e-3,
    transmit_delays=np.zeros(32),
    fs=4e6,
    demodulation_frequency=2.5e6,
    noise=3e-4,
    seed=random,
)

# One power image for each second.
x, z = np.arange(-30, 31) * 0.2e-3, np.arange(5, 86) * 0.2e-3
imager = tui.Imager(probe, x, z, **made.setup)
imager.set(output_type="power", ensemble_length=block_length, clutter_filter="svd", clutter_order=2)
power, info = imager.reconstruct(made.rf)

# Each pixel's correlation with the stimulus, as a z-score.
smooth = uniform_filter(power.astype(float), (1, 11, 3), mode="constant")
change, pattern = smooth - smooth.mean(0), stimulus - stimulus.mean()
sizes = np.maximum(np.linalg.norm(change, axis=0) * np.linalg.norm(pattern), 1e-300)
score = np.arctanh(np.tensordot(pattern, change, 1) / sizes) * np.sqrt(blocks - 3)
blood = power.mean(0)
active = (score > 4) & (blood > blood.max() / 4)
trace = smooth[:, active].mean(1)
trace = 100 * (trace / trace[~stimulus].mean() - 1)
print(f"The signal rises by {trace[stimulus].mean():.1f}% in {active.sum()} pixels")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), gridspec_kw={"wspace": 0.6})
right.plot(trace, "r", 10 * stimulus, "k")
right.set(xlabel="time (s)", ylabel="change (%)", ylim=(-10, 20))
tui.show(
    np.sqrt(blood),
    x,
    z,
    dynamic_range=25,
    surfaces=info.surfaces[0],
    parent=left,
    power=blood * active,
    title="Active, over power Doppler",
    file="functional_run.png",
)
