"""The datagrams of AgOpenGPS steering boards. Those that change a board's stored settings are left out on purpose."""

import math
import re
import struct
from functools import reduce
from operator import xor

from fieldbot_machine.drivers.values import Sentence, Wheels

HELLO = bytes([0x80, 0x81, 0x7F, 200, 3, 56, 0, 0, 0x47])
"""It and its answer end in a constant, not in their sum."""
_COMMAND, _ANSWER, _HELLO_ANSWER = bytes([0x7F, 254, 8]), bytes([0x7E, 253, 8]), bytes([0x7E, 126, 5])
_START, _NO_LINE, _KNOT_M_S = b"\x80\x81", 255, 1852 / 3600
_NO_IMU = b"65535"
_SENTENCE = re.compile(rb"\$((?:PANDA|PAOGI),[ -)+-~]*)\*([0-9A-F]{2})\s*")
_ACCURACY_M = {1: 3.0, 2: 1.5, 3: 3.0, 4: 0.02, 5: 0.5}
"""By the fix's quality, at a dilution of 1 or less. The other qualities are not measured positions."""


def command(speed_m_s: float, angle_rad: float | None) -> bytes:
    """Without an angle, it releases the steering. On the wire, angles are positive to the right."""
    speed, angle = min(round(abs(speed_m_s) * 36), 2**16 - 1), round(-100 * math.degrees(angle_rad or 0))
    body = _COMMAND + struct.pack("<HBhBH", speed, angle_rad is not None, angle, _NO_LINE, 0)
    return _START + body + bytes([sum(body) % 256])


def decode(datagram: bytes) -> Wheels | Sentence | None:
    """None for what is garbled or about something else, and for a sentence without a position and a speed."""
    head = datagram[:5], len(datagram)
    if head == (_START + _ANSWER, 14) and sum(datagram[2:-1]) % 256 == datagram[-1]:
        return _wheels(datagram, datagram[11], commanded=True)
    if head == (_START + _HELLO_ANSWER, 11):
        return _wheels(datagram, datagram[9], commanded=False)
    if (parts := _SENTENCE.fullmatch(datagram)) and reduce(xor, parts[1]) == int(parts[2], 16):
        try:
            return _sentence(parts[1].split(b","))
        except (ValueError, KeyError):
            return None
    return None


def _wheels(datagram: bytes, switches: int, commanded: bool) -> Wheels:
    """A closed switch pulls its bit low."""
    angle_rad = -math.radians(struct.unpack_from("<h", datagram, 5)[0] / 100)
    return Wheels(angle_rad, not switches & 2, not switches & 1, commanded)


def _sentence(fields: list[bytes]) -> Sentence | None:
    kind, time, latitude, north, longitude, east, quality, _, dilution, _, _, knots, heading = fields[:13]
    heading_deg = None if heading in (b"", _NO_IMU) else float(heading) / (10 if kind == b"PANDA" else 1)
    sentence = Sentence(
        int(time[:2]) * 3600 + int(time[2:4]) * 60 + float(time[4:]),
        _degrees(latitude) * {b"N": 1, b"S": -1}[north],
        _degrees(longitude) * {b"E": 1, b"W": -1}[east],
        _ACCURACY_M[int(quality)] * max(float(dilution), 1),
        abs(float(knots)) * _KNOT_M_S,
        None if heading_deg is None else -math.radians(heading_deg),
    )
    is_finite = all(math.isfinite(value or 0) for value in vars(sentence).values())
    return sentence if is_finite and abs(sentence.latitude_deg) <= 90 and abs(sentence.longitude_deg) <= 180 else None


def _degrees(degrees_and_minutes: bytes) -> float:
    degrees, minutes = divmod(float(degrees_and_minutes), 100)
    return degrees + minutes / 60
