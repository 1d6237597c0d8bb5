"""Each input of each function in turn takes wrong values. A call works, or raises an error that is no fault of ours."""

import warnings

import numpy as np
import pytest

import tui

WRONG = [
    None,
    "",
    "text",
    0,
    -1,
    1.5,
    1e300,
    np.nan,
    np.inf,
    1j,
    True,
    [],
    [[1], [2, 3]],
    {},
    {"x": 1},
    [{}],
    object(),
    np.zeros((0, 3)),
    np.zeros((2, 2)),
    np.full((3, 1, 2), np.nan),
    np.ones((2,) * 5),
    np.array(["a"]),
    np.zeros(3, np.int8),
]
X, Z = np.arange(-4, 5) * 2e-4, np.arange(40, 51) * 2e-4
IMAGE = np.exp(-(X**2 + (Z[:, None] - 9e-3) ** 2) / 4e-4**2)
FRAMES = IMAGE * np.exp(0.5j * np.arange(64))[:, None, None]
PROBE = tui.probe(3e-4, 4, 2.5e6)
FACES = tui.Surfaces(X, np.tile([8.2e-3, 9e-3], (9, 1)))
PATH = np.array([[0, 8.5e-3], [0, 9.5e-3]])
RF = np.ones((2, 4, 4, 200), np.float32)
BUBBLES = tui.Bubbles(np.c_[1e-5 * np.arange(12), np.full(12, 9e-3)], np.arange(12))


def unset(names):
    return dict.fromkeys(names.split())


def image(probe, x, z, rf, **settings):
    return tui.Imager(probe, x, z, **settings).reconstruct(rf)


CALLS = {
    tui.probe: ([3e-4, 4, 2.5e6], unset("radius lens_thickness")),
    tui.plane_waves: ([PROBE, [0, 0.1], 1540], {}),
    tui.diverging_waves: ([PROBE, [0, -0.01]], {}),
    tui.focused_waves: ([PROBE, [0, 0.01]], unset("aperture")),
    tui.sector: ([Z, X, None], {}),
    tui.speed_from_ct: ([1000 * IMAGE], unset("threshold intercept")),
    tui.simulate: (
        [PROBE, PATH],
        {"frame_rate": 100} | unset("skull_depth noise vessels surfaces transmit_delays start_time seed motion"),
    ),
    tui.measure: ([IMAGE, X, Z], {"points": [0, 9e-3]} | unset("radius apex inside outside medium_y")),
    tui.show: (
        [IMAGE, X, Z],
        {"surfaces": FACES} | unset("tgc power velocity vector map overlay_x colormap medium_y parent file"),
    ),
    tui.activation: ([2 + FRAMES.real, np.arange(64) % 20 > 9, 1], unset("motion response drift_cutoff")),
    tui.export: (["a.gif", IMAGE, X, Z], unset("frame_rate peak quantity medium_y")),
    tui.spectrum: ([FRAMES, X, Z, [0, 9e-3, 5e-4]], {"frame_rate": 1000, "fc": 2.5e6} | unset("angle window_length")),
    tui.localize: ([FRAMES, X, Z], unset("threshold medium_y")),
    tui.track: ([BUBBLES, 1000], unset("max_speed max_gap smoothing")),
    tui.vessel_map: ([[tui.Track(PATH, PATH)], X, Z], unset("medium_y")),
    tui.write: (["a.h5", RF, PROBE], {"fs": 1e7} | unset("frame_rate burst_length transmit_element start_time")),
    tui.read: (["good.h5"], unset("frames mode buffer fs element_y")),
    tui.from_verasonics: ([{}], {}),
    tui.batch: (["good.h5", "out", None, X, Z], {"progress": False} | unset("loader executor")),
    image: (
        [PROBE, X, Z, RF],
        {"fs": 1e7, "bone_sound_speed": 3200, "surfaces": FACES} | unset("weights medium_y keep motion_reference"),
    ),
}


def survives(function, inputs, options):
    try:
        with warnings.catch_warnings(action="ignore"):
            function(*inputs, **options)
    except tui.Error as error:
        return not isinstance(error, tui.InternalError)
    return True


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_wrong_inputs(function):
    tui.write("good.h5", RF, PROBE, fs=1e7)
    inputs, options = CALLS[function]
    for wrong in WRONG:
        for k in range(len(inputs)):
            assert survives(function, [*inputs[:k], wrong, *inputs[k + 1 :]], options), (k, wrong)
        for name in options:
            assert survives(function, inputs, options | {name: wrong}), (name, wrong)


def test_wrong_fields_of_a_workspace():
    workspace = tui.sample("verasonics")
    workspace |= {"Event": workspace["Event"][:3], "RcvData": [workspace["RcvData"][0][..., :1]]}
    workspace["Event"][0]["seqControl"], workspace["SeqControl"] = 1, [{"command": "jump", "argument": 1}]
    for name in ("Trans", "TW", "TX", "Receive", "Event", "SeqControl"):
        record = workspace[name][0] if isinstance(workspace[name], list) else workspace[name]
        for field, right in dict(record).items():
            for record[field] in WRONG:
                assert survives(tui.from_verasonics, [workspace], {}), (name, field, record[field])
            record[field] = right
