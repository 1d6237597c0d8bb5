"""Arrays of CuPy and PyTorch on a real GPU. It needs no pytest: run it with Python."""

import json
import resource
import warnings
from concurrent.futures import ThreadPoolExecutor

import cupy
import numpy as np
import torch

import tui

warnings.simplefilter("error", tui.Warning)
PROBE = tui.probe(0.3e-3, 64, 2.5e6)
X, Z = np.arange(-32, 32) * 2e-4, np.arange(5, 110) * 2e-4


def keep_busy(library):
    """Queues a few milliseconds of work, which a call that ignored the stream would overtake."""
    square = library.ones((4096, 4096), dtype=library.float32, **({"device": "cuda"} if library is torch else {}))
    for _ in range(8):
        square = square @ square / 4096


def on_a_stream(library, imager, rf):
    if library is cupy:
        staged, stream = cupy.asarray(rf), cupy.cuda.Stream(non_blocking=True)
        cupy.cuda.Device().synchronize()
    else:
        staged, stream = torch.as_tensor(rf).cuda(), torch.cuda.Stream()
        torch.cuda.synchronize()
    with stream if library is cupy else torch.cuda.stream(stream):
        frames = library.zeros_like(staged)
        keep_busy(library)
        frames += staged
        image = imager(frames)
        assert type(image) is type(frames) and image.device == frames.device
        return (image * 1).get() if library is cupy else (image * 1).cpu().numpy()


def check_bits():
    points = [[[k * 1e-4, 15e-3]] for k in range(6)]
    scene = {"skull_depth": 4e-3, "transmit_delays": tui.plane_waves(PROBE, np.linspace(-0.15, 0.15, 7))}
    for mixer, output in [(None, "single"), (2.5e6, "complex"), (2.5e6, "power")]:
        made = tui.simulate(PROBE, points, **scene, demodulation_frequency=mixer)
        imager = tui.Imager(PROBE, X, Z, **made.setup, output_type=output, backend="gpu")
        for rf in [made.rf] + ([(1e4 * made.rf / made.rf.max()).astype(np.int16), made.rf[0]] if mixer is None else []):
            expected = imager(rf)
            for library in (cupy, torch):
                np.testing.assert_array_equal(on_a_stream(library, imager, rf), expected, strict=True)
            np.testing.assert_array_equal(imager(cupy.asfortranarray(cupy.asarray(rf))).get(), expected)
            np.testing.assert_array_equal(imager(torch.as_tensor(rf.repeat(2, -1)).cuda()[..., ::2]).cpu(), expected)
            np.testing.assert_array_equal(imager(torch.as_tensor(rf)), expected)
    tracked = torch.as_tensor(made.rf.conj()).cuda().requires_grad_().conj()
    np.testing.assert_array_equal(imager(tracked).cpu(), expected)
    imager.set(output_device="cpu")
    np.testing.assert_array_equal(imager(cupy.asarray(made.rf)), expected, strict=True)
    for wrong in (cupy.zeros((3, 5, 100), cupy.float32), cupy.zeros(made.rf.shape, cupy.float16), cupy.zeros(0)):
        try:
            imager(wrong)
        except tui.Error as error:
            print("refused:", error)
        else:
            raise AssertionError("a wrong array was taken")


def check_threads():
    made = tui.simulate(PROBE, [[[k * 1e-4, 15e-3]] for k in range(4)], skull_depth=4e-3)
    imagers = [tui.Imager(PROBE, X, Z, **made.setup) for _ in range(2)]
    expected, frames = [imagers[0](rf) for rf in made.rf], cupy.asarray(made.rf)
    with ThreadPoolExecutor(6) as pool:
        images = list(pool.map(lambda k: imagers[k // 4 % 2](frames[k % 4]).get(), range(400)))
    np.testing.assert_array_equal(images, expected * 100)


def check_memory():
    made = tui.simulate(PROBE, [0, 15e-3], transmit_delays=np.zeros(64))
    for rf in (cupy.asarray(made.rf), torch.as_tensor(made.rf).cuda()):
        imager, marks = tui.Imager(PROBE, X, Z, **made.setup), []
        for count in (1000, 10_000):
            for _ in range(count):
                image, _ = imager.reconstruct(rf)
            pools = cupy.get_default_memory_pool().used_bytes(), torch.cuda.memory_allocated()
            marks.append(
                [resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, cupy.cuda.runtime.memGetInfo()[0], *pools]
            )
        print(type(image).__name__, "grew by", np.diff(marks, axis=0)[0], "(host KiB, free device bytes, both pools)")
        assert marks[0][1:] == marks[1][1:] and marks[1][0] - marks[0][0] < 256


def check_copies():
    made = tui.simulate(PROBE, [[[0, 15e-3]]] * 8)
    imager, rf = tui.Imager(PROBE, X, Z, **made.setup), torch.as_tensor(made.rf).cuda()
    imager(rf)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        image = imager(rf)
    profile.export_chrome_trace("trace.json")
    with open("trace.json") as stream:
        events = json.load(stream)["traceEvents"]
    moved = sum(own["args"]["bytes"] for own in events if own.get("cat") == "gpu_memcpy" and "DtoD" not in own["name"])
    print(f"{moved} bytes crossed the bus, for {rf.nbytes} in and {image.nbytes} out")
    assert any(own.get("cat") == "kernel" for own in events) and moved < image.nbytes / 100


if __name__ == "__main__":
    for check in (check_bits, check_threads, check_memory, check_copies):
        check()
    print("check_gpu: passed on", tui.devices()["gpus"][0]["name"])
