"""Runs one trial in a process of its own, under limits of time and memory."""

import contextlib
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

_CHECK_EVERY_SECONDS = 0.5
_GRACE_SECONDS = 3

type Trial[T] = Callable[[Path], Iterator[T]]


@dataclass(frozen=True)
class Failure:
    reason: str


@dataclass(frozen=True)
class Sandbox:
    scratch: Path
    seconds: float
    memory_bytes: int

    def run[T](self, trial: Trial[T]) -> tuple[list[T], Failure | None]:
        """Gives `trial` an empty folder. Returns what it yielded, and why it stopped short."""
        context = multiprocessing.get_context("spawn")
        receiver, sender = context.Pipe(duplex=False)
        with tempfile.TemporaryDirectory(prefix="thetis-bench-", dir=self.scratch) as folder:
            os.sync()  # An earlier trial's writes are not this one's to wait for.
            process = context.Process(target=_serve, args=(trial, Path(folder), sender))
            process.start()
            sender.close()
            assert process.pid is not None
            try:
                return self._collect(receiver, process.pid)
            finally:
                # The group holds any server that the trial started.
                for stop in (signal.SIGINT, signal.SIGKILL):
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, stop)
                    process.join(_GRACE_SECONDS)

    def _collect[T](self, receiver: Connection, pid: int) -> tuple[list[T], Failure | None]:
        items: list[T] = []
        deadline = time.monotonic() + self.seconds
        while time.monotonic() < deadline:
            if receiver.poll(_CHECK_EVERY_SECONDS):
                try:
                    item = receiver.recv()
                except EOFError:
                    return items, Failure("its process died")
                if item is None or isinstance(item, Failure):
                    return items, item
                items.append(item)
            elif memory_bytes(pid, "RssAnon") > self.memory_bytes:
                return items, Failure(f"used more than {self.memory_bytes / 1e9:.0f} GB of memory")
        return items, Failure(f"took more than {self.seconds:.0f} s")


def memory_bytes(pid: int, field: str) -> int:
    """A field of /proc/PID/status, such as VmHWM. It is 0 once the process has ended."""
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(f"{field}:"):
            return int(line.split()[1]) * 1024
    return 0


def processor_seconds(pid: int) -> float:
    """The time that a process has run for, on all its threads."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _serve[T](trial: Trial[T], folder: Path, sender: Connection) -> None:
    os.setsid()
    outcome = None
    with contextlib.suppress(KeyboardInterrupt):
        try:
            for item in trial(folder):
                sender.send(item)
        except Exception as error:
            outcome = Failure(" ".join(f"{type(error).__name__}: {error}".split())[:400])
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sender.send(outcome)
