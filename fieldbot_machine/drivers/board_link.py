"""The UDP socket to a steering board. Nothing here waits."""

import socket
from contextlib import suppress
from ipaddress import ip_address

from fieldbot_core.driver_settings import BaseSettings, host_and_port
from fieldbot_core.errors import SetupError

_MOST_AT_ONCE, _LONGEST = 200, 512


class BoardLink:
    def __init__(self, settings: BaseSettings) -> None:
        host, port = host_and_port(settings.address or "")
        try:
            self._board = socket.gethostbyname(host), port
        except (OSError, UnicodeError) as error:
            raise SetupError(f"base.address: cannot find {host}; give the board's IPv4 address") from error
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        # Boards answer to their subnet's broadcast address, which a socket on one of this host's addresses would miss.
        own = "127.0.0.1" if ip_address(self._board[0]).is_loopback else ""
        try:
            self._socket.bind((own, settings.listen_port))
        except OSError as error:
            self._socket.close()
            raise SetupError(
                f"cannot listen for the steering board on port {settings.listen_port}: {error.strerror}; "
                "close AgIO or the other Fieldbot, or set base.listen_port"
            ) from error

    def send(self, datagram: bytes) -> None:
        """A datagram that cannot be sent is one that gets no answer."""
        with suppress(OSError):
            self._socket.sendto(datagram, self._board)

    def receive(self) -> list[bytes]:
        """What has come from the board's host. Its GNSS and its steering use different ports."""
        datagrams = []
        with suppress(OSError):
            for _ in range(_MOST_AT_ONCE):
                datagram, (host, _) = self._socket.recvfrom(_LONGEST)
                if host == self._board[0]:
                    datagrams.append(datagram)
        return datagrams

    def close(self) -> None:
        self._socket.close()
