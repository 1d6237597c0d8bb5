"""Microbubbles map two vessels a third of a wavelength apart, 30 mm under a skull. Writes super_resolution.png.

The head drifts and pulses by 0.3 mm. Power Doppler shows the vessels as one, and with no correction for the skull and
the motion the tracks are misplaced and blurred.
"""

import matplotlib.pyplot as plt
import numpy as np

import tui

random = np.random.default_rng(0)
frame_rate, wavelength = 500, 1540 / 2.5e6
centre, direction = np.array([1e-3, 40e-3]), np.array([np.sin(np.radians(25)), np.cos(np.radians(25))])
beside = wavelength / 6 * np.array([direction[1], -direction[0]])
path = centre + np.outer([-2.5e-3, 2.5e-3], direction)
vessels = [
    tui.Vessel(path + side * beside, 10e-6, speed, profile="plug", bubbles=0.4)
    for side, speed in [(-1, 0.04), (1, -0.06)]
]
tissue = np.c_[centre + random.uniform(-4e-3, 4e-3, (200, 2)), random.normal(size=200)]
delays = tui.plane_waves("P4-1", np.radians([-5, 5]))
scene = {
    "skull_depth": 6e-3,
    "skull_tilt": np.radians(3),
    "transmit_delays": delays,
    "fs": 3.5e6,
    "demodulation_frequency": 2.5e6,
    "seed": random,
}

# One whole frame finds the skull. The run records only the vessels' depth.
made = tui.simulate("P4-1", tissue, **scene)
x, z = centre[0] + np.arange(-12, 13) * wavelength / 2, centre[1] + np.arange(-16, 13) * wavelength / 2
imager = tui.Imager("P4-1", x, z, **made.setup)
_, info = imager.reconstruct(made.rf)
time = np.arange(2000) / frame_rate
made = tui.simulate(
    "P4-1",
    tissue,
    **scene,
    vessels=vessels,
    frame_rate=frame_rate,
    motion=np.c_[0.3e-3 * time / 4, 0.15e-3 * np.sin(2 * np.pi * 1.2 * time), 0 * time],
    start_time=46e-6,
    number_of_samples=44,
    noise=0.02,
)
imager.set(**made.setup, output_type="filtered", ensemble_length=500, surfaces=info.surfaces)
plain = tui.Imager("P4-1", x, z, fs=3.5e6, start_time=46e-6, transmit_delays=delays, number_of_surfaces=0)
plain.set(output_type="filtered", ensemble_length=500, motion_correction="none")

map_x, map_z = centre[0] + np.arange(-2.5, 2.5, 0.03) * 1e-3, centre[1] + np.arange(-4.5, 2.5, 0.03) * 1e-3
_, panels = plt.subplots(2, 2, figsize=(9, 9), gridspec_kw={"wspace": 0.5, "hspace": 0.3})
look = {"dynamic_range": 15, "colormap": "hot"}
for (upper, lower), way, name in zip(panels.T, [plain, imager], ["uncorrected", "corrected"], strict=True):
    frames = way(made.rf)
    tracks = tui.track(tui.localize(frames, x, z), frame_rate)
    density = tui.vessel_map(tracks, map_x, map_z).density
    tui.show(np.sqrt(np.mean(np.abs(frames) ** 2, 0)), x, z, **look, parent=upper, title=f"Power, {name}")
    tui.show(np.sqrt(density), map_x, map_z, **look, parent=lower, title=f"Tracks, {name}", file="super_resolution.png")
