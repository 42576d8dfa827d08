"""A command's standard streams. Neither direction holds more than a fixed amount in memory."""

import contextlib
import fcntl
import os
import select

import host
import loop

_CHUNK_BYTES = 64 << 10
_WINDOW_BYTES = 256 << 10


class Input:
    """The host sends one chunk at a time, and gets its reply when the pipe has taken all of it."""

    def __init__(self) -> None:
        self.child_end, fd = os.pipe()
        os.set_blocking(fd, False)
        self._fd: int | None = fd
        self._request: int | None = None
        self._rest = b""

    def write(self, request: int, data: bytes) -> None:
        self._request, self._rest = request, data
        self._flush()

    def close(self) -> None:
        if self._fd is not None:
            loop.forget(self._fd)
            os.close(self._fd)
            self._fd = None
        self._reply()

    def _flush(self) -> None:
        if self._fd is not None:
            try:
                with contextlib.suppress(BlockingIOError):
                    self._rest = self._rest[os.write(self._fd, self._rest) :]
            except BrokenPipeError:
                self.close()
                return
            loop.watch(self._fd, select.POLLOUT, self._flush if self._rest else None)
        if self._fd is None or not self._rest:
            self._reply()

    def _reply(self) -> None:
        """Tells the host whether the command still takes input."""
        if self._request is not None:
            host.send({"type": "reply", "id": self._request, "value": self._fd is not None})
            self._request = None


class Output:
    """stdout and stderr. They are not read while a window's worth is unacknowledged, so the writer blocks."""

    def __init__(self, id_: int, on_end: loop.Callback) -> None:
        self._id = id_
        self._on_end = on_end
        self._credit = _WINDOW_BYTES
        self._discarding = False
        self._names: dict[int, str] = {}
        self.child_ends: list[int] = []
        for name in ("stdout", "stderr"):
            ours, theirs = os.pipe()
            os.set_blocking(ours, False)
            self._names[ours] = name
            self.child_ends.append(theirs)

    @property
    def ended(self) -> bool:
        return not self._names

    def acknowledge(self, size: int) -> None:
        self._credit += size
        self.update_watchers()

    def update_watchers(self) -> None:
        wanted = self._credit > 0 or self._discarding
        for fd in self._names:
            loop.watch(fd, select.POLLIN, (lambda fd=fd: self._read(fd)) if wanted else None)

    def cut_off(self) -> None:
        """
        Sends what the pipes hold, whatever the window, and drops all that follows.
        Closing them instead would kill a background server at its next log line.
        """
        for fd, name in self._names.items():
            with contextlib.suppress(BlockingIOError):
                self._send(name, os.read(fd, fcntl.fcntl(fd, fcntl.F_GETPIPE_SZ)))
        self._discarding = True
        self.update_watchers()

    def close(self) -> None:
        for fd in tuple(self._names):
            self._close(fd)

    def _close(self, fd: int) -> None:
        del self._names[fd]
        loop.forget(fd)
        os.close(fd)

    def _send(self, name: str, data: bytes) -> None:
        if data and not self._discarding:
            self._credit -= len(data)
            host.send({"type": name, "id": self._id}, data)

    def _read(self, fd: int) -> None:
        try:
            data = os.read(fd, _CHUNK_BYTES)
        except BlockingIOError:
            return
        self._send(self._names[fd], data)
        if not data:
            self._close(fd)
            if self.ended:
                self._on_end()
        elif self._credit <= 0:
            self.update_watchers()
