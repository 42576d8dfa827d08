"""
Serves the file tools from inside a sandbox's mounts, with a command's powers, so a planted symlink leads
nowhere that a command could not go. It stays outside the pid namespace: commands cannot see it, and
/proc/self, the way to its own memory and descriptors, does not resolve.
"""

import os
import shutil
import socket
import stat
import time
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Literal

import cgroups
import confinement
import frames

# Files are stamped with the time of the kernel's last tick, which comes every 4 ms.
_TWO_TICKS_SECONDS = 0.008
_EXISTING_FLAGS = {"keep": 0, "truncate": os.O_TRUNC, "refuse": os.O_EXCL}


def main(daemon: socket.socket, launcher_pid: int) -> None:
    cgroups.join_file_servers()
    namespace = os.open(f"/proc/{launcher_pid}/ns/mnt", os.O_RDONLY)
    os.setns(namespace, os.CLONE_NEWNS)
    os.close(namespace)
    confinement.drop_privileges()
    decoder = frames.Decoder()
    while data := daemon.recv(65536):
        for request, body in decoder.feed(data):
            daemon.sendall(_answer(request, body))


def _answer(request: frames.Header, body: bytes) -> bytes:
    method, args = request["method"], request["args"]
    try:
        value = _write(*args, data=body) if method == "write" else _METHODS[method](*args)
        if isinstance(value, bytes):
            return frames.encode({"type": "reply", "id": request["id"]}, value)
        return frames.encode({"type": "reply", "id": request["id"], "value": value})
    except (OSError, ValueError) as error:
        return frames.encode(frames.failure(request["id"], error))


@contextmanager
def _opened(path: str, flags: int, mode: int = 0) -> Generator[int]:
    """Never blocks on a FIFO, and never takes a terminal."""
    fd = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, mode)
    try:
        yield fd
    finally:
        os.close(fd)


def _describe(status: os.stat_result) -> dict[str, int | str]:
    # A change that follows this answer must get another ctime.
    if abs(time.time() - status.st_ctime) < _TWO_TICKS_SECONDS:
        time.sleep(_TWO_TICKS_SECONDS)
    return {
        "mode": status.st_mode,
        "ino": status.st_ino,
        "nlink": status.st_nlink,
        "size": status.st_size,
        "mtimeNs": str(status.st_mtime_ns),
        "ctimeNs": str(status.st_ctime_ns),
    }


def _stat(path: str) -> object:
    return _describe(os.stat(path))


def _lstat(path: str) -> object:
    return _describe(os.lstat(path))


def _realpath(path: str) -> str:
    return os.path.realpath(path, strict=True)


def _readdir(path: str) -> object:
    def kind(entry: os.DirEntry[str]) -> int:
        if entry.is_symlink():
            return stat.S_IFLNK
        if entry.is_dir():
            return stat.S_IFDIR
        return stat.S_IFREG if entry.is_file() else entry.stat().st_mode

    with os.scandir(path) as entries:
        return [{"name": entry.name, "mode": kind(entry)} for entry in entries]


def _read(path: str, offset: int, length: int) -> bytes:
    data = b""
    with _opened(path, os.O_RDONLY) as fd:
        while len(data) < length and (part := os.pread(fd, length - len(data), offset + len(data))):
            data += part
    return data


def _create(path: str, mode: int, existing: str) -> None:
    with _opened(path, os.O_WRONLY | os.O_CREAT | _EXISTING_FLAGS[existing], mode):
        pass


def _write(path: str, offset: int | Literal["end"], *, data: bytes) -> None:
    with _opened(path, os.O_WRONLY | (os.O_APPEND if offset == "end" else 0)) as fd:
        if offset != "end":
            os.lseek(fd, offset, os.SEEK_SET)
        while data:
            data = data[os.write(fd, data) :]


def _mkdir(path: str, mode: int, recursive: bool) -> None:
    if recursive:
        os.makedirs(path, mode, exist_ok=True)
    else:
        os.mkdir(path, mode)


def _remove(path: str, recursive: bool) -> None:
    if recursive and stat.S_ISDIR(os.lstat(path).st_mode):
        shutil.rmtree(path)
    else:
        os.unlink(path)


_METHODS: dict[str, Callable[..., object]] = {
    "stat": _stat,
    "lstat": _lstat,
    "realpath": _realpath,
    "readdir": _readdir,
    "read": _read,
    "create": _create,
    "truncate": os.truncate,
    "chmod": os.chmod,
    "mkdir": _mkdir,
    "remove": _remove,
    "rename": os.rename,
    "link": os.link,
}
