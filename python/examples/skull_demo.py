"""Measures a simulated head's bone, and images its cortex with the reverberation removed. Writes skull_demo.png."""

import numpy as np

import tui

d = tui.sample("cortex_a")
x, z = np.arange(-14, 14, 0.15) * 1e-3, np.arange(0, 39.1, 0.15) * 1e-3
with tui.Imager(
    "P4-1", x, z, fs=d.fs, start_time=d.t0, water_sound_speed=d.c_skin, brain_sound_speed=d.c_brain
) as imager:
    print(f"The bone focuses best at {imager.calibrate(d.rf).bone_sound_speed:.0f} m/s")
    [before] = imager.reconstruct(d.rf)[1].reverberation
    imager.set(remove_reverberation=True)
    image, info = imager.reconstruct(d.rf)
[after] = info.reverberation
print(f"Reverberation hid the brain down to {1e3 * before.depth:.0f} mm. ", end="")
print(f"With {after.removed:.0f} dB of it removed, it does to {1e3 * after.depth:.0f} mm")

# The bone's echoes are far brighter than the brain's, so the scale is set by the deep brain's speckle.
peak = 10 * np.median(image[z > 22e-3])
tui.show(image, x, z, peak=peak, dynamic_range=34, surfaces=info.surfaces, file="skull_demo.png")
