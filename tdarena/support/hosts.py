"""A server's address, as its organiser and its entrants write it."""

import ipaddress
import re
from urllib.parse import urlsplit

from tdarena.support.errors import InputError


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def origin_of(url: str) -> str:
    """Its scheme, host and port, as a browser writes them. The rest is never quoted."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host):
            raise ValueError
    except ValueError:
        raise InputError(
            "That is no address of a server. Write it whole, such as https://arena.example.org."
        ) from None
    is_usual = port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{in_url(host)}{'' if is_usual else f':{port}'}"


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
