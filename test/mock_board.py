"""An AgOpenGPS steering board on a simulated machine. It shares no code with the driver.

It behaves as the firmwares `Autosteer_UDP_v5` ("nano") and `AIO_v4_Firmware` ("teensy") do in
AgOpenGPS-Official/Boards at a03b2c6, down to their 25 ms loop and the ways in which each engages and lets go.
"""

import math
import socket
from contextlib import suppress

import numpy as np

from fieldbot_core.poses import Pose
from fieldbot_core.values import Drive
from fieldbot_sim.vehicle import Vehicle

LOOP_S = 0.025
LATITUDE_DEG, LONGITUDE_DEG = 44.3, 86.05
_NORTH_M_DEG, _EAST_M_DEG = 111_118.0, 79_800.0
_WATCHDOG, _TRIPPED = 100, 102


class Firmware:
    def __init__(self, kind="teensy", control=None):
        """`control` is what the owner has configured: "switch", "button" or neither."""
        self.kind, self.control = kind, control
        self.angle_deg = 0.0
        """Positive to the right, as are all its angles."""
        self.pin_closed, self.hand_on_wheel = control == "switch", False
        self.kinds_received, self.edges = set(), 0
        self.restart()

    def restart(self):
        self.status, self.target_deg, self.speed_km_h = 0, 0.0, 0.0
        self._changed, self._on, self._watchdog, self._idle = False, False, _TRIPPED, 0
        self._armed, self._was_closed, self._switches = True, True, 0

    @property
    def has_the_wheel(self):
        return self._watchdog < _WATCHDOG

    @property
    def turns_the_wheel(self):
        return self.has_the_wheel and (self.kind == "nano" or self.speed_km_h >= 0.2)

    def receive(self, data):
        """Neither firmware checks the sum."""
        if data[:3] != b"\x80\x81\x7f":
            return []
        self.kinds_received.add(data[3])
        angle = int(self.angle_deg * 100).to_bytes(2, "little", signed=True)
        if data[3] == 200:
            return [b"\x80\x81\x7e\x7e\x05" + angle + bytes([0, 0, self._switches, 71])]
        if data[3] != 254:
            return []
        self.speed_km_h = (data[5] + 256 * data[6]) / 10
        self._changed, self.status = data[7] != self.status, data[7]
        self.edges += self._changed and self.status == 1
        self.target_deg = int.from_bytes(data[8:10], "little", signed=True) / 100
        stands = self.kind == "nano" and self.speed_km_h < 0.1
        self._watchdog = 0 if self.status & 1 and self._on and not stands else _TRIPPED
        body = b"\x7e\xfd\x08" + angle + b"\x0f\x27\xb8\x22" + bytes([self._switches, 0])
        return [b"\x80\x81" + body + bytes([sum(body) & 255])]

    def loop(self):
        self._watchdog += 1
        if self._watchdog > 251:
            self._watchdog, self._on = _TRIPPED, self._on and self.kind == "nano"
        pushed, self._was_closed = self.pin_closed and not self._was_closed, self.pin_closed
        (self._nano if self.kind == "nano" else self._teensy)(pushed)
        if self.hand_on_wheel:
            self._on, self._armed = False, True
        if self.kind == "teensy" and (abs(self.angle_deg) > 50 or self.speed_km_h > 25):
            self._on, self._watchdog = False, _TRIPPED
        self._switches = 0b101 | (not self._on) << 1

    def _nano(self, pushed):
        if self.control == "switch":
            self._on = self.pin_closed
        elif self.control == "button":
            self._on ^= pushed
        elif self._changed and self.status != self._on and self._armed == self.status:
            self._on, self._armed = bool(self.status), not self.status

    def _teensy(self, pushed):
        if self.control == "switch" and not self.pin_closed:
            self._on = False
        self._on |= self._changed and self.status == 1
        self._idle = self._idle + 1 if self._on and not self.status else 0
        self._on = (self._on and self._idle <= 31) ^ pushed


def signed(fields):
    body, total = ",".join(fields), 0
    for letter in body:
        total ^= ord(letter)
    return f"${body}*{total:02X}\r\n".encode()


