"""A transcranial Doppler exam: the spectrum of a pulsing artery, in a brain that pulses too.

Writes artery_spectrum.png.
"""

import matplotlib.pyplot as plt
import numpy as np

import tui

random = np.random.default_rng(0)
probe = tui.probe(0.38e-3, 32, 2e6)
frame_rate, slant = 4000, np.radians(35)
time = np.arange(8800) / frame_rate
phase = (time / 0.7 + 0.85) % 1
speed = 0.35 + 0.45 * np.exp(-(((phase - 0.15) / 0.08) ** 2)) + 0.2 * np.exp(-(((phase - 0.4) / 0.2) ** 2))
# The blood runs towards the probe.
artery = tui.Vessel([0, 22e-3] + np.outer([4e-3, -4e-3], [np.sin(slant), np.cos(slant)]), 0.6e-3, speed, 0.03)
tissue = np.c_[random.uniform([-7e-3, 10e-3], [7e-3, 27e-3], (600, 2)), random.normal(0, 0.3, 600)]
scene = {
    "skull_depth": 5e-3,
    "bone_attenuation": 1000,
    "transmit_delays": tui.plane_waves(probe, np.radians([-8, 8])),
    "demodulation_frequency": 2e6,
    "noise": 2e-4,
    "seed": random,
}

# A short pulse finds the skull. Doppler takes a long one, and its power finds the artery.
x, z = np.arange(-28, 29) * 0.25e-3, np.arange(4, 113) * 0.25e-3
made = tui.simulate(probe, tissue, **scene)
imager = tui.Imager(probe, x, z, **made.setup)
anatomy, info = imager.reconstruct(made.rf)
scene |= {"pulse_repetition_frequency": 2 * frame_rate, "pulse_bandwidth": 0.3, "fs": 1.6e6}
pulse = np.outer(np.sin(2 * np.pi * time / 0.7), [0, 0.05e-3, 0])
made = tui.simulate(probe, tissue, **scene, vessels=artery, brain_motion=pulse)
imager.set(**made.setup, surfaces=info.surfaces, output_type="power", clutter_filter="highpass", clutter_cutoff=50)
power = imager(made.rf[:400])

# The gate alone is then imaged: first for the angle between the flow and the beam, and then for its frames.
gate = [0, 22e-3, 0.8e-3]
gate_x, gate_z = (middle + np.arange(-5, 6) * 0.25e-3 for middle in gate[:2])
imager.set(medium_x=gate_x, medium_z=gate_z, output_type="vector")
_, flow = imager.reconstruct(made.rf)
imager.set(output_type="filtered", ensemble_length=400, ensemble_step=200)
s = tui.spectrum(imager(made.rf), gate_x, gate_z, gate, frame_rate=frame_rate, fc=2e6, angle=flow.angle)
print(f"Peak systolic {-100 * s.peak_systolic:.0f} cm/s, end diastolic {-100 * s.end_diastolic:.0f} cm/s, ", end="")
print(f"pulsatility index {s.pulsatility_index:.2f}")

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), width_ratios=[1, 2], gridspec_kw={"wspace": 0.5})
tui.show(s, parent=right)
tui.show(anatomy, x, z, power=power, surfaces=info.surfaces, dynamic_range=40, parent=left, file="artery_spectrum.png")
