"""The system calls that Python's library lacks."""

import ctypes
import fcntl
import os
import socket
import struct

MS_RDONLY = 1
MS_NOSUID = 2
MS_NODEV = 4
MS_REMOUNT = 32
MS_NOATIME = 1024
MS_BIND = 4096
MS_MOVE = 8192

_MNT_DETACH = 2
_SYS_PIVOT_ROOT = 217
_PR_SET_DUMPABLE = 4
_PR_CAPBSET_DROP = 24
_CAPABILITY_VERSION_3 = 0x20080522
_LAST_CAPABILITY = 40
_RNDADDENTROPY = 0x40085203
_RNDRESEEDCRNG = 0x5207
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 1

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int, subject: str) -> int:
    """The result of a libc call, or its errno raised."""
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), subject)
    return result


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    checked(libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()), target)


def make_read_only(target: str, flags: int = MS_NODEV) -> None:
    """Affects this one mount, and no other view of its file system."""
    mount("", target, flags=MS_REMOUNT | MS_BIND | MS_RDONLY | flags)


def pivot_root(root: str) -> None:
    """Makes a mount the root of this mount namespace, and drops every mount outside it."""
    os.chdir(root)
    checked(libc.syscall(_SYS_PIVOT_ROOT, b".", b"."), root)
    checked(libc.umount2(b".", _MNT_DETACH), root)
    os.chdir("/")


def syncfs(fd: int) -> None:
    checked(libc.syncfs(fd), "the machine's disk")


def keep_capabilities(kept: frozenset[int]) -> None:
    """Gives up all other capabilities for good, and bars its peers from inspecting this process."""
    for capability in set(range(_LAST_CAPABILITY + 1)) - kept:
        checked(libc.prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0), "capabilities")
    mask = sum(1 << capability for capability in kept)
    header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    checked(libc.capset(header, struct.pack("6I", mask, mask, 0, 0, 0, 0)), "capabilities")
    checked(libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0), "dumpable")


def reseed(seed: bytes) -> None:
    """Mixes a seed into the kernel's pool, and rekeys its generator now instead of within a minute."""
    with open("/dev/urandom", "wb") as device:
        fcntl.ioctl(device, _RNDADDENTROPY, struct.pack("ii", len(seed) * 8, len(seed)) + seed)
        fcntl.ioctl(device, _RNDRESEEDCRNG)


def enable_loopback() -> None:
    with socket.socket() as probe:
        fcntl.ioctl(probe, _SIOCSIFFLAGS, struct.pack("16sh14x", b"lo", _IFF_UP))


def write_setting(path: str, value: str) -> None:
    """Writes a file of /proc or of the cgroup tree."""
    fd = os.open(path, os.O_WRONLY)
    try:
        os.write(fd, value.encode())
    finally:
        os.close(fd)
