"""Images a study of many recordings."""

import glob
import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _files, _settings, _stored
from ._call import call
from ._errors import collecting, optional, warn
from ._values import path
from .errors import FileError, InputTypeError
from .imager import Imager
from .keywords import Settings
from .results import AnyProbe, Entry, Notice

_Name = str | os.PathLike[str]
# A worker's last imager stays until its next has run: with no session left, the GPU's context would be made anew.
_last = threading.local()


def batch(
    files: _Name | Iterable[_Name],
    output_folder: _Name,
    probe: AnyProbe | None,
    x: ArrayLike,
    z: ArrayLike,
    /,
    *,
    loader: Callable[[Path], Any] | None = None,
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Unpack[Settings],
) -> list[Entry]:
    """Images each of some `files`, a pattern or a folder as `tui.Imager` would, into one MAT file for each.

    `probe` may be None if the files hold the elements. A result is written whole or not at all, and a rerun in either
    language skips it unless its file or the settings have changed. A bad file is reported, and the others go on.

    `loader` takes a path, and gives channel data, a recording, or a dict of `rf_data` and settings. Without it,
    `tui.read` reads. Any `executor` shares the files out, such as a process pool or Dask's `client.get_executor()`.
    Its workers must see the files and the folder at the same paths.

    >>> with ProcessPoolExecutor(4) as pool:  # doctest: +SKIP
    ...     report = tui.batch("study", "images", "P4-1", x, z, bone_sound_speed=3200, executor=pool)
    """
    job = _files.job({"medium_x": x, "medium_z": z, **settings}, ("loader", "executor", "overwrite", "progress"))
    job["probe"] = {} if probe is None else _settings.of_probe(probe)
    call("study", x=x, z=z, medium_y=settings.get("medium_y"))
    optional("scipy.io", "mat")
    if not (loader is None or callable(loader)) or not (executor is None or hasattr(executor, "submit")):
        raise InputTypeError("loader must be a function, and executor one of concurrent.futures.")
    if not all(isinstance(flag, (int, np.bool_)) for flag in (overwrite, progress)):
        raise InputTypeError("overwrite and progress must be True or False.")
    listed = _listed(files, (".mat",) if loader else (".mat", ".uff", ".hdf5", ".h5"))
    folder, shared = (
        Path(os.path.abspath(os.fsdecode(path(output_folder, "output_folder")))),
        _stored.settings_of(job, loader),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as cause:
        raise FileError(f"Cannot make the folder {folder}: {cause.strerror}. Name another.") from cause

    report, due, stems = {}, {}, Counter(file.stem.lower() for file in listed)
    for file in listed:
        result, state = _stored.plan(file, folder, shared, stems[file.stem.lower()] > 1)
        if state == "later":
            message = f"{result} is from a later TUI, and is kept. Upgrade, or name another folder."
            report[file] = Entry(file, None, "failed", "TUI:file", message)
        elif state == "same" and not overwrite and (told := _stored.told(result)):
            report[file] = Entry(file, result, "skipped", **told)
        else:
            due[file] = (file, result, job, shared, loader)
    started = time.monotonic()
    if progress:
        print(f"tui.batch: {len(listed)} files, of which {len(due)} are due", file=sys.stderr)
    for count, entry in enumerate(_imaged(due, executor), 1):
        report[entry.file] = entry
        left = timedelta(seconds=round((time.monotonic() - started) / count * (len(due) - count)))
        outcome = f"FAILED: {entry.message}" if entry.status == "failed" else f"done {entry.identifier}".strip()
        if progress:
            print(f"{count} of {len(due)}, {left} left: {entry.file} {outcome}", file=sys.stderr)
    entries = [report[file] for file in listed]
    if failed := [entry for entry in entries if entry.status == "failed"]:
        first = f"The first is {failed[0].file}: {failed[0].message}"
        warn([("TUI:batchFailed", f"{len(failed)} of {len(entries)} files failed; the report lists them. {first}")])
    return entries


def _listed(files: Any, endings: tuple[str, ...]) -> list[Path]:
    """Each once, as a whole path, in the order given."""
    found: list[Path] = []
    for name in [files] if isinstance(files, (str, os.PathLike)) or not isinstance(files, Iterable) else files:
        if not isinstance(name, (str, os.PathLike)):
            raise InputTypeError(f"files has a {type(name).__name__}; expected paths, a pattern or a folder.")
        given = Path(name)
        if given.is_dir():
            matches = [own for own in given.iterdir() if own.suffix.lower() in endings]
        elif "*" in str(given) and not given.is_file():
            pattern = Path(glob.escape(str(given.parent))) / given.name if given.parent.is_dir() else given
            matches = [Path(own) for own in glob.glob(str(pattern))]
        else:
            found.append(Path(os.path.abspath(given)))
            continue
        # Results may share the folder, with what a killed run left of one, and with the hidden twins that macOS makes.
        kept = [own for own in matches if not own.name.endswith("_tui.mat") and not own.is_dir()]
        found += sorted(
            own.parent.resolve() / own.name for own in kept if not own.name.startswith((".", "tui-partial-"))
        )
    if not found:
        raise FileError(
            f"There are no recordings. Check the folder or the pattern; a folder's end in {', '.join(endings)}."
        )
    return list(dict.fromkeys(found))


def _imaged(due: dict[Path, Any], executor: Executor | None) -> Iterator[Entry]:
    if executor is None:
        try:
            yield from (_image_file(*task) for task in due.values())
        finally:
            _last.imager = None
        return
    futures = {executor.submit(_image_file, *task): file for file, task in due.items()}
    try:
        for future in as_completed(futures):
            try:
                yield future.result()
            except Exception as cause:  # noqa: BLE001
                message = f"The executor could not image {futures[future]}: {cause!r}. A rerun tries it again."
                yield Entry(futures[future], None, "failed", "TUI:worker", message)
    finally:
        for future in futures:
            future.cancel()


def _image_file(file: Path, result: Path, job: dict[str, Any], shared: dict[str, Any], loader: Any) -> Entry:
    try:
        # The header comes first, so a file that changes while it is read is made again by the next run.
        header = _stored.header_of(file, shared)
        _stored.let_second_pass(file)
        with collecting() as told:
            loaded = loader and loader(file)
            if loader and loaded is None:
                raise InputTypeError("The loader gave None; expected channel data, a recording or a dict.")
            inputs, rf, read = _files.load(file, loaded, **job, is_for_image=True)
            imager = Imager(inputs, inputs["medium_x"], inputs["medium_z"], output_device="cpu")
            # Only the probe's own lens may go unused with no warning.
            imager._probe = job["probe"]
            image, info = imager.reconstruct(rf)
        _last.imager = imager
        # That there is no GPU says nothing of the file.
        notes = [("TUI:unusedField", read["notes"])] if read["notes"] else []
        info.warnings = [Notice(*own) for own in notes + told if own[0] != "TUI:noGpu"]
        _stored.save(
            result, header, image, info, {name: own for name, own in inputs.items() if name != "output_device"}
        )
        return Entry(file, result, "done", **call("result_warnings", info={"Warnings": [*map(asdict, info.warnings)]}))
    except Exception as cause:  # noqa: BLE001
        return Entry(file, None, "failed", getattr(cause, "identifier", type(cause).__name__), str(cause))
