"""
A sandbox's first process. It is confined once, and every command inherits that, so a command costs one
posix_spawn. As the init of its pid namespace it reaps orphans, and no command can signal it.
"""

import contextlib
import os
import resource
import select
import signal
import socket
from collections import deque

import cgroups
import confinement
import frames
from frames import Header

_ENVIRONMENT = {
    "PATH": "/root/.local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin",
    "HOME": "/root",
    "USER": "root",
    "LOGNAME": "root",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
}
# Where /tmp cannot be written, long heredocs and `sort` still need scratch space.
_READ_ONLY_ENVIRONMENT = {**_ENVIRONMENT, "TMPDIR": "/dev/shm"}
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
# The command's cgroup, stdin, stdout and stderr.
_FDS_PER_COMMAND = 4


def main(daemon: socket.socket, root: str, workspace: str, access: str) -> None:
    home_cgroup = cgroups.open_entrance()
    try:
        confinement.enter(root, workspace, access)
        confinement.drop_privileges()
    except OSError as error:
        daemon.sendall(frames.encode({**frames.failure(0, error), "type": "broken"}))
        return
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    daemon.sendall(frames.encode({"type": "ready"}))
    environment = _READ_ONLY_ENVIRONMENT if access == "read-only" else _ENVIRONMENT
    _Launcher(daemon, home_cgroup, environment).serve()


class _Launcher:
    def __init__(self, daemon: socket.socket, home_cgroup: int, environment: dict[str, str]) -> None:
        self._daemon = daemon
        self._home_cgroup = home_cgroup
        self._environment = environment
        self._ids_by_pid: dict[int, int] = {}

    def serve(self) -> None:
        exits, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGCHLD, lambda _number, _frame: None)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        poller = select.poll()
        poller.register(exits, select.POLLIN)
        poller.register(self._daemon, select.POLLIN)
        decoder = frames.Decoder()
        received: deque[int] = deque()
        while True:
            for fd, _ in poller.poll():
                if fd == exits:
                    os.read(exits, 4096)
                    self._reap()
                    continue
                data, fds, _, _ = socket.recv_fds(self._daemon, 65536, _FDS_PER_COMMAND)
                if not data:
                    return
                for passed in fds:
                    os.set_inheritable(passed, False)
                received.extend(fds)
                for request, _ in decoder.feed(data):
                    self._start(request, [received.popleft() for _ in range(_FDS_PER_COMMAND)])

    def _start(self, request: Header, fds: list[int]) -> None:
        cgroup, *stdio = fds
        try:
            # A process is born into its parent's cgroup.
            cgroups.enter(cgroup)
            pid = self._spawn(request, stdio)
            self._ids_by_pid[pid] = request["id"]
            answer = {"type": "started", "id": request["id"], "pid": pid}
        except (OSError, ValueError) as error:
            answer = frames.failure(request["id"], error)
        cgroups.enter(self._home_cgroup)
        os.chdir("/")
        for fd in fds:
            os.close(fd)
        self._daemon.sendall(frames.encode(answer))

    def _spawn(self, request: Header, stdio: list[int]) -> int:
        merged: dict[str, str | None] = self._environment | request["env"]
        environment = {name: value for name, value in merged.items() if value is not None}
        os.chdir(request["cwd"])
        # posix_spawnp searches the caller's PATH.
        os.putenv("PATH", environment.get("PATH", os.defpath))
        return os.posix_spawnp(
            request["argv"][0],
            request["argv"],
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(stdio)],
            setsid=True,
            setsigdef=_IGNORED_BY_PYTHON,
        )

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = child
                if pid in self._ids_by_pid:
                    report = {"type": "exited", "id": self._ids_by_pid.pop(pid), "status": status}
                    self._daemon.sendall(frames.encode(report))
