"""Work on a second core.

`ProcessPoolExecutor` would leave its process running if this one were killed, and would stall it
whenever this one holds the GIL.
"""

import multiprocessing
import pickle
import signal
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from legged_dynamics.errors import LeggedDynamicsError

Job = TypeVar('Job')
Result = TypeVar('Result')


def forked_map(
    work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Generator[Result, None, None]:
    """Yield `work` of each job, done in a fork of this process up to `ahead` jobs early.

    What `work` changes stays in the fork, which ends with this generator or with this process.
    """
    ours, theirs = multiprocessing.Pipe()
    fork = multiprocessing.get_context('fork').Process(target=_serve, args=(work, theirs, ours))

    def receive() -> Any:
        try:
            return ours.recv()
        except (EOFError, OSError):
            fork.join()
            raise LeggedDynamicsError(
                f'a worker process died, with code {fork.exitcode}.'
            ) from None

    with ours, ThreadPoolExecutor(1) as sender:  # so that two sends never wait for each other
        try:
            with theirs:
                _start(fork)
            owed = 0
            for job in jobs:
                sender.submit(ours.send_bytes, pickle.dumps(job))
                if owed < ahead:
                    owed += 1
                else:
                    yield receive()
            for _ in range(owed):
                yield receive()
        finally:
            if fork.is_alive():
                fork.kill()
                fork.join()


def _start(fork: BaseProcess) -> None:
    """Hold back Ctrl-C and `kill`, which Python loses while it forks. The fork gets neither."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    try:
        fork.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(work: Callable[[Job], Result], pipe: Connection, other_end: Connection) -> None:
    other_end.close()
    sender = ThreadPoolExecutor(1)
    with suppress(EOFError, ConnectionError):
        while True:
            sender.submit(pipe.send_bytes, pickle.dumps(work(pipe.recv())))
