"""What the parts of the Python probe have in common."""

from __future__ import annotations

import os

FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
with open(os.path.join(FOLDER, "root"), "rb") as _file:
    ROOT = os.path.join(os.fsdecode(_file.read()), "")

_NOT_THE_APP = (os.path.realpath(FOLDER), os.path.dirname(os.path.realpath(os.__file__)))


def own_path(filename: str) -> str | None:
    """The path from the repository's root, if the file is the app's own."""
    if filename.startswith("<") or "-packages/" in filename:
        return None
    path = os.path.realpath(filename)
    if not path.startswith(ROOT) or path.startswith(_NOT_THE_APP) or not os.path.isfile(path):
        return None
    return path[len(ROOT) :]
