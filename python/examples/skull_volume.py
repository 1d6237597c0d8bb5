"""Six points under a skull that tilts and curves both ways, from a matrix probe. Writes skull_volume.png."""

import numpy as np

import tui

d = tui.sample("volume_a")

x = y = np.arange(-3.5, 3.6, 0.5) * 1e-3
z = np.arange(3, 22.1, 0.2) * 1e-3
imager = tui.Imager(
    tui.probe(0.3e-3, [32, 32], d.fc),
    x,
    z,
    medium_y=y,
    fs=d.fs,
    start_time=d.t0,
    transmit_delays=d.tx_delays,
    water_sound_speed=1560,
    bone_sound_speed=3100,
    brain_sound_speed=1540,
    outer_depth_range=[3e-3, 6e-3],
    bone_thickness_range=[2e-3, 4e-3],
)
volume, info = imager.reconstruct(d.rf)

found = tui.measure(volume, x, z, medium_y=y, points=d.truth.points)
errors = np.linalg.norm(found.position - d.truth.points, axis=1)
print(f"The points are within {1e3 * errors.max():.2f} mm of their places.")
tui.show(
    volume,
    x,
    z,
    medium_y=y,
    through=d.truth.points[0],
    surfaces=info.surfaces,
    dynamic_range=55,
    file="skull_volume.png",
)
