"""zea opens what tui.write wrote, and its beamformer finds the point. Run it with a Python that has zea 0.1.8 and JAX."""

import os
import tempfile

import numpy as np

import tui

os.environ["KERAS_BACKEND"] = "jax"
import zea

POINT = np.array([2e-3, 25e-3])


def miss_m(file, is_iq):
    with zea.File(file) as stored:
        stored.validate()
        parameters = stored.load_parameters()
        data = stored.data.raw_data[0]
    parameters.xlims, parameters.zlims = (0, 4e-3), (23e-3, 27e-3)
    parameters.grid_size_x = parameters.grid_size_z = 81
    pipeline = zea.Pipeline.from_default(baseband=is_iq, with_batch_dim=False, jit_options=None)
    decibels = np.asarray(pipeline(data=data, **pipeline.prepare_parameters(parameters))["data"])
    return np.linalg.norm(np.asarray(parameters.grid)[np.unravel_index(decibels.argmax(), decibels.shape)][::2] - POINT)


if __name__ == "__main__":
    bare = tui.probe("P4-2v")
    for name, probe, settings in [
        ("plane waves", bare, {"transmit_delays": tui.plane_waves(bare, [-0.1, 0, 0.1]), "start_time": 5e-6}),
        ("diverging waves", bare, {"transmit_delays": tui.diverging_waves(bare, [[-3e-3, -0.01], [3e-3, -0.01]])}),
        ("a focused beam", bare, {"transmit_delays": tui.focused_waves(bare, [2e-3, 0.04])}),
        ("single elements", bare, {"transmit_element": [0, 30, 63]}),
        ("IQ", bare, {"transmit_delays": np.zeros(64), "demodulation_frequency": 2.72e6, "start_time": 5.1e-6}),
        ("bursts", bare, {"transmit_delays": np.zeros(64), "frame_rate": 100, "burst_length": 3}),
    ]:
        made = tui.simulate(probe, [[POINT]] * 6, **settings)
        with tempfile.TemporaryDirectory() as folder:
            tui.write(f"{folder}/point.hdf5", made.rf, probe, **made.setup)
            apart_m = miss_m(f"{folder}/point.hdf5", np.iscomplexobj(made.rf))
        print(f"{name}: {1e3 * apart_m:.2f} mm")
        assert apart_m < 1e-4
