"""From a recording to a corrected picture, with no bone speed typed. Writes first_image.png."""

import numpy as np

import tui

d = tui.sample("temple_a")

x, z = np.arange(-14, 14, 0.15) * 1e-3, np.arange(0, 48.1, 0.15) * 1e-3
imager = tui.Imager("P4-1", x, z, fs=d.fs, start_time=d.t0, water_sound_speed=1585, brain_sound_speed=1545)
print(imager.calibrate(d.rf))
image, info = imager.reconstruct(d.rf)
tui.show(image, x, z, surfaces=info.surfaces, tgc="auto", dynamic_range=50, file="first_image.png")
