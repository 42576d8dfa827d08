"""The guest daemon: process 1 of the machine. The snapshot is taken while it waits for `start`."""

import gc
import os
import resource
import signal
import time

import cgroups
import command
import confinement
import frames
import host
import linux
import loop
from frames import Header
from layers import Layers
from sandbox import Sandboxes


class Daemon:
    _layers: Layers
    _sandboxes: Sandboxes

    def handle(self, request: Header, body: bytes) -> None:
        try:
            self._dispatch(request, body)
        except (OSError, ValueError) as error:
            host.send(frames.failure(request["id"], error))

    def _dispatch(self, request: Header, body: bytes) -> None:
        id_: int = request["id"]
        match request["type"]:
            case "spawn":
                command.Command(request, self._sandboxes.get(**request["confinement"]), self._layers)
            case "stdin" | "end-stdin" | "acknowledge" | "terminate":
                _steer(request, body)
            case "file":
                self._sandboxes.get(request["workspace"], "workspace-write").call_file_server(request, body)
            case "warm":
                self._sandboxes.get(request["workspace"], "workspace-write").warm(id_)
            case "start":
                linux.reseed(body)
                confinement.mount_workspaces()
                self._layers = Layers(request["imageId"])
                self._sandboxes = Sandboxes(self._layers)
                host.reply(id_)
            case "clock":
                _correct_clock(request["nowMs"] / 1000, tolerance=0.05)
            case "sync":
                self._layers.sync()
                host.reply(id_)
            case "ping":
                # A busy daemon reads this late, so only a leap is corrected, as after the computer slept.
                _correct_clock(request["nowMs"] / 1000, tolerance=10)
                host.reply(id_)
            case unknown:
                raise ValueError(f"Unknown request: {unknown}")


def _correct_clock(now: float, tolerance: float) -> None:
    if abs(now - time.time()) > tolerance:
        time.clock_settime(time.CLOCK_REALTIME, now)


def _steer(request: Header, body: bytes) -> None:
    """A request about a command can cross the news that the command is gone."""
    target = command.running.get(request["command"])
    match request["type"]:
        case "stdin" if target:
            target.input.write(request["id"], body)
        case "stdin":
            host.reply(request["id"])
        case "end-stdin" if target:
            target.input.close()
        case "acknowledge" if target:
            target.output.acknowledge(request["size"])
        case "terminate" if target:
            target.terminate()
        case _:
            pass


def main() -> None:
    os.umask(0o022)
    # The daemon must answer however many commands compete for the one CPU.
    os.nice(-20)
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, 65536))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    cgroups.set_up()
    host.listen(Daemon().handle)
    # A collection in a forked child would otherwise copy every page that it shares with the daemon.
    gc.freeze()
    host.send({"type": "booted"})
    loop.run()


main()
