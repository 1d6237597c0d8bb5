from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
from distributed import Client
from PIL import Image
from scipy.io import loadmat, savemat

import tui


@pytest.mark.parametrize("mixer", [None, 2.5e6])
def test_what_is_written_is_read(scene, mixer):
    (_, x, z), _, _ = scene
    points = [[[k * 1e-4, 12e-3]] for k in range(6)]
    sequence = {"transmit_delays": tui.plane_waves("P4-1", [-0.1, 0.1]), "start_time": 3e-6}
    made = tui.simulate(
        "P4-1", points, **sequence, demodulation_frequency=mixer, lens_thickness=None, lens_sound_speed=None
    )
    probe = tui.probe("P4-1", lens_thickness=0)
    tui.write("a.hdf5", made.rf, probe, **made.setup, frame_rate=500, burst_length=3)
    tui.write("b.hdf5", tui.read("a.hdf5"))
    r = tui.read("b.hdf5")
    assert (r.setup["pulse_repetition_frequency"], r.setup["burst_length"]) == (pytest.approx(1000), 3)
    expected = tui.Imager(probe, x, z, **made.setup)(made.rf)
    images = tui.Imager(r, x, z, ensemble_length=None)(r.rf_data)
    np.testing.assert_allclose(images, expected, atol=2e-3 * expected.max())
    np.testing.assert_array_equal(tui.read("b.hdf5", frames=[4]).rf_data, r.rf_data[4:5])


def test_a_lens_is_written():
    made, x, z = tui.simulate("P4-1", [1e-3, 0.02]), np.arange(-20, 21) * 1e-4, np.arange(150, 220) * 1e-4
    tui.write("a.h5", made.rf, "P4-1", **made.setup)
    r = tui.read("a.h5")
    imager = tui.Imager(r, x, z, lens_thickness=1.3e-3, lens_sound_speed=970)
    np.testing.assert_allclose(
        tui.measure(imager(r.rf_data), x, z, points=[0, 0.02]).position, [[1e-3, 0.02]], atol=2e-5
    )


def test_octave_writes_the_same(octave):
    octave("[rf, S] = tui.simulate('P4-1', [0, 0.02], 'TransmitElement', [3, 9]); tui.write('m.h5', rf, 'P4-1', S)")
    made = tui.simulate("P4-1", [0, 0.02], transmit_element=[2, 8])
    tui.write("p.h5", made.rf, "P4-1", **made.setup)
    ours, theirs = tui.read("p.h5"), tui.read("m.h5")
    np.testing.assert_equal([ours.setup, ours.rf_data], [theirs.setup, theirs.rf_data])
    assert ours.setup["transmit_element"].tolist() == [2, 8]


def test_a_mat_files_indices_count_from_0(scene):
    (probe, x, z), _, _ = scene
    made = tui.simulate(probe, [[[0, 12e-3]], [[1e-3, 12e-3]]], transmit_element=[0, 31])
    stored = {"rf": made.rf.T, "fs": 1e7, "fc": 2.5e6, "tx_element": [1, 32], "element_x": probe.element_x}
    savemat("a.mat", stored | {"element_z": probe.element_z})
    r = tui.read("a.mat", frames=[1])
    assert (r.setup["transmit_element"].tolist(), r.frames_in_file) == ([0, 31], 2)
    np.testing.assert_array_equal(tui.Imager(r, x, z)(r.rf_data), tui.Imager(probe, x, z, **made.setup)(made.rf[1:]))


def save_7_3(file, variables):
    """As MATLAB lays such a file out."""

    def put(group, name, value):
        if isinstance(value, dict):
            node, kind = group.create_group(name), "struct"
            for member, own in value.items():
                put(node, member, own)
        elif isinstance(value, list) and isinstance(value[0], dict):
            node, kind = group.create_group(name), "struct"
            for member in value[0]:
                node[member] = referred([own[member] for own in value])
        elif isinstance(value, list):
            node, kind = group.create_dataset(name, data=referred(value)), "cell"
        elif isinstance(value, str):
            node, kind = group.create_dataset(name, data=np.array([[ord(own)] for own in value], "u2")), "char"
        elif callable(value):
            node, kind = group.create_group(name), "function_handle"
        else:
            node, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    def referred(values):
        return np.array([[put(refs, str(len(refs)), own).ref] for own in values], h5py.ref_dtype)

    with h5py.File(file, "w", userblock_size=512) as stored:
        refs = stored.create_group("#refs#")
        for name, value in variables.items():
            put(stored, name, value)
    with open(file, "r+b") as stream:
        stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def test_workspaces_of_either_version(octave):
    workspace = tui.sample("verasonics")
    expected = tui.from_verasonics(workspace)
    save_7_3("new.mat", workspace | {"UI": {"Callback": print}})
    octave("w = tui.sample('verasonics'); save('-v7', 'old.mat', '-struct', 'w')")
    for r in (tui.read("new.mat"), tui.read("old.mat"), tui.from_verasonics("new.mat")):
        np.testing.assert_equal([r.setup, r.rf_data], [expected.setup, expected.rf_data])
    assert expected.setup["acquisition_start"][0] == 0


