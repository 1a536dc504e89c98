"""Who may see and drive the page: the token, and the checks that keep other sites' pages out."""

import hmac
import ipaddress
import re
import socket
from pathlib import Path

from aiohttp import web

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_text
from seatrack_ros.settings import LookoutSettings

_COOKIE = "seatrack_lookout"
_COOKIE_LIFE_S = 365 * 24 * 3600  # Nobody should have to type it again in the middle of a passage.
_SHORTEST_TOKEN = 16  # letters; too many to guess, so wrong tries need no lock-out
_LONGEST_TOKEN = 256
_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?", re.ASCII)


class Access:
    def __init__(self, settings: LookoutSettings) -> None:
        try:
            is_local = ipaddress.ip_address(settings.address).is_loopback
        except ValueError as error:
            raise InputError(
                f"address must be an IP address such as 0.0.0.0, not {settings.address!r}"
            ) from error
        hosts = settings.hosts.lower().replace(",", " ").split()
        if (hosts or not is_local) and not settings.token_file:
            cause = "`hosts` lets" if is_local else f"address {settings.address} lets"
            raise InputError(
                f"{cause} others reach the page, so it needs a token: set token_file to a file "
                f"that holds {_SHORTEST_TOKEN} or more letters"
            )
        self._token = _read_token(settings.token_file) if settings.token_file else b""
        self._proof = hmac.new(self._token, _COOKIE.encode(), "sha256").hexdigest()
        machine = socket.gethostname().lower()
        self._names = {"localhost", *hosts, *([machine, f"{machine}.local"] if self._token else [])}

    def check_site(self, request: web.Request) -> None:
        """A site can point its own name at this address, or have its page call here."""
        host = request.headers.get("Host", "").lower()
        if not self._is_ours(host):
            raise web.HTTPForbidden(text="Unknown host name. Use the address, or set `hosts`.")
        origin = request.headers.get("Origin", f"http://{host}").lower()
        is_link = request.path == "/"  # Any page may link to this one.
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if origin not in (f"http://{host}", f"https://{host}") or (is_foreign and not is_link):
            raise web.HTTPForbidden(text="Another site's page may not use the lookout.")

    def admits(self, request: web.Request) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        cookie = request.cookies.get(_COOKIE, "")
        return not self._token or self.is_token(bearer) or _same(cookie, self._proof.encode())

    def is_token(self, text: str) -> bool:
        return _same(text.strip(), self._token)

    def remember(self, response: web.StreamResponse) -> None:
        response.set_cookie(
            _COOKIE, self._proof, max_age=_COOKIE_LIFE_S, httponly=True, samesite="Strict"
        )

    def _is_ours(self, host: str) -> bool:
        if not (parts := _HOST_HEADER.fullmatch(host)):
            return False
        name = parts["ipv6"] or parts["name"]
        try:
            return ipaddress.ip_address(name).is_loopback or bool(self._token)
        except ValueError:
            return name in self._names


def _same(text: str, secret: bytes) -> bool:
    return hmac.compare_digest(text.encode(errors="replace"), secret)


def _read_token(name: str) -> bytes:
    """The file's name is in no error, in case the token itself was given for it."""
    try:
        token = read_text(Path(name).expanduser()).strip()
    except InputError:
        raise InputError("token_file must name a text file that can be read") from None
    if not (_SHORTEST_TOKEN <= len(token) <= _LONGEST_TOKEN and token.isprintable()):
        raise InputError(
            f"token_file must hold one line of {_SHORTEST_TOKEN} to {_LONGEST_TOKEN} letters"
        )
    return token.encode()
