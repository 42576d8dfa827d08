"""Each command has a cgroup, which no process can leave. Their common parent has the limits."""

import contextlib
import errno
import os
import select
import signal

import linux
import loop

_ROOT = "/sys/fs/cgroup"
_COMMANDS = f"{_ROOT}/commands"
_FILE_SERVERS = f"{_COMMANDS}/files"
_RESERVED_BYTES = 80 << 20
_MAX_TASKS = 1024


def set_up() -> None:
    """Keeps enough memory and process ids from the commands for the kernel and the daemon."""
    linux.write_setting(f"{_ROOT}/cgroup.subtree_control", "+memory +pids")
    os.makedirs(_FILE_SERVERS)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    linux.write_setting(f"{_COMMANDS}/memory.max", str(memory - _RESERVED_BYTES))
    linux.write_setting(f"{_COMMANDS}/pids.max", str(_MAX_TASKS))


def open_entrance(path: str = _ROOT) -> int:
    """A descriptor for `enter`. Unlike one of the folder, it leads nowhere else in the tree."""
    return os.open(f"{path}/cgroup.procs", os.O_WRONLY)


def enter(entrance: int) -> None:
    os.write(entrance, b"0")


def join_file_servers() -> None:
    linux.write_setting(f"{_FILE_SERVERS}/cgroup.procs", "0")


class Tree:
    """All processes that descend from one command."""

    def __init__(self, id_: int) -> None:
        self.path = f"{_COMMANDS}/{id_}"
        os.mkdir(self.path)

    def terminate(self) -> None:
        with open(f"{self.path}/cgroup.procs", "rb") as members:
            for pid in members.read().split():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGTERM)

    def kill(self) -> None:
        linux.write_setting(f"{self.path}/cgroup.kill", "1")

    def remove_when_empty(self, removed: loop.Callback) -> None:
        if self._remove():
            removed()
            return
        events = os.open(f"{self.path}/cgroup.events", os.O_RDONLY)

        def check() -> None:
            # Reading rearms the notification.
            os.pread(events, 256, 0)
            if self._remove():
                loop.forget(events)
                os.close(events)
                removed()

        loop.watch(events, select.POLLPRI, check)
        check()

    def _remove(self) -> bool:
        try:
            os.rmdir(self.path)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            return False
        return True
