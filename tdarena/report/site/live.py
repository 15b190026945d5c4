"""What lets an open page find out that it has been written again.

A page on the disk may not fetch anything, but it may load a script. So live.js polls a tiny one,
which holds a digest of the whole site. When that changes, it loads another with each page's.
"""

from collections.abc import Iterable, Iterator

import msgspec

from tdarena.report.publisher import File, digest

#: Left in base.html, for the page's own digest. Text cannot forge it, as its quotes are escaped.
_BLANK = b'data-digest=""'


def with_digests(files: Iterable[File]) -> Iterator[File]:
    """The files, and after them the two scripts. Replays never change, and are not listed."""
    pages = {}
    for name, data in files:
        if name.endswith(".html") and not name.startswith("matches/"):
            pages[name] = digest(data)
            data = data.replace(_BLANK, f'data-digest="{pages[name]}"'.encode(), 1)
        yield name, data
    listed = msgspec.json.encode(pages)
    yield "static/page-digests.js", b"window.tdarenaPages = %s;\n" % listed
    yield "static/site-digest.js", f'window.tdarenaSite = "{digest(listed)}";\n'.encode()
