"""A loop with a lens and weights of your own, as MATLAB's ten_input_loop has them. Writes own_lens.png."""

import numpy as np

import tui

d = tui.sample("skull_curved")
probe = tui.Probe(d.element_x, d.element_z, center_frequency=d.fc)
# One row falls on the lens surface, at 1.3 mm.
x, z = np.arange(-14, 14.1, 0.2) * 1e-3, np.arange(0.1, 48, 0.2) * 1e-3

# The row of the lens surface in each column, and the one-way seconds to it, [x, elements].
lens_index = np.full(len(x), np.abs(z - 1.3e-3).argmin())
across = x[:, None] - probe.element_x
lens_arrival_time = np.hypot(across, z[lens_index, None] - probe.element_z) / 970

# The weights are [x, z, elements]. Here each element receives within 40 degrees to either side.
weights = np.abs(np.arctan2(across[:, None], z[:, None] - probe.element_z)) <= np.radians(40)

with tui.Imager(
    probe,
    x,
    z,
    fs=d.fs,
    start_time=d.t0,
    lens_sound_speed=970,
    water_sound_speed=1560,
    bone_sound_speed=3200,
    brain_sound_speed=1540,
    lens_index=lens_index,
    lens_arrival_time=lens_arrival_time,
    weights=weights,
) as imager:
    # A scanner would give a new frame each time. The first call uploads, and the others reuse that.
    for frame in range(3):
        image = imager(d.rf)
        tui.show(image, x, z, dynamic_range=70, title=f"Frame {frame}", file="own_lens.png")
