"""UDP sockets, opened with errors that a user can act on."""

import socket
from contextlib import suppress

from streamseg.core.errors import InputError
from streamseg.service.urls import join_address

# Systems cap these, or refuse what is over their cap, so the largest that is taken wins.
_BUFFER_SIZES = (1 << 18, 1 << 20, 4 << 20, 16 << 20)


def open_udp(host: str, port: int, *, listen: bool) -> socket.socket:
    """Bound if it listens, and else connected, so that a closed port is reported."""
    udp = None
    try:
        # IPv4 first: senders given "localhost" nearly all mean it.
        family, _, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
        udp = socket.socket(family, socket.SOCK_DGRAM)
        for size in _BUFFER_SIZES:
            with suppress(OSError):
                udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF if listen else socket.SO_SNDBUF, size)
        if listen:
            udp.bind(address)
        else:
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            udp.connect(address)
    except (OSError, UnicodeError) as error:
        if udp:
            udp.close()
        verb, cause = "listen on" if listen else "send to", getattr(error, "strerror", None) or error
        raise InputError(f"cannot {verb} {join_address(host, port)}: {cause}") from None
    udp.setblocking(False)
    return udp


def send_datagram(udp: socket.socket, data: bytes) -> str | None:
    """Returns what went wrong, if anything."""
    try:
        udp.send(data)
    except ConnectionError:
        # The error belongs to an earlier datagram, and this one was not sent. The receiver may be back.
        with suppress(OSError):
            udp.send(data)
        return "nothing is listening there"
    except OSError as error:
        return error.strerror or str(error)
    return None
