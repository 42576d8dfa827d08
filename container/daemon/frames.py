"""A frame is two little-endian u32 lengths, a JSON header and a body of bytes."""

import errno
import json
import struct
from collections.abc import Iterator
from typing import Any

type Header = dict[str, Any]

# The host takes a longer frame for a fault of the machine.
_MAX_FRAME_BYTES = 32 << 20
_LENGTHS = struct.Struct("<II")
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


def encode(header: Header, body: bytes = b"") -> bytes:
    text = _to_json(header).encode()
    if len(text) + len(body) > _MAX_FRAME_BYTES:
        raise OSError(errno.EFBIG, f"The answer is over {_MAX_FRAME_BYTES} bytes")
    return _LENGTHS.pack(len(text), len(body)) + text + body


def failure(id_: int, error: OSError | ValueError) -> Header:
    """The message that ends a request, or a command, with an errno name."""
    number = error.errno if isinstance(error, OSError) else None
    code = errno.errorcode[number or errno.EINVAL]
    return {"type": "failed", "id": id_, "code": code, "message": str(error)}


class Decoder:
    """Turns a stream, cut anywhere, into frames."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[tuple[Header, bytes]]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= _LENGTHS.size:
            header_size, body_size = _LENGTHS.unpack_from(buffer)
            body_start = _LENGTHS.size + header_size
            end = body_start + body_size
            if len(buffer) < end:
                return
            header, _ = _from_json(buffer[_LENGTHS.size : body_start].decode())
            body = bytes(buffer[body_start:end])
            del buffer[:end]
            yield header, body
