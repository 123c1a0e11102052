# SPDX-License-Identifier: MIT
"""Runs functions in forked processes, which inherit their inputs in place of a copy."""

import contextlib
import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Mapping, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from ..base.errors import InputError
from ..base.outputs import holding_signals

_Value = TypeVar("_Value")
_CONTEXT = multiprocessing.get_context("fork")


def in_processes(
    jobs: Sequence[Callable[[], _Value]], at_a_time: int | None
) -> Generator[_Value, None, None]:
    """Gives the values in the order of `jobs`. Closing it ends those that still run."""
    at_a_time = at_a_time or len(os.sched_getaffinity(0))
    waiting = list(enumerate(jobs))
    running: dict[Connection, tuple[int, BaseProcess]] = {}
    done: dict[int, _Value] = {}
    # The parent ends a worker in order, so Ctrl-C is not for it.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    handlers[signal.SIGINT] = signal.SIG_IGN
    try:
        for wanted in range(len(jobs)):
            while wanted not in done:
                while waiting and len(running) < at_a_time:
                    index, job = waiting.pop(0)
                    reader, writer = _CONTEXT.Pipe(duplex=False)
                    # An interrupt during the fork's hooks would be printed and dropped.
                    with writer, holding_signals():
                        process = _CONTEXT.Process(
                            target=_work, args=(job, writer, [reader, *running], handlers)
                        )
                        process.start()
                        running[reader] = index, process
                for ready in wait(running):
                    assert isinstance(ready, Connection)
                    index, worker = running[ready]
                    done[index] = _receive(ready, worker)
                    del running[ready]
            yield done.pop(wanted)
    finally:
        for _, worker in running.values():
            worker.terminate()
        for reader, (_, worker) in running.items():
            reader.close()
            worker.join()


def _receive(reader: Connection, worker: BaseProcess) -> _Value:  # type: ignore[type-var]
    with reader:
        try:
            value = reader.recv()
        except EOFError:
            value = None
    worker.join()
    if value is None:
        raise InputError(f"a run's process ended with status {worker.exitcode}")
    if isinstance(value, Exception):
        raise value
    return value  # type: ignore[no-any-return]


def _work(
    job: Callable[[], object],
    writer: Connection,
    readers: Sequence[Connection],
    handlers: Mapping[signal.Signals, Any],
) -> None:
    for number, handler in handlers.items():
        signal.signal(number, handler)
    # Should the parent be killed, nobody must read the answer.
    for reader in readers:
        reader.close()
    try:
        value = job()
    except (InputError, OSError) as error:
        value = error
    with contextlib.suppress(BrokenPipeError):
        writer.send(value)
