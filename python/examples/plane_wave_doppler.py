"""Two vessels under a skull, in still tissue that is 30 dB stronger. Writes plane_wave_doppler.png."""

import numpy as np

import tui

random = np.random.default_rng(0)
delays = tui.plane_waves("P4-1", np.radians([-6, 0, 6]))
frames, frame_rate = 16, 1000

# Each frame has a row [x, z, strength] for each scatterer. Blood runs both ways at 12 cm/s.
seconds = np.arange(frames)[:, None, None] / frame_rate
tissue = np.c_[random.uniform([-11e-3, 14e-3], [11e-3, 32e-3], (600, 2)), random.normal(0, 0.3, 600)]
parts = [np.tile(tissue, (frames, 1, 1))]
cosine, sine = np.cos(np.radians(35)), np.sin(np.radians(35))
for middle, speed in [([2e-3, 20e-3], 0.12), ([-2e-3, 26e-3], -0.12)]:
    along = random.uniform(-7e-3, 7e-3, (150, 1)) + speed * seconds
    places = middle + along * [cosine, sine] + random.uniform(-0.75e-3, 0.75e-3, (150, 1)) * [-sine, cosine]
    parts.append(np.dstack([places, np.tile(random.normal(0, 0.005, 150), (frames, 1))]))
# A long pulse, as is usual for Doppler: a short one's speckle leans to low frequencies, and reads too slow.
made = tui.simulate("P4-1", np.hstack(parts), skull_depth=6e-3, transmit_delays=delays, pulse_bandwidth=0.35)

x, z = np.arange(-60, 61) * 0.2e-3, np.arange(166) * 0.2e-3
imager = tui.Imager("P4-1", x, z, **made.setup)
imager.set(window="tukey")
anatomy = imager(made.rf[0])
imager.set(output_type="velocity", frame_rate=frame_rate)
velocity, info = imager.reconstruct(made.rf)

print(f"Along z, the blood runs at {12 * sine:.1f} cm/s each way")
tui.show(
    anatomy,
    x,
    z,
    surfaces=info.surfaces,
    velocity=velocity,
    power=info.power,
    velocity_limit=0.1,
    file="plane_wave_doppler.png",
)
