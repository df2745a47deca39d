"""How the command ends, whatever the subcommand."""

import os
import signal
import subprocess
import sys

import pytest
from support import robots

from legged_dynamics import __version__

COMMAND = [sys.executable, '-m', 'legged_dynamics.cli']


def run(*arguments, **options):
    options = {'stdout': subprocess.PIPE, 'stderr': subprocess.PIPE, 'text': True, **options}
    return subprocess.run([*COMMAND, *arguments], **options)


def test_version():
    assert run('--version').stdout == f'legged-dynamics {__version__}\n'


def test_help_lists_the_commands_and_loads_none_of_their_libraries():
    result = run(env={**os.environ, 'PYTHONPROFILEIMPORTTIME': '1'})
    assert result.returncode == 0
    assert {'demo', 'init', 'check', 'calibrate', 'analyze'} <= set(result.stdout.split())
    assert 'argparse' in result.stderr
    assert 'numpy' not in result.stderr


def test_bad_input_gives_one_line():
    result = run('init', '/gone.urdf')
    assert (result.returncode, result.stdout) == (2, '')
    assert result.stderr.startswith('legged-dynamics: /gone.urdf: no such file.')
    assert result.stderr.count('\n') == 1


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = run('init', robots.example('solo_description/robots/solo12.urdf'), stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, '')


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly(tmp_path, number):
    os.mkfifo(tmp_path / 'slow.urdf')
    process = subprocess.Popen(
        [*COMMAND, 'init', tmp_path / 'slow.urdf'],
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (tmp_path / 'slow.urdf').open('w'):  # returns once the command has opened it to read
        process.send_signal(number)
    assert process.communicate() == (None, b'')
    assert process.returncode == 130
