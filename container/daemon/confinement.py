"""What a sandbox sees, and what its processes may do."""

import os
import stat
import sys

import linux
import read_only
from linux import MS_BIND, MS_NOATIME, MS_NODEV, MS_NOSUID, MS_RDONLY

WORKSPACES = "/workspace"
_STAGE = "/mnt"

# CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID and NET_BIND_SERVICE: enough for dpkg.
_CAPABILITIES = frozenset({0, 1, 3, 4, 5, 6, 7, 10})
_DEVICES = {
    "null": (1, 3),
    "zero": (1, 5),
    "full": (1, 7),
    "random": (1, 8),
    "urandom": (1, 9),
    "tty": (5, 0),
}
_DEVICE_LINKS = {
    "fd": "/proc/self/fd",
    "stdin": "fd/0",
    "stdout": "fd/1",
    "stderr": "fd/2",
    "ptmx": "pts/ptmx",
}


def mount_workspaces() -> None:
    # cache=mmap keeps nothing between calls, so the file tools' edits show at once; SQLite needs the mmap.
    options = "trans=virtio,version=9p2000.L,msize=262144,cache=mmap,access=any"
    linux.mount("host9p", WORKSPACES, "9p", MS_NODEV | MS_NOSUID | MS_NOATIME, options)


def enter(root: str, workspace: str, access: str) -> None:
    """Moves this process into new namespaces, whose root is the layered image with the workspace in it."""
    os.unshare(os.CLONE_NEWNS | os.CLONE_NEWNET | os.CLONE_NEWIPC)
    linux.enable_loopback()
    # Shared memory would otherwise outlive a killed process, and keep that memory from every later command.
    linux.write_setting("/proc/sys/kernel/shm_rmid_forced", "1")
    # The layer is hostile, but these three mount points are safe: no command can replace a mount point.
    linux.mount(root, _STAGE, flags=MS_BIND)
    # Read-only, since root needs no capability to write most of /proc/sys.
    linux.mount("proc", f"{_STAGE}/proc", "proc", MS_RDONLY | MS_NODEV | MS_NOSUID, "hidepid=ptraceable")
    _mount_devices(f"{_STAGE}/dev")
    _mount_workspace(WORKSPACES if access == "danger-full-access" else workspace)
    if access == "read-only":
        linux.make_read_only(_STAGE + workspace)
        linux.make_read_only(_STAGE)
    linux.pivot_root(_STAGE)
    if access == "read-only":
        read_only.restrict()


def drop_privileges() -> None:
    """Leaves this process the powers of a command. Call it right after entering a sandbox."""
    # From here on an import would run code from the layer.
    sys.meta_path.clear()
    null = os.open("/dev/null", os.O_RDWR)
    for standard in range(3):
        os.dup2(null, standard)
    os.close(null)
    linux.keep_capabilities(_CAPABILITIES)


def _mount_devices(dev: str) -> None:
    linux.mount("dev", dev, "tmpfs", MS_NOSUID, "mode=755")
    for name, (major, minor) in _DEVICES.items():
        os.mknod(f"{dev}/{name}", stat.S_IFCHR, os.makedev(major, minor))
        os.chmod(f"{dev}/{name}", 0o666)
    for name, target in _DEVICE_LINKS.items():
        os.symlink(target, f"{dev}/{name}")
    os.mkdir(f"{dev}/pts")
    linux.mount("pts", f"{dev}/pts", "devpts", MS_NOSUID, "ptmxmode=666")
    os.mkdir(f"{dev}/shm")
    linux.mount("shm", f"{dev}/shm", "tmpfs", MS_NODEV | MS_NOSUID, "size=64m,nr_inodes=8k")
    linux.make_read_only(dev, MS_NOSUID)


def _mount_workspace(path: str) -> None:
    if path != WORKSPACES:
        linux.mount("workspaces", _STAGE + WORKSPACES, "tmpfs", MS_NODEV, "mode=755")
        os.makedirs(_STAGE + path)
        linux.make_read_only(_STAGE + WORKSPACES)
    # No symlink is followed on the way: one could lead to another workspace, or to the daemon's own root.
    os.chdir("/")
    for name in path.split("/")[1:]:
        folder = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW)
        os.fchdir(folder)
        os.close(folder)
    linux.mount(".", _STAGE + path, flags=MS_BIND)
