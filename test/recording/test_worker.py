import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing
from itertools import accumulate, count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.recording.worker import forked_map


@settings(max_examples=25)
@given(st.lists(st.integers(), max_size=12), st.integers(0, 5))
def test_jobs_are_done_in_order_and_their_state_stays_in_the_fork(jobs, ahead):
    seen = []

    def total(job):
        seen.append(job)
        return sum(seen)

    assert list(forked_map(total, jobs, ahead)) == list(accumulate(jobs))
    assert not seen


def test_jobs_and_results_may_be_far_larger_than_a_pipe():
    jobs = [bytes([byte]) * 3_000_000 for byte in b'abcdef']
    assert list(forked_map(bytes.upper, jobs, 3)) == [job.upper() for job in jobs]


def test_it_reads_no_further_ahead_than_asked_and_ends_its_process():
    jobs = count()
    with closing(forked_map(lambda job: os.getpid(), jobs, 3)) as results:
        assert [next(results)] == [child.pid for child in multiprocessing.active_children()]
    assert next(jobs) == 4
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(
    ('work', 'code'),
    [(lambda job: os.kill(os.getpid(), signal.SIGKILL), -9), (lambda job: lambda: job, 1)],
    ids=['killed', 'unpicklable result'],
)
def test_a_fork_that_dies_is_an_error_and_no_hang(work, code):
    with pytest.raises(LeggedDynamicsError, match=f'died, with code {code}'):
        list(forked_map(work, [bytes(3_000_000)] * 4, 2))


def ending(script):
    """Return a script's exit code and errors, once every process that shares its output ends."""
    script = f'import os; from legged_dynamics.recording.worker import forked_map\n{script}'
    run = subprocess.run([sys.executable, '-c', script], capture_output=True, timeout=60)
    return run.returncode, run.stderr


def test_the_fork_does_not_outlive_a_process_that_is_killed():
    script = 'for _ in forked_map(abs, range(9), 2): os.kill(os.getpid(), 9)'
    assert ending(script) == (-signal.SIGKILL, b'')


def test_ctrl_c_in_the_middle_of_forking_is_not_lost():
    script = (
        'import signal; signal.signal(2, signal.default_int_handler)\n'
        'hook = lambda: signal.raise_signal(2)\n'
        'os.register_at_fork(after_in_parent=hook, after_in_child=hook)\n'
        'try: list(forked_map(abs, range(9), 2))\n'
        'except KeyboardInterrupt: raise SystemExit(130)'
    )
    assert ending(script) == (130, b'')
