"""One command, from its start until its last process is gone."""

import os
import signal

import cgroups
import frames
import host
import loop
from frames import Header
from layers import Layers
from pipes import Input, Output
from sandbox import Sandbox

_SIGNAL_NAMES = {member.value: member.name for member in signal.Signals}
_STUCK_LAUNCHER_SECONDS = 30

running: dict[int, "Command"] = {}


class Command:
    def __init__(self, request: Header, sandbox: Sandbox, layers: Layers) -> None:
        self._id: int = request["id"]
        self._grace: float = request["graceMs"] / 1000
        self._sandbox = sandbox
        self._layers = layers
        self._started = False
        self._terminating = False
        self._reported = False
        self._status: int | None = None
        self._tree = cgroups.Tree(self._id)
        self.input = Input()
        self.output = Output(self._id, self._report_exit)
        if request["stdin"]:
            stdin = self.input.child_end
        else:
            os.close(self.input.child_end)
            stdin = os.open("/dev/null", os.O_RDONLY)
        running[self._id] = self
        sandbox.listeners[self._id] = self._hear
        sandbox.launch(request, [cgroups.open_entrance(self._tree.path), stdin, *self.output.child_ends])

    def terminate(self) -> None:
        if self._terminating:
            return
        self._terminating = True
        if self._started:
            self._signal()
        else:
            # The launcher is in the tree until the command starts, and goes with it if that never happens.
            loop.after(_STUCK_LAUNCHER_SECONDS, self._tree.kill)

    def _signal(self) -> None:
        self._tree.terminate()
        loop.after(self._grace, self._tree.kill)

    def _hear(self, message: Header) -> None:
        match message["type"]:
            case "started":
                self._started = True
                host.send(message)
                self.output.update_watchers()
                if self._terminating:
                    self._signal()
            case "exited":
                self._status = message["status"]
                if self.output.ended:
                    self._report_exit()
                else:
                    loop.after(self._grace, self._report_exit)
            case _:
                self._report(message)

    def _report_exit(self) -> None:
        if self._status is None or self._reported:
            return
        self.output.cut_off()
        try:
            self._layers.sync()
        except OSError as error:
            self._report(frames.failure(self._id, error))
            return
        code = os.waitstatus_to_exitcode(self._status)
        name = _SIGNAL_NAMES.get(-code, f"SIG{-code}") if code < 0 else None
        self._report({"type": "exit", "id": self._id, "exitCode": None if name else code, "signal": name})

    def _report(self, outcome: Header) -> None:
        if self._reported:
            return
        self._reported = True
        loop.cancel(self._report_exit)
        host.send(outcome)
        self.input.close()
        if outcome["type"] == "failed":
            self.output.close()
            self._tree.kill()
        self._tree.remove_when_empty(self._forget)

    def _forget(self) -> None:
        loop.cancel(self._tree.kill)
        self.output.close()
        del running[self._id], self._sandbox.listeners[self._id]
        host.send({"type": "gone", "id": self._id})
