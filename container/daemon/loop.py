"""The daemon's event loop. asyncio would cost more than a short command does on an emulated CPU."""

import select
import time
from collections.abc import Callable

type Callback = Callable[[], None]

_poller = select.poll()
_watchers: dict[int, dict[int, Callback]] = {}
_deadlines: dict[Callback, float] = {}


def watch(fd: int, event: int, callback: Callback | None) -> None:
    """Calls back whenever poll reports the event, or an error, on a descriptor. None stops that."""
    callbacks = _watchers.setdefault(fd, {})
    if callback:
        callbacks[event] = callback
    else:
        callbacks.pop(event, None)
    _poller.register(fd, sum(callbacks))
    if not callbacks:
        forget(fd)


def forget(fd: int) -> None:
    """Stops watching a descriptor, which must happen before it is closed."""
    if _watchers.pop(fd, None) is not None:
        _poller.unregister(fd)


def after(seconds: float, callback: Callback) -> None:
    """Calls back once. A callback has one deadline at a time."""
    _deadlines[callback] = time.monotonic() + seconds


def cancel(callback: Callback) -> None:
    _deadlines.pop(callback, None)


def run() -> None:
    while True:
        wait = max(0, min(_deadlines.values()) - time.monotonic()) * 1000 if _deadlines else None
        # The watchers are looked up before any runs: a callback can close a descriptor and reuse its number.
        ready = [(fd, events, _watchers[fd]) for fd, events in _poller.poll(wait and min(wait, 60_000))]
        for fd, events, callbacks in ready:
            for event in tuple(callbacks):
                reported = events & (event | select.POLLERR | select.POLLHUP)
                if reported and event in callbacks and _watchers.get(fd) is callbacks:
                    callbacks[event]()
        for callback in tuple(_deadlines):
            if callback in _deadlines and _deadlines[callback] <= time.monotonic():
                cancel(callback)
                callback()
