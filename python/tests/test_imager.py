import multiprocessing
import os
import pickle
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tui
from tui import _settings


class Foreign:
    """An array of another library."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_axes(scene):
    (probe, x, z), setup, rf = scene
    imager = tui.Imager(probe, x, z, **setup)
    images = imager(rf)
    assert images.shape == (4, 31, 21)
    assert [np.unravel_index(image.argmax(), image.shape) for image in images[::2]] == [(15, 10), (15, 11)]
    assert (imager(rf[0]).shape, imager(rf[:1]).shape) == ((31, 21), (1, 31, 21))
    imager.set(keep="transmits", output_type="complex")
    assert imager(rf).shape == (4, 3, 31, 21)
    np.testing.assert_allclose(np.abs(imager(rf).sum(1)), images, atol=1e-5 * images.max())


def test_a_volumes_axes():
    probe, point = tui.probe(0.3e-3, [12, 12], 3e6), np.array([0.6e-3, -0.3e-3, 6e-3])
    made = tui.simulate(probe, point, transmit_delays=np.zeros(144))
    x, y, z = np.arange(-5, 6) * 3e-4, np.arange(-4, 5) * 3e-4, np.arange(50, 71) * 1e-4
    volume = tui.Imager(probe, x, z, medium_y=y, **made.setup)(made.rf)
    assert (volume.shape, np.unravel_index(volume.argmax(), volume.shape)) == ((21, 9, 11), (10, 3, 7))
    np.testing.assert_allclose(tui.measure(volume, x, z, medium_y=y, points=point).position[0], point, atol=5e-5)
    zs, ys, xs = np.meshgrid(z, y, x, indexing="ij")
    listed = tui.Imager(probe, xs, zs, medium_y=ys, **made.setup)(made.rf)
    np.testing.assert_allclose(listed, volume, atol=2e-3 * volume.max())
    assert [own.get_title() for own in tui.show(listed, xs, zs, medium_y=ys, through="brightest").axes] == [
        "y = -0.3 mm",
        "x = 0.6 mm",
        "z = 6 mm",
    ]


def read_only(rf):
    rf = rf.copy()
    rf.flags.writeable = False
    return rf


FORMS = {
    "read-only": read_only,
    "Fortran's order": np.asfortranarray,
    "gaps": lambda rf: rf.repeat(2, -1)[..., ::2],
    "backwards": lambda rf: rf[::-1].copy()[::-1],
    "big-endian": lambda rf: rf.astype(rf.dtype.newbyteorder(">")),
    "unaligned": lambda rf: np.frombuffer(b"0" + rf.tobytes(), rf.dtype, offset=1).reshape(rf.shape),
    "double": lambda rf: rf.astype(np.result_type(rf, float)),
    "DLPack": Foreign,
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("is_iq", [False, True])
def test_any_form_of_data_gives_the_same_image(scene, form, is_iq):
    geometry, setup, rf = scene
    if is_iq:
        made = tui.simulate(geometry[0], [0, 12e-3], demodulation_frequency=2.5e6, fs=4e6)
        setup, rf = made.setup, made.rf
    imager = tui.Imager(*geometry, **setup)
    np.testing.assert_array_equal(imager(FORMS[form](rf)), imager(rf))


def test_iq_has_octaves_bits(scene, octave):
    (probe, x, z), _, _ = scene
    made = tui.simulate(probe, [0, 12e-3], demodulation_frequency=2.5e6, fs=4e6, skull_depth=3e-3)
    code = """p = tui.probe(0.3e-3, 32, 2.5e6);
        [iq, S] = tui.simulate(p, [0, 12e-3], 'DemodulationFrequency', 2.5e6, 'Fs', 4e6, 'SkullDepth', 3e-3);
        imager = tui.Imager(p, (-10:10) * 2e-4, (45:75) * 2e-4, S, 'OutputType', 'complex'); image = imager.reconstruct(iq)"""
    expected = octave(code, "iq", "image")
    np.testing.assert_array_equal(made.rf, expected["iq"].T)
    np.testing.assert_array_equal(
        tui.Imager(probe, x, z, **made.setup, output_type="complex")(made.rf), expected["image"]
    )


@pytest.mark.parametrize(
    ("wrong", "settings", "error", "words"),
    [
        (lambda rf: "rf", {}, tui.InputTypeError, "rf is the text 'rf'"),
        (lambda rf: None, {}, tui.Error, "rf"),
        (lambda rf: object(), {}, tui.InputTypeError, "object"),
        (lambda rf: rf.astype(object), {}, tui.InputTypeError, "object array"),
        (lambda rf: rf[:, :, :31], {}, tui.ShapeError, "(4, 3, 31, "),
        (lambda rf: rf.T, {}, tui.ShapeError, "rf is"),
        (None, {"fs": 10}, tui.InputValueError, "sampling_frequency is 10"),
        (None, {"fs": None}, tui.MissingError, "sampling_frequency"),
        (None, {"medium_x": [0, 3]}, tui.InputValueError, "medium_x[1] is 3"),
        (None, {"f_numbr": 1}, tui.InputValueError, "the nearest is f_number"),
        (None, {"window": 3}, tui.InputTypeError, "float64"),
        (None, {"output_device": "gpu"}, tui.Error, "output_device"),
        (None, {"device": 40, "backend": "gpu"}, tui.GpuError, " is "),
    ],
)
def test_what_is_wrong_is_told_in_pythons_names(scene, wrong, settings, error, words):
    geometry, setup, rf = scene
    with pytest.raises(error, match=re.escape(words)) as raised, tui.Imager(*geometry, **setup) as imager:
        imager.set(**settings)
        imager(wrong(rf) if wrong else rf)
    assert not re.search(r"Setup|RfData|TUI_Main|`|\[\]", str(raised.value))
    assert pickle.loads(pickle.dumps(raised.value)).identifier == raised.value.identifier


def test_a_warning_has_its_class_and_the_callers_line(scene):
    geometry, setup, rf = scene
    with pytest.warns(tui.UnusedFieldWarning, match="clutter_order") as told:
        tui.Imager(*geometry, **setup, clutter_order=1, backend="cpu")(rf)
    assert [own.filename for own in told] == [__file__]


def test_it_uploads_only_when_it_must(scene):
    (probe, x, z), setup, rf = scene
    x = x.copy()
    with tui.Imager(probe, x, z, **setup, f_number=1) as imager:
        first, x[:] = imager(rf), 0
        imager.set(f_number=1)
        assert not imager.reconstruct(rf)[1].uploaded
        imager.set(f_number=2)
        assert imager.reconstruct(rf)[1].uploaded
        imager.set(f_number=1)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(imager))(rf), first)
        assert imager.status()["host_bytes"] > 0
    assert imager.status()["host_bytes"] == 0
    with pytest.raises(tui.ClosedError):
        imager(rf)


def test_a_pickled_imager_knows_which_speeds_were_measured():
    d = tui.sample("skull_curved")
    imager = tui.Imager("P4-1", [0], [0.03], fs=d.fs, start_time=d.t0)
    imager.calibrate(d.rf)
    both = [imager, pickle.loads(pickle.dumps(imager))]
    for own in both:
        # The same echoes then come from a faster head.
        own.set(fs=1.02 * d.fs, start_time=d.t0 / 1.02)
        own.calibrate(d.rf)
    np.testing.assert_array_equal(*(own(d.rf) for own in both))


def test_threads_share_an_imager(scene):
    geometry, setup, rf = scene
    imager = tui.Imager(*geometry, **setup)
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(imager, [*rf] * 25))
    np.testing.assert_array_equal(images, np.tile([imager(frame) for frame in rf], (25, 1, 1)))


@pytest.mark.skipif(os.name != "posix", reason="there is no fork")
def test_a_forked_child_images_too(scene):
    geometry, setup, rf = scene
    imager = tui.Imager(*geometry, **setup, backend="cpu")
    image = imager(rf)
    child = multiprocessing.get_context("fork").Process(target=lambda: np.testing.assert_array_equal(imager(rf), image))
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("what", ["image", "simulation"])
def test_ctrl_c_ends_a_long_call(scene, what):
    # The signal comes from a thread, which can only run if the call has let go of the GIL.
    (probe, x, z), setup, rf = scene
    imager = tui.Imager(probe, x, z, **setup, backend="cpu")
    expected, other, finished = imager(rf), tui.Imager(probe, x, z, **setup, backend="cpu"), []
    imager.set(medium_x=np.arange(-500, 500) * 4e-6, medium_z=9e-3 + np.arange(1500) * 4e-6, beamformer="mv")
    points = np.random.default_rng(0).uniform([-5e-3, 5e-3], [5e-3, 40e-3], (400_000, 2))

    def interrupt():
        time.sleep(0.3)
        signal.raise_signal(signal.SIGINT)
        finished.append(other(rf))

    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        finished.append(imager(rf.repeat(8, 0)) if what == "image" else tui.simulate("L7-4", points))
    thread.join()
    imager.set(medium_x=x, medium_z=z, beamformer=None)
    np.testing.assert_array_equal([*finished, imager(rf)], [expected] * 2)


def test_the_keywords_and_the_warnings_are_the_cores():
    assert set(tui.Settings.__annotations__) == set(_settings.table())
    source = "".join(file.read_text() for file in (Path(__file__).parents[2] / "src").rglob("*.rs"))
    classes = [tui.Error, *tui.Error.__subclasses__(), *tui.Warning.__subclasses__()]
    assert set(re.findall(r'"(TUI:\w+)"', source)) - {own.identifier for own in classes} == {"TUI:nrhs", "TUI:nlhs"}