def test_files_that_cannot_be_read():
    Path("a.mat").write_text("text")
    for name, words in (("a.mat", "cannot be read as a MAT file"), ("b.uff", "no file")):
        with pytest.raises(tui.FileError, match=words):
            tui.read(name)


def test_exports_keep_their_axes():
    run = np.random.default_rng(0).random((2, 5, 3, 4), np.float32)
    x, y, z = (np.arange(count) * 1e-3 for count in (4, 3, 5))
    tui.export("a.nii.gz", run, x, z, medium_y=y)
    np.testing.assert_array_equal(nibabel.load("a.nii.gz").get_fdata(), run.T)
    tui.export(Path("a.gif"), run[:, :, 0], x, z, colormap="hot")
    with Image.open("a.gif") as movie:
        assert movie.n_frames == 2
    with pytest.raises(tui.InputValueError, match="negative"):
        tui.export("b.gif", -run[:, :, 0], x, z)
    assert sorted(file.name for file in Path().iterdir()) == ["a.gif", "a.nii.gz"]


@pytest.fixture
def study(scene):
    (probe, x, z), _, _ = scene
    Path("study").mkdir()
    for k in range(3):
        made = tui.simulate(probe, [k * 5e-4, 12e-3], transmit_element=[0, 15, 31], skull_depth=3e-3)
        savemat(f"study/{k}.mat", {"rf": made.rf.T, "fs": 1e7})
    settings = {"transmit_element": [0, 15, 31], "bone_sound_speed": 3200, "window": "Hann", "f_number": None}
    return lambda **options: tui.batch("study", "images", probe, x, z, progress=False, **settings | options)


RESUME = """report = tui.batch('study', 'images', tui.probe(0.3e-3, 32, 2.5e6), (-2:0.2:2) * 1e-3, (9:0.2:15) * 1e-3, ...
    'TransmitElement', [1, 16, 32], 'BoneSoundSpeed', 3200, 'Window', 'Hann', 'FNumber', []);
    status = strjoin({report.Status})"""


def test_each_language_resumes_the_others_study(study, octave):
    first = study()
    assert [entry.status for entry in first] == ["done"] * 3
    ours = loadmat(first[1].result, simplify_cells=True)
    first[1].result.unlink()
    assert octave(RESUME, "status")["status"] == "skipped done skipped"
    theirs = loadmat(first[1].result, simplify_cells=True)
    for name in ("Setup", "Source", "FormatVersion", "Version"):
        np.testing.assert_equal(ours[name], theirs[name])
    assert ours["Info"].keys() == theirs["Info"].keys()
    np.testing.assert_allclose(ours["Image"], theirs["Image"], atol=1e-5 * theirs["Image"].max())
    octave(
        "r = load('images/0_tui.mat'); imager = tui.Imager(tui.probe(0.3e-3, 32), r.MediumX, r.MediumZ, r.Setup, 'Surfaces', r.Info.Surfaces); "
        "assert(imager.reconstruct(getfield(load('study/0.mat'), 'rf')), r.Image, 1e-4 * max(r.Image(:)))"
    )
    assert [(entry.status, entry.identifier) for entry in study()] == [("skipped", entry.identifier) for entry in first]
    assert [entry.status for entry in study(bone_sound_speed=3100)] == ["done"] * 3


def test_a_study_on_a_dask_cluster(study):
    expected = [loadmat(entry.result)["Image"] for entry in study()]
    Path("study/bad.mat").write_text("text")
    with (
        Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client,
        pytest.warns(tui.BatchFailedWarning),
    ):
        report = study(executor=client.get_executor(), overwrite=True)
    assert [entry.status for entry in report] == ["done"] * 3 + ["failed"]
    assert report[3].identifier == "TUI:file"
    np.testing.assert_array_equal([loadmat(entry.result)["Image"] for entry in report[:3]], expected)


def test_a_loader_counts_with_what_it_captured(study):
    def loader(gain):
        return lambda file: {"rf_data": gain * loadmat(file)["rf"].T, "fs": 1e7}

    with ThreadPoolExecutor(2) as pool:
        reports = [study(loader=loader(gain), executor=pool) for gain in (1, 1, 2)]
    assert [report[0].status for report in reports] == ["done", "skipped", "done"]


def test_a_loader_counts_with_its_inner_functions(study):
    def once(file):
        return {"rf_data": (lambda rf: rf)(loadmat(file)["rf"].T), "fs": 1e7}  # noqa: PLC3002

    def twice(file):
        return {"rf_data": (lambda rf: rf + rf)(loadmat(file)["rf"].T), "fs": 1e7}  # noqa: PLC3002

    twice.__qualname__ = once.__qualname__
    assert [study(loader=loader)[0].status for loader in (once, twice)] == ["done", "done"]
