"""An activation map: of three vessels under a skull, one's blood signal rises by 15% with a stimulus.

The head slides by 0.2 mm in step with the task. It takes about 1 GB of memory, and writes functional_run.png.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import uniform_filter
from scipy.stats import gamma

import tui

random = np.random.default_rng(0)
probe = tui.probe(0.3e-3, 32, 2.5e6)
frame_rate, block_length, blocks = 100, 100, 60
stimulus = np.arange(blocks) % 20 >= 10
task = stimulus.repeat(block_length)
# The blood answers about 5 s late, and then undershoots.
seconds = np.arange(32 * frame_rate) / frame_rate
response = gamma.pdf(seconds, 6) - gamma.pdf(seconds, 16) / 6
answer = np.convolve(task, response / response.sum())[: task.size]
paths = 1e-3 * np.array(
    [[[-3.5, 10.5], [-3, 13], [-4, 16]], [[0, 10.5], [0.5, 13], [0, 16]], [[3.5, 10.5], [3.5, 13], [4.5, 16]]]
)
vessels = [tui.Vessel(path, 0.15e-3, speed, 0.03) for path, speed in zip(paths, [0.05, 0.06, -0.05], strict=True)]
vessels[1].strength = 0.03 * np.sqrt(1 + 0.15 * answer)
tissue = np.c_[random.uniform([-7e-3, 8e-3], [7e-3, 18e-3], (600, 2)), random.normal(0, 0.5, 600)]
made = tui.simulate(
    probe,
    tissue,
    vessels=vessels,
    frame_rate=frame_rate,
    skull_depth=3e-3,
    motion=np.outer(task, [0.2e-3, 0, 0]),
    transmit_delays=np.zeros(32),
    fs=4e6,
    demodulation_frequency=2.5e6,
    noise=3e-4,
    seed=random,
)

# One power image for each second, each where the head lay at the start.
x, z = np.arange(-30, 31) * 0.2e-3, np.arange(5, 86) * 0.2e-3
imager = tui.Imager(probe, x, z, **made.setup)
imager.set(output_type="power", ensemble_length=block_length)
power, info = imager.reconstruct(made.rf)

smooth = uniform_filter(power.astype(float), (1, 11, 3), mode="constant")
score, fit = tui.activation(smooth, stimulus, frame_rate / block_length, motion=info.motion)
blood = power.mean(0)
active = (score > 4) & (blood > blood.max() / 4)
print(f"The signal rises by {100 * fit.change[active].mean():.1f}% in {active.sum()} pixels")

trace = smooth[:, active].mean(1)
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), gridspec_kw={"wspace": 0.6})
right.plot(100 * (trace / trace[:10].mean() - 1), "r", 15 * stimulus, "k")
right.set(xlabel="time (s)", ylabel="change (%)", ylim=(-15, 25))
tui.show(
    np.sqrt(blood),
    x,
    z,
    dynamic_range=25,
    surfaces=info.surfaces[0],
    parent=left,
    map=score,
    threshold=4,
    title="z, over power Doppler",
    file="functional_run.png",
)
