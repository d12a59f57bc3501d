"""Pack the running geodetect into a wheel. It is on no package index, so a folder carries it."""

import base64
import hashlib
import io
import zipfile
from importlib import metadata

from geodetect.sweep.folder.shipped import PACKAGE, read_tree, shipped_files

_FORMAT = b"Wheel-Version: 1.0\nGenerator: geodetect\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Its name and content. Installed and packed again, it gives the same bytes."""
    installed = metadata.distribution("geodetect")
    stem = f"geodetect-{installed.version}"
    files = read_tree(PACKAGE.parent, PACKAGE.name)
    files |= {f"geodetect/study_folder/{name}": data for name, data in shipped_files().items()}
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            files[f"{stem}.dist-info/{name}"] = text.encode()
    files[f"{stem}.dist-info/WHEEL"] = _FORMAT
    files = dict(sorted(files.items()))
    record = f"{stem}.dist-info/RECORD"
    lines = [f'"{name}",sha256={_hash(data)},{len(data)}\n' for name, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:  # uncompressed, as compressors differ
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # a plain Unix file
            archive.writestr(entry, data)
    return f"{stem}-py3-none-any.whl", packed.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
