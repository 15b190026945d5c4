"""All that a reader could get from a published file, for tests that look for a leak."""

import base64
import json
import re
import zipfile
import zlib

_REPLAY = re.compile(r'(?:(?<=octet-stream">)|(?<=<template class="frames">))[^<]+')


def text_of(path):
    """An archive or a packed replay would hide a name, and now and then spell one by chance."""
    if path.suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"\n".join(map(archive.read, archive.namelist())).decode(errors="replace")
    return _REPLAY.sub(
        lambda packed: str(json.loads(zlib.decompress(base64.b64decode(packed[0])))),
        path.read_bytes().decode(errors="replace"),
    )
