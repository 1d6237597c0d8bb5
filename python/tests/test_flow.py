"""Flow in a head that moves, in Python's names and axes."""

import pickle

import numpy as np
import pytest

import tui

PROBE = tui.probe(0.3e-3, 32, 2.5e6)
X, Z = np.arange(-12, 13) * 0.25e-3, np.arange(40, 71) * 0.25e-3


@pytest.fixture(scope="module")
def head():
    """A head that drifts, with blood that runs to the right and away from the probe, and its motion."""
    random = np.random.default_rng(0)
    tissue = np.c_[random.uniform([-9e-3, 8e-3], [9e-3, 22e-3], (800, 2)), random.normal(0, 0.5, 800)]
    motion = np.outer(np.arange(48) / 47, [0.2e-3, 0.1e-3, 0])
    vessel = tui.Vessel([[-2e-3, 11e-3], [2e-3, 17e-3]], 0.8e-3, 0.1, 0.1, profile="plug")
    scene = {"skull_depth": 3e-3, "skull_echo": [3, -1.8], "fs": 4e6, "demodulation_frequency": 2.5e6, "seed": 1}
    delays = tui.plane_waves(PROBE, [-0.2, 0, 0.2])
    return tui.simulate(
        PROBE, tissue, **scene, transmit_delays=delays, vessels=vessel, frame_rate=1000, motion=motion
    ), motion


def test_a_pickled_reference_keeps_a_run_in_place(head):
    made, motion = head
    imager = tui.Imager(PROBE, X, Z, **made.setup, output_type="power")
    _, first = imager.reconstruct(made.rf[:24])
    imager.set(motion_reference=pickle.loads(pickle.dumps(first.motion_reference)))
    _, later = imager.reconstruct(made.rf[24:])
    found = np.r_[first.motion, later.motion]
    np.testing.assert_allclose(found[:, :2] - np.outer(found[:, 2], [14e-3, 0]), motion[:, :2], atol=20e-6)
    assert (later.clutter_filter, np.size(later.clutter_order)) == ("svd", 1)


def test_a_vectors_axes(head):
    made, _ = head
    imager = tui.Imager(PROBE, X, Z, **made.setup, output_type="vector", ensemble_length=24)
    vector, info = imager.reconstruct(made.rf)
    assert (vector.shape, info.angle.shape) == ((2, 2, 31, 25), (2, 31, 25))
    blood = info.power[1] > info.power[1].max() / 4
    np.testing.assert_allclose(np.median(vector[1][:, blood], 1), [0.055, 0.083], atol=0.015)


def test_bubbles_are_those_of_the_filtered_frames(head):
    made, _ = head
    imager = tui.Imager(PROBE, X, Z, **made.setup, output_type="bubbles", bubble_threshold=12)
    power, info = imager.reconstruct(made.rf)
    imager.set(output_type="filtered", bubble_threshold=None)
    expected = tui.localize(imager(made.rf), X, Z, threshold=12)
    assert (power.shape, info.bubbles.frame.min()) == ((1, 31, 25), 0)
    np.testing.assert_array_equal(info.bubbles.frame, expected.frame)
    np.testing.assert_allclose(info.bubbles.position, expected.position, atol=1e-7)


def test_activation_has_octaves_bits(octave):
    code = """power = 1 + support.noise([5, 6, 4, 80], 1) / 1e4; stimulus = [mod(0:79, 20) >= 10; mod(0:79, 14) >= 7]';
        motion = support.noise([160, 3], 2) * 1e-8; z = tui.activation(power, stimulus, 1, 'Motion', motion)"""
    made = octave(code, "power", "stimulus", "motion", "z")
    z, _ = tui.activation(made["power"].transpose(3, 0, 2, 1), made["stimulus"], 1, motion=made["motion"])
    np.testing.assert_array_equal(z, made["z"].transpose(3, 0, 2, 1), strict=True)
