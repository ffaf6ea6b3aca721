"""The page's addresses, the secret that pairs a device, and the QR code that carries both."""

import io
import re
import secrets
import socket
from pathlib import Path

import psutil
import segno

from fieldbot_core.cab_settings import CabSettings
from fieldbot_core.errors import InputError
from fieldbot_core.files import replacing
from fieldbot_core.schema import read_text


def addresses(cab: CabSettings) -> list[str]:
    hosts = [cab.host]
    if cab.host in ("0.0.0.0", "::"):
        family = socket.AF_INET6 if ":" in cab.host else socket.AF_INET
        found = [each.address for own in psutil.net_if_addrs().values() for each in own if each.family == family]
        hosts = [host for host in found if host not in ("127.0.0.1", "::1") and "%" not in host] or ["localhost"]
    return [f"http://{f'[{host}]' if ':' in host else host}:{cab.port}/" for host in hosts]


def load_secret(cab: CabSettings) -> str:
    """It is made once and lasts, so that a tablet stays paired."""
    file = Path(cab.folder).expanduser() / "secret"
    if not file.exists():
        _write_privately(file, secrets.token_urlsafe(24))
    if not re.fullmatch(r"[A-Za-z0-9_-]{22,200}", secret := read_text(file).strip()):
        raise InputError(f"{file} holds no secret of 22 to 200 letters and digits; delete it to get a new one")
    return secret


def write_codes(cab: CabSettings, secret: str) -> Path:
    """For a terminal. The secret stays out of the logs, which others may read."""
    text = io.StringIO()
    for address in addresses(cab):
        segno.make_qr(f"{address}#{secret}").terminal(text, compact=True)
        print(f"{address}#{secret}\n", file=text)
    _write_privately(file := Path(cab.folder).expanduser() / "pairing.txt", text.getvalue())
    return file


def code_picture(address: str, secret: str) -> bytes:
    """As PNG. A browser keeps what follows `#` to itself."""
    segno.make_qr(f"{address}#{secret}").save(picture := io.BytesIO(), kind="png", scale=8)
    return picture.getvalue()


def _write_privately(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as draft:
        draft.touch(0o600)
        draft.write_text(text, encoding="utf-8")
