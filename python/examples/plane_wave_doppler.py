"""Colour and vector Doppler of two vessels under a skull, in a head that moves at 2 mm/s.

Writes plane_wave_doppler.png.
"""

import numpy as np

import tui

random = np.random.default_rng(0)
frames, frame_rate, direction = 48, 1000, np.array([np.cos(np.radians(35)), np.sin(np.radians(35))])
# Blood runs both ways at 12 cm/s, through tissue that is 30 dB stronger.
vessels = [
    tui.Vessel(middle + np.outer([-6e-3, 6e-3], direction), 0.75e-3, speed, 0.01, profile="plug")
    for middle, speed in [([2e-3, 20e-3], 0.12), ([-2e-3, 26e-3], -0.12)]
]
tissue = np.c_[random.uniform([-11e-3, 14e-3], [11e-3, 32e-3], (600, 2)), random.normal(0, 0.3, 600)]
# A long pulse, as is usual for Doppler: a short one's speckle leans to low frequencies, and reads too slow.
made = tui.simulate(
    "P4-1",
    tissue,
    vessels=vessels,
    frame_rate=frame_rate,
    skull_depth=6e-3,
    motion=np.outer(np.arange(frames) / frame_rate, [1.6e-3, 1.2e-3, 0]),
    pulse_bandwidth=0.35,
    transmit_delays=tui.plane_waves("P4-1", np.radians([-6, 0, 6])),
    fs=3e6,
    demodulation_frequency=2.5e6,
    seed=random,
)

x, z = np.arange(-60, 61) * 0.2e-3, np.arange(166) * 0.2e-3
imager = tui.Imager("P4-1", x, z, **made.setup)
imager.set(window="tukey")
anatomy = imager(made.rf[0])
imager.set(output_type="velocity")
velocity, info = imager.reconstruct(made.rf)
imager.set(output_type="vector")
vector = imager(made.rf)[0]

blood = np.asarray(info.power)[0]
print(f"The blood runs at {100 * np.median(np.hypot(*vector)[blood > blood.max() / 5]):.1f} cm/s")
tui.show(
    anatomy,
    x,
    z,
    surfaces=info.surfaces,
    velocity=velocity,
    vector=vector,
    power=blood,
    power_range=10,
    velocity_limit=0.12,
    file="plane_wave_doppler.png",
)
