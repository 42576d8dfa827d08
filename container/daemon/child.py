"""A process forked from the daemon, and the socket on which the two exchange frames."""

import os
import select
import socket
from collections import deque
from collections.abc import Callable, Sequence

import frames
import loop
from frames import Header


class Child:
    """The daemon never waits for a child: one that is stuck delays only its own sandbox."""

    def __init__(
        self,
        main: Callable[[socket.socket], None],
        on_message: Callable[[Header, bytes], None],
        on_end: loop.Callback,
    ) -> None:
        self._socket, theirs = socket.socketpair()
        self._on_message = on_message
        self._on_end = on_end
        self._decoder = frames.Decoder()
        self._unsent: deque[tuple[memoryview, Sequence[int]]] = deque()
        with theirs:
            self.pid = os.fork()
            if self.pid == 0:
                try:
                    os.nice(-os.nice(0))
                    os.closerange(3, theirs.fileno())
                    os.closerange(theirs.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                    main(theirs)
                finally:
                    os._exit(0)
        self._socket.setblocking(False)
        loop.watch(self._socket.fileno(), select.POLLIN, self._receive)

    def send(self, header: Header, body: bytes = b"", fds: Sequence[int] = ()) -> None:
        """Takes the descriptors over, and closes them once they are sent."""
        self._unsent.append((memoryview(frames.encode(header, body)), fds))
        self._flush()

    def close(self) -> None:
        """The child exits when it sees its socket closed."""
        loop.forget(self._socket.fileno())
        self._socket.close()
        for _, fds in self._unsent:
            _close_all(fds)
        self._on_end()

    def _flush(self) -> None:
        while self._unsent:
            data, fds = self._unsent[0]
            try:
                sent = socket.send_fds(self._socket, [data], fds)
            except (BlockingIOError, ConnectionError):
                # `_receive` notices a child that is gone.
                break
            _close_all(fds)
            self._unsent.popleft()
            if sent < len(data):
                self._unsent.appendleft((data[sent:], ()))
        loop.watch(self._socket.fileno(), select.POLLOUT, self._flush if self._unsent else None)

    def _receive(self) -> None:
        try:
            data = self._socket.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            self.close()
        for header, body in self._decoder.feed(data):
            self._on_message(header, body)


def _close_all(fds: Sequence[int]) -> None:
    for fd in fds:
        os.close(fd)
