"""Images each frame of a scanner's buffer as it is, with no copy. Writes verasonics_replay.png."""

import numpy as np

import tui

r = tui.from_verasonics(tui.sample("verasonics"), lens_thickness=1.3e-3, lens_sound_speed=970)
x, z = np.arange(-14, 14.1, 0.2) * 1e-3, np.arange(0, 48.1, 0.2) * 1e-3
with tui.Imager(r, x, z, bone_sound_speed=3200, brain_sound_speed=1540) as imager:
    # A frame of the buffer is [channels, rows].
    for frame in r.rf_data:
        image, info = imager.reconstruct(frame)
        tui.show(image, x, z, surfaces=info.surfaces, dynamic_range=70, file="verasonics_replay.png")
