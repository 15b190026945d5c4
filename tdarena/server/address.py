"""Where the server listens, what it is called from outside, and when that is safe."""

import errno
import ipaddress
import socket
import ssl
from dataclasses import dataclass
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from msgspec import Meta

from tdarena.config.options import Option, Spec
from tdarena.support.errors import InputError
from tdarena.support.hosts import in_url, is_loopback, origin_of

_BACKLOG = 1024


@dataclass(kw_only=True)
class AddressOptions:
    host: Annotated[str, Option("The address to listen on.", "H")] = "127.0.0.1"
    port: Annotated[int, Option("0 picks a free one.", "N", Meta(ge=0, le=65535))] = 8000
    url: Annotated[str | None, Option("The address that entrants use, for links.", "URL")] = None
    cert: Annotated[Spec | None, Option("Speak TLS, with this chain in PEM.", "FILE")] = None
    key: Annotated[Spec | None, Option("Its private key, unless --cert has it.", "FILE")] = None
    behind_proxy: Annotated[bool, Option("A proxy at --url does TLS.")] = False
    trusted_network: Annotated[bool, Option("Allow plain HTTP beyond this machine.")] = False


class Address(NamedTuple):
    #: As entrants know it, with no path.
    url: str
    #: Whether it answers to any name. If not, no other site can give it one by its own DNS.
    has_any_name: bool = False

    @property
    def is_secure(self) -> bool:
        return self.url.startswith("https:")

    def answers_to(self, host_header: str) -> bool:
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        return self.has_any_name or is_loopback(name) or name == urlsplit(self.url).hostname


def check_is_safe(options: AddressOptions) -> None:
    """It opens no socket and looks no name up."""
    url = origin_of(options.url) if options.url is not None else ""
    if options.url and urlsplit(options.url.strip()).path.strip("/"):
        raise InputError("--url must have no path. Give the contest a host name of its own.")
    if not (is_loopback(options.host) or options.cert or options.behind_proxy):
        _check_is_trusted(options, f'On "{options.host}"')
    if options.behind_proxy and not url.startswith("https:"):
        raise InputError(
            "--behind-proxy needs the proxy's address, such as --url https://arena.example.org."
        )
    if url.startswith("http:") and not is_loopback(urlsplit(url).hostname or ""):
        _check_is_trusted(options, f"At {url}")
    if options.key and not options.cert:
        raise InputError("--key needs --cert, the certificate that goes with it.")
    if options.cert:
        _check_certificate(options.cert, options.key)


def _check_is_trusted(options: AddressOptions, where: str) -> None:
    if not options.trusted_network:
        raise InputError(
            f"{where}, anyone on the network could read the tokens. Give a certificate with "
            "--cert and --key; or --behind-proxy with --url, if a proxy in front does TLS; or "
            "--trusted-network, if you trust everyone on it."
        )


def _check_certificate(cert: Spec, key: Spec | None) -> None:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError as error:
        why = "" if isinstance(error, ssl.SSLError) else f" ({error.strerror})"
        raise InputError(
            f"{cert}{f' and {key}' if key else ''} cannot be used{why}. --cert takes a chain of "
            "certificates in PEM, and --key its private key, with no passphrase."
        ) from None


def listen(options: AddressOptions) -> tuple[socket.socket, Address]:
    host = "127.0.0.1" if options.host == "localhost" else options.host
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, options.port), family=family, backlog=_BACKLOG)
    except (OSError, ValueError, TypeError) as error:
        number = getattr(error, "errno", None)
        why = {errno.EADDRINUSE: "it is in use", errno.EACCES: "that needs privileges"}
        raise InputError(
            f"Cannot listen on port {options.port} of {host}: "
            + (
                f"{why[number]}. Choose another with --port."
                if number in why
                else "that is no address of this machine. Check --host."
            )
        ) from None
    # Accepted sockets inherit it. Without it, a body waits for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound, port = listener.getsockname()[:2]
    name = socket.getfqdn() if ipaddress.ip_address(bound).is_unspecified else host
    url = options.url or f"{'https' if options.cert else 'http'}://{in_url(name)}:{port}"
    return listener, Address(origin_of(url), has_any_name=not is_loopback(host))
