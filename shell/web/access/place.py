"""Where the page listens, and the addresses that it answers to. Beyond loopback there is only TLS."""

import errno
import ipaddress
import socket
import ssl
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ....base.errors import TessError, UsageError
from ....base.paths import expanded
from ....base.text import shorten
from ....sessions.system.web_page import DEFAULT_PORT, Served

LOOPBACK = "127.0.0.1"  # not localhost, which may lead to another program's ::1


class Wanted(NamedTuple):
    """The flags of `serve`."""

    port: int | None = None
    url: str = ""
    address: str = ""
    cert: str = ""
    key: str = ""


class Place(NamedTuple):
    listener: socket.socket
    served: Served
    cert: Path | None
    key: Path | None
    reachable: bool
    """From another device."""


def claim(wanted: Wanted) -> Place:
    address, port = _address(wanted.address or LOOPBACK), DEFAULT_PORT if wanted.port is None else wanted.port
    if port > 65535:
        raise UsageError(f"--port takes a number up to 65535, not {shorten(str(port), 20)}")
    if wanted.key and not wanted.cert:
        raise UsageError("--key goes with --cert")
    if not (address.is_loopback or wanted.cert):
        raise UsageError(
            f"{address} is open to other machines, so it needs TLS; pass --cert, or use tailscale serve and --url"
        )
    cert, key = (expanded(file) if file else None for file in (wanted.cert, wanted.key))
    origins, names = [origin_of(wanted.url)] if wanted.url else [], _names_in(cert, key) if cert else []
    listener = _listen(address, port)
    port = listener.getsockname()[1]
    if cert:
        origins += [_origin("https", name, port) for name in names]
    else:
        origins += [_origin("http", name, port) for name in (str(address), "localhost")]
    if not origins:
        listener.close()
        raise TessError(f"{cert} names no single host; pass --url with the address that you will open")
    served = Served(port, tuple(origins), str(address), str(cert.resolve()) if cert else "")
    return Place(listener, served, cert, key, bool(wanted.url) or not address.is_loopback)


def unmet(wanted: Wanted, served: Served) -> list[str]:
    """The flags that ask for something else than what is served."""
    differs = {
        "--port": wanted.port not in (None, 0, served.port),
        "--address": wanted.address and str(_address(wanted.address)) != served.address,
        "--cert": wanted.cert and str(expanded(wanted.cert).resolve()) != served.cert,
        "--key": wanted.key and not served.cert,
        "--url": wanted.url and origin_of(wanted.url) not in served.origins,
    }
    return [flag for flag, other in differs.items() if other]


def origin_of(url: str) -> str:
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        if parts.scheme == "https" and parts.hostname and not (parts.path.strip("/") or parts.username):
            return _origin("https", parts.hostname.encode("idna").decode(), parts.port or 443)
    except ValueError:
        pass
    raise UsageError(
        f'--url takes an https address with no path, such as https://box.example, not "{shorten(url, 60)}"'
    )


def _origin(scheme: str, host: str, port: int) -> str:
    """As a browser writes it."""
    usual = port == {"http": 80, "https": 443}[scheme]
    return f"{scheme}://{f'[{host}]' if ':' in host else host.lower()}{'' if usual else f':{port}'}"


def _address(typed: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address(LOOPBACK if typed == "localhost" else typed)
    except ValueError:
        raise UsageError(f'--address takes an IP address, such as 0.0.0.0, not "{shorten(typed, 60)}"') from None


def _listen(address: ipaddress.IPv4Address | ipaddress.IPv6Address, port: int) -> socket.socket:
    try:
        made = socket.create_server(
            (str(address), port), family=socket.AF_INET6 if address.version == 6 else socket.AF_INET
        )
        # Only where the protocol is named does asyncio set TCP_NODELAY, without which each answer waits 40 ms.
        return socket.socket(made.family, made.type, socket.IPPROTO_TCP, made.detach())
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise TessError(f"{address} is not an address of this machine; pass another --address") from None
        why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise TessError(f"port {port} {why}; pass another with --port") from None


def _names_in(cert: Path, key: Path | None) -> list[str]:
    """The hosts that a certificate is for."""
    from cryptography import x509

    pem = cert.read_bytes()
    if key:
        key.stat()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
        names = x509.load_pem_x509_certificates(pem)[0].extensions.get_extension_for_class(x509.SubjectAlternativeName)
    except x509.ExtensionNotFound:
        return []
    except (ssl.SSLError, ValueError):
        raise TessError(
            f"{cert} is not a PEM certificate with its key; give --key, and one that has no password"
        ) from None
    hosts = [*names.value.get_values_for_type(x509.DNSName), *map(str, names.value.get_values_for_type(x509.IPAddress))]
    return sorted((host for host in hosts if "*" not in host), key=lambda host: host in ("localhost", LOOPBACK, "::1"))
