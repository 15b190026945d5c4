"""Filling in templates. Whatever is put into one stays text."""

import re
from hashlib import blake2b
from importlib.resources import files
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

import tdarena
from tdarena.report.figures import chance, duration
from tdarena.report.publisher import File
from tdarena.report.site.axis import Axis
from tdarena.support.text import counted, interval, printable


class _CompiledTemplates(jinja2.BytecodeCache):
    """Compiling them is most of the cost of a small site, which a league writes again and again."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._code.get(bucket.key, b""))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_compiled = _CompiledTemplates()


class Pages:
    def __init__(self, *more_packages: str, **shared: Any) -> None:
        """The templates of `more_packages` may build on the site's."""
        packages = (__package__, *more_packages)
        self._templates = jinja2.Environment(
            loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, packages)]),
            autoescape=True,
            finalize=_printable,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_compiled,
        )
        self._templates.globals.update(
            {"is_live": False, "is_served": False, "has_show": False} | shared,
            version=tdarena.__version__,
            Axis=Axis,
            match_page=match_page,
            counted=counted,
            interval=interval,
        )
        self._templates.filters.update(
            chance=chance,
            duration=duration,
            ordinal=_ordinal,
            f=format,
            enumerate=enumerate,
            tuple=tuple,
        )

    def page(self, path: str, template: str, **values: Any) -> File:
        place = {"root": "../" * path.count("/"), "path": path}
        return path, self._templates.get_template(template).render(place | values).encode()


def static(name: str) -> File:
    return f"static/{name}", (files(__package__) / "static" / name).read_bytes()


def common_files() -> list[File]:
    """Those that every page loads."""
    return [static(name) for name in ("site.css", "memory.js", "sort.js", "place.js")]


def bot_page(name: str) -> str:
    """Safe in a URL and on any file system. A name that had to change gains a digest."""
    plain = re.sub("[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    if plain != name:
        plain += "_" + blake2b(name.encode(errors="backslashreplace"), digest_size=6).hexdigest()
    return f"bots/{plain}.html"


def match_page(number: int) -> str:
    return f"matches/{number}.html"


def _printable(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
