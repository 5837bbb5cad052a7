"""The wheel holds data that is derived from other people's work, and its metadata must say so."""

import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

ROOT = Path(__file__).parents[2]
TERMS = {
    "MIT": "Permission is hereby granted, free of charge",
    "Apache-2.0": "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION",
    "LicenseRef-WordNet-3.0": "WordNet 3.0 Copyright 2006 by Princeton University",
    "LicenseRef-SCOWL": "The collective work is Copyright 2000-2011 by Kevin Atkinson",
}


def test_the_wheel_names_every_licence_and_carries_its_text(tmp_path):
    # uv builds the wheel from the sdist, so that must hold the files too.
    subprocess.run([Path(sys.executable).with_name("uv"), "build", "-q", "--out-dir", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        (info,) = (path for path in zipfile.Path(archive).iterdir() if path.name.endswith(".dist-info"))
        metadata = message_from_bytes((info / "METADATA").read_bytes())
        texts = "".join(
            (info / "licenses" / name).read_text(encoding="utf-8") for name in metadata.get_all("License-File")
        )
    assert metadata["License-Expression"].split(" AND ") == list(TERMS)
    assert [licence for licence, words in TERMS.items() if words not in texts] == []
