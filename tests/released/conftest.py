import shutil
import tarfile
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def sample(tmp_path):
    """sample(name) copies a folder of samples into tmp_path. An archive, alone or in that folder, is unpacked."""

    def unpack(path):
        with tarfile.open(path) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                file = tmp_path / member.name
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(archive.extractfile(member).read())

    def copy(name):
        source = SAMPLES / name
        for path in source.iterdir() if source.is_dir() else [source]:
            if path.name.endswith(".tar.gz"):
                unpack(path)
            else:
                shutil.copy(path, tmp_path)
        return tmp_path

    return copy
