"""Who may talk to the cab: its own page, under its own address, and where that is not loopback a paired device."""

import hmac
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Any

from aiohttp import web

from fieldbot_core.errors import InputError

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(host: str, secret: str | None) -> Any:
    """A middleware. Errors leave it as JSON with the key `error`."""

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            _check_host(request, host)
            if request.path.startswith("/api/"):
                _check_origin(request)
                _check_pairing(request, secret)
            response = await handler(request)
        except web.HTTPError as refusal:
            response = web.json_response({"error": refusal.text}, status=refusal.status)
        except InputError as error:
            response = web.json_response({"error": str(error)}, status=400)
        response.headers.update(_HEADERS)
        return response

    return guarded


def _check_host(request: web.Request, host: str) -> None:
    """Anyone can point a name of their own at this address. The port may differ, as through an SSH tunnel."""
    local = request.get_extra_info("sockname", ("0.0.0.0",))[0]
    names = {host.lower(), local, *(["localhost"] if ip_address(local).is_loopback else [])}
    given = request.headers.get("Host", "").lower()
    name = given[1:].partition("]")[0] if given.startswith("[") else given.partition(":")[0]
    if name not in names - {"0.0.0.0", "::"}:
        raise web.HTTPForbidden(text=f"open the page under its own address, {local}")


def _check_origin(request: web.Request) -> None:
    own = f"http://{request.host}"
    site = request.headers.get("Sec-Fetch-Site", "none")
    if request.headers.get("Origin", own) != own or site not in ("same-origin", "none"):
        raise web.HTTPForbidden(text="requests from other pages are refused")


def _check_pairing(request: web.Request, secret: str | None) -> None:
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if secret is not None and not hmac.compare_digest(given, f"Bearer {secret}".encode()):
        raise web.HTTPUnauthorized(text="this device is not paired; scan the machine's QR code")
