import json
import re
from pathlib import Path

import pytest
from support import robots, runs

from legged_dynamics.cli.main import main
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.writer import write_bag


@pytest.fixture(scope='module')
def flipped(tmp_path_factory):
    run, folder = runs.held(1.0), tmp_path_factory.mktemp('check') / 'bag'
    run.feet['RL_foot'].numbers *= -1
    write_bag(folder, run.messages())
    return str(folder)


def test_a_fault_exits_1_and_is_printed_as_json(flipped, capsys):
    assert main(['check', flipped, '--config', 'go2', '--json']) == 1
    (fault,) = json.loads(capsys.readouterr().out)['faults']
    assert (fault['kind'], fault['subject']) == ('wrench_sign', 'RL_foot')
    assert 'wrench.RL_foot.scale: -1' in fault['message']


def test_the_printed_cure_is_a_config_that_makes_it_exit_0(flipped, tmp_path, capsys):
    assert main(['check', flipped, '--config', 'go2']) == 1
    printed = capsys.readouterr().out
    config = tmp_path / 'cured.yaml'
    config.write_text(printed[printed.index('/**:') :])
    urdf = robots.parameters('go2').urdf
    assert main(['check', flipped, '--config', str(config), '--urdf', urdf]) == 0
    assert 'Not tested:' in capsys.readouterr().out


def test_it_exits_2_with_one_line_if_it_cannot_run(tmp_path, capsys):
    write_bag(tmp_path / 'short', runs.held(0.1).messages())
    for bag, word in ('absent', 'no such file'), ('short', 'too little data'):
        assert main(['check', str(tmp_path / bag), '--config', 'go2']) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert word in line


def test_the_manuals_example_runs(flipped, capsys):
    page = (Path(__file__).parents[2] / 'docs' / 'troubleshooting.md').read_text('utf-8')
    with Bag(flipped) as bag:
        names = {'robot': robots.robot('go2'), 'parameters': robots.parameters('go2'), 'bag': bag}
        exec(re.search(r'```python\n(.*?)```', page, re.DOTALL)[1], names)
    assert capsys.readouterr().out.startswith('wrench_sign RL_foot')
