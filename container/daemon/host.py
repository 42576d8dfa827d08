"""The connection to the machine Worker, over the virtio console."""

import os
import select
import tty
from collections.abc import Callable

import frames
import loop
from frames import Header

# Writes block, but never for long: the emulator takes each one at once.
_console = os.open("/dev/hvc0", os.O_RDWR | os.O_NOCTTY)
tty.setraw(_console)


def send(header: Header, body: bytes = b"") -> None:
    rest = memoryview(frames.encode(header, body))
    while rest:
        rest = rest[os.write(_console, rest) :]


def reply(id_: int) -> None:
    send({"type": "reply", "id": id_})


def listen(handle: Callable[[Header, bytes], None]) -> None:
    decoder = frames.Decoder()

    def receive() -> None:
        for header, body in decoder.feed(os.read(_console, 65536)):
            handle(header, body)

    loop.watch(_console, select.POLLIN, receive)
