"""The namespaces of one workspace in one access mode, as the daemon sees them."""

import errno
import os
from collections.abc import Callable, Sequence

import file_server
import frames
import host
import launcher
from child import Child
from frames import Header
from layers import Layers

_KEPT_SANDBOXES = 12
_own_pid_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)


class Sandbox:
    def __init__(self, layers: Layers, workspace: str, access: str) -> None:
        self.alive = True
        self.listeners: dict[int, Callable[[Header], None]] = {}
        """What hears the launcher about each command, until the command's tree is gone."""
        self._workspace = workspace
        self._inode = os.stat(workspace).st_ino
        root = layers.root(workspace)
        self._waiting: list[Callable[[], None]] | None = []
        self._requests: set[int] = set()
        self._file_server: Child | None = None
        self._failure = frames.failure(0, OSError(errno.EIO, f"The sandbox of {workspace} was stopped"))
        os.unshare(os.CLONE_NEWPID)
        try:
            self._launcher = Child(
                lambda daemon: launcher.main(daemon, root, workspace, access), self._hear, self._ended
            )
        finally:
            os.setns(_own_pid_namespace, os.CLONE_NEWPID)

    @property
    def idle(self) -> bool:
        return not self.listeners and not self._requests

    def is_stale(self) -> bool:
        """Whether the mounted folder was removed, or replaced, since."""
        try:
            status = os.stat(self._workspace)
        except OSError:
            return True
        return status.st_ino != self._inode or status.st_nlink == 0

    def launch(self, request: Header, fds: Sequence[int]) -> None:
        self._launcher.send(request, fds=fds)

    def warm(self, id_: int) -> None:
        self._when_ready(id_, lambda: self._answer({"type": "reply", "id": id_}, b""))

    def call_file_server(self, request: Header, body: bytes) -> None:
        def forward() -> None:
            self._file_server = self._file_server or Child(
                lambda daemon: file_server.main(daemon, self._launcher.pid), self._answer, self._fail_requests
            )
            self._file_server.send(request, body)

        self._when_ready(request["id"], forward)

    def close(self) -> None:
        """Ends the launcher, and with it every process in the sandbox."""
        if self.alive:
            self._launcher.close()

    def _when_ready(self, id_: int, action: Callable[[], None]) -> None:
        self._requests.add(id_)
        if self._waiting is None:
            action()
        else:
            self._waiting.append(action)

    def _answer(self, message: Header, body: bytes) -> None:
        self._requests.discard(message["id"])
        host.send(message, body)

    def _hear(self, message: Header, _body: bytes) -> None:
        match message["type"]:
            case "ready":
                waiting, self._waiting = self._waiting or [], None
                for action in waiting:
                    action()
            case "broken":
                reason = f"Cannot open the workspace {self._workspace}: {message['message']}"
                self._failure = {**message, "type": "failed", "message": reason}
            case _:
                self.listeners[message["id"]](message)

    def _fail_requests(self) -> None:
        self._file_server = None
        for id_ in tuple(self._requests):
            self._answer({**self._failure, "id": id_}, b"")

    def _ended(self) -> None:
        self.alive = False
        if self._file_server:
            self._file_server.close()
        self._fail_requests()
        for id_, listener in tuple(self.listeners.items()):
            listener({**self._failure, "id": id_})


class Sandboxes:
    """Makes each sandbox at first need, and keeps those that are busy or were used last."""

    def __init__(self, layers: Layers) -> None:
        self._layers = layers
        self._by_last_use: dict[tuple[str, str], Sandbox] = {}

    def get(self, workspace: str, access: str) -> Sandbox:
        sandbox = self._by_last_use.pop((workspace, access), None)
        if sandbox and sandbox.is_stale():
            sandbox.close()
        if not sandbox or not sandbox.alive:
            self._close_oldest()
            sandbox = Sandbox(self._layers, workspace, access)
        self._by_last_use[workspace, access] = sandbox
        return sandbox

    def _close_oldest(self) -> None:
        for key, sandbox in tuple(self._by_last_use.items())[:-_KEPT_SANDBOXES]:
            if sandbox.idle:
                self._by_last_use.pop(key).close()
