"""Times ultraspy's Numba beamformer at its best settings."""

import numpy as np

from work import ARRAYS, SPEED_M_S, Array, Run, Timing, median_wall_s, to_baseband


def time_ultraspy(run: Run) -> Timing:
    """The whole call, from RF to envelope. It has no transmit weights, so images are compared where those are 1."""
    from ultraspy.beamformers.das import DelayAndSum
    from ultraspy.scan import GridScan

    _, receivers, transmits, _ = run.shape
    probe = np.zeros((3, transmits, receivers))
    probe[0] = run.element_x_m
    # A transmit of one element is described by that element alone, which saves ultraspy a search over the rest.
    single = run.delays_s.size == 0
    emitted = probe.transpose(0, 2, 1)[:, :, :1] if single else probe
    beamformer = DelayAndSum(is_iq=True, on_gpu=False)
    setups = {
        "emitted_probe": emitted,
        "received_probe": probe,
        "emitted_thetas": 0 * emitted[0],
        "received_thetas": 0 * probe[0],
        "delays": 0 * emitted[0] if single else run.delays_s,
        "transmissions_idx": list(range(transmits)),
        "sampling_freq": run.sampling_hz,
        "central_freq": run.center_hz,
        "sound_speed": SPEED_M_S,
        "t0": 0.0,
        "f_number": 1e-3,
    }
    for name, value in setups.items():
        beamformer.update_setup(name, value)
    for name, option in {"emitted_aperture": False, "fix_t0": False, "reduction": "sum"}.items():
        beamformer.update_option(name, option)

    inputs, images = run.inputs(), []

    def whole(k: int, scan: object) -> Array:
        iq = to_baseband(np, run, inputs[k % ARRAYS][0]).astype(np.complex64)
        return np.asarray(np.abs(beamformer.beamform(iq, scan))).T

    whole(0, GridScan(run.x_m[:2], run.z_m[:2], on_gpu=False))  # Numba compiles here.
    grid = GridScan(run.x_m, run.z_m, on_gpu=False)
    seconds = median_wall_s(lambda k: images.append(whole(k, grid)), 3)
    return Timing(seconds, run.misfit(images[0], run.transmit_tables()[1].min(axis=0) == 1), "Numba, IQ, linear")