def _minutes(degrees, digits):
    return f"{int(degrees):0{digits}d}{degrees % 1 * 60:010.7f}"


class Tractor:
    """A person keeps its speed. Its wheels turn at up to 25°/s, and its GNSS and IMU are noisy."""

    def __init__(self, settings, firmware, pose=None, heading="imu"):
        """`heading` is "imu", "dual" or None."""
        self.firmware, self.heading, self._settings = firmware, heading, settings
        self._vehicle = Vehicle(pose or Pose(0), settings)
        self.speed_m_s, self.is_jammed, self.has_fix = 0.0, False, True
        self.imu_zero_deg, self.fix_error_m, self.time_of_day_s = 137.0, np.zeros(2), 86395.0
        self._rng, self._loops = np.random.default_rng(settings.sim.seed), 0

    @property
    def pose(self):
        return self._vehicle.pose

    def step(self):
        """One turn of the firmware's loop. Gives the sentence that is due, if any."""
        board = self.firmware
        board.loop()
        if board.turns_the_wheel and not self.is_jammed:
            board.angle_deg += min(max((board.target_deg - board.angle_deg) * 8, -25), 25) * LOOP_S
        curvature = -math.tan(math.radians(board.angle_deg)) / self._settings.vehicle.wheelbase_m
        self._vehicle.step(Drive(0, self.speed_m_s, curvature), LOOP_S)
        self._loops += 1
        self.time_of_day_s = round(self.time_of_day_s + LOOP_S, 3) % 86400
        return [self._sentence()] if self._loops % 4 == 0 and board.kind == "teensy" else []

    def _sentence(self):
        pose, gnss, rng = self.pose, self._settings.gnss, self._rng
        self.fix_error_m += rng.normal(0, 0.003, 2)
        east, north = pose.to_odom(np.array([gnss.x_m, gnss.y_m])) + self.fix_error_m
        velocity = np.array([pose.speed_m_s, 0]) + pose.yaw_rate_rad_s * np.array([-gnss.y_m, gnss.x_m])
        knots = np.hypot(*velocity + rng.normal(0, 0.015, 2)) * 3600 / 1852
        heading = (self.imu_zero_deg - math.degrees(pose.yaw_rad) + rng.normal(0, 0.05)) % 360
        minutes, seconds = divmod(self.time_of_day_s, 60)
        place = [_minutes(LATITUDE_DEG + north / _NORTH_M_DEG, 2), "N", _minutes(LONGITUDE_DEG + east / _EAST_M_DEG, 3)]
        fix = [*place, "E", "4", "12", "0.6", "450.1", "1.0", f"{knots:.3f}"]
        return signed(
            [
                "PAOGI" if self.heading == "dual" else "PANDA",
                f"{int(minutes // 60):02d}{int(minutes % 60):02d}{seconds:05.2f}",
                *(fix if self.has_fix else ["", "", "", "", "0", "00", "99.9", "", "", ""]),
                {"dual": f"{heading:.2f}", "imu": str(int(heading * 10)), None: "65535"}[self.heading],
                *("0", "0", "0"),
            ]
        )


class Port:
    """The board's end of the wire, on loopback. As the firmware does, it sends to a fixed port, not to the sender."""

    def __init__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        with socket.socket(type=socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", 0))
            self._host = free.getsockname()
        address = "{}:{}".format(*self._socket.getsockname())
        self.settings = {"base.driver": "agopengps", "base.address": address, "base.listen_port": self._host[1]}
        self.spoil = bytes
        """What becomes of each datagram that it sends."""

    def receive(self, most=math.inf):
        datagrams = []
        with suppress(BlockingIOError):
            while len(datagrams) < most:
                datagrams.append(self._socket.recv(99))
        return datagrams

    def send(self, datagram):
        self._socket.sendto(self.spoil(datagram), self._host)

    def serve(self, firmware):
        """One datagram a call, so that a test that has been held up does not hand them over in a bunch."""
        for datagram in self.receive(1):
            for answer in firmware.receive(datagram):
                self.send(answer)

    def close(self):
        self._socket.close()
