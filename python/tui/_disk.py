"""Writes a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import FileError


@contextmanager
def replacing(file: Path) -> Iterator[BinaryIO]:
    """A stream to a passing name beside `file`, which is renamed in one step at the end."""
    passing = file.with_name(f"tui-partial-{secrets.token_hex(6)}{file.suffix}")
    try:
        with passing.open("xb") as stream:
            yield stream
        os.replace(passing, file)
    except OSError as cause:
        raise FileError(f"Cannot write {file}: {cause.strerror}. Check its folder, and its disk's room.") from cause
    finally:
        if os.path.lexists(passing):
            passing.unlink()
