"""Three drilled holes in a curved steel part under water. Writes immersion_test.png.

To TUI the steel is a bone with one surface, which it finds by itself.
"""

import numpy as np

import tui

probe = tui.probe(0.5e-3, 48, 5e6)
holes = np.array([[-4, 23], [0, 27], [4, 31]]) * 1e-3
made = tui.simulate(
    probe,
    holes,
    water_sound_speed=1480,
    bone_sound_speed=5900,
    skull_depth=15e-3,
    skull_thickness=np.inf,
    skull_radius=120e-3,
    skull_tilt=np.radians(2),
    start_time=18e-6,
    noise=1e-3,
    seed=0,
)

# Sound enters steel only within 14 degrees of the normal, so the aperture is tapered to that.
x, z = np.arange(-110, 111) * 0.1e-3, np.arange(120, 351) * 0.1e-3
imager = tui.Imager(probe, x, z, **made.setup)
imager.set(outer_depth_range=[13e-3, 20e-3], acceptance_angle=np.radians(14), window="tukey")
image, info = imager.reconstruct(made.rf)

found = tui.measure(image, x, z, points=holes)
for row in 1e3 * np.column_stack([holes, found.position, found.width]):
    print("A hole at ({:5.2f}, {:5.2f}) mm shows at ({:5.2f}, {:5.2f}) mm, {:.1f} mm wide".format(*row))
tui.show(image, x, z, surfaces=info.surfaces, dynamic_range=40, file="immersion_test.png")
