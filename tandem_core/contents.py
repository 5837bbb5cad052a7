"""Whether a file holds a secret, also inside an archive, an office document or a PDF."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tandem_core.secrets import Secrets

MAX_UNPACKED_BYTES = 200_000_000
MAX_DEPTH = 3
_PDF_STREAM = re.compile(rb"stream\r?\n(.*?)endstream", re.DOTALL)


def holds_a_secret(path: Path, secrets: Secrets) -> bool:
    """A file that cannot be searched to its end is taken to hold one."""
    if not secrets.version:
        return False
    room = MAX_UNPACKED_BYTES
    try:
        for data in _layers(path.read_bytes(), MAX_DEPTH):
            room -= len(data)
            # Without its zero bytes, Latin text in UTF-16 reads as UTF-8.
            text = data.replace(b"\0", b"").decode(errors="replace")
            if room < 0 or secrets.mask(text) != text:
                return True
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        return True
    return False


def _layers(data: bytes, depth: int) -> Iterator[bytes]:
    yield data
    for inner in _unpacked(data) if depth else ():
        yield from _layers(inner, depth - 1)


def _unpacked(data: bytes) -> Iterator[bytes]:
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.infolist():
                with archive.open(member) as file:
                    yield file.read(MAX_UNPACKED_BYTES)
    elif data.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(data)) as packed:
            yield packed.read(MAX_UNPACKED_BYTES)
    elif data.startswith(b"%PDF"):
        for stream in _PDF_STREAM.finditer(data):
            with suppress(zlib.error):  # Pictures are packed in other ways.
                yield zlib.decompressobj().decompress(stream[1], MAX_UNPACKED_BYTES)
