"""The page: its size, its words, and what a browser makes of it."""

import base64
import html
import json
import re
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support import urdfs
from support.bags import START, simulated

from legged_dynamics.diagnosis.checks import Findings
from legged_dynamics.diagnosis.model_errors import MEASURES
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters
from legged_dynamics.recording.analysis import analyze
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.replay import Replay
from legged_dynamics.recording.report import Report
from legged_dynamics.recording.table import Block, column_names
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.sensing.wire import SECOND
from legged_dynamics.simulation.course import Stage
from legged_dynamics.status import Level, Status

HEALTH = [Status('sources', Level.OK, '', dict.fromkeys(['base', 'forces', 'torques'], 'any'))]
MARKUP = '</script><b>%{x}&amp;"é'


def block(robot, start, rows, period=SECOND // 100):
    """Return rows in which the robot stands and every joint moves slowly, far from its limits."""
    groups = {
        name: np.full((rows, len(names)), 0.5) for name, names in column_names(robot).items()
    }
    groups['position'][:] = robot.standing
    stamps = list(range(START + start * period, START + (start + rows) * period, period))
    measures = {row: dict.fromkeys(MEASURES, 1.0) for row in range(0, rows, 100)}
    return Block(stamps, groups, np.ones(rows, bool), measures)


def written(report, path):
    verdicts = report.write(path, Findings([], []), [], HEALTH, [])
    return verdicts, path.read_text('utf-8')


def column(page, name):
    data = json.loads(re.search(r'id="plots"[^>]*>(.*?)</script>', page)[1])
    return [np.frombuffer(base64.b64decode(text), '<f4') for text in data['estimates'][name]]


def test_an_hour_of_sixty_joints_fits_in_ten_megabytes_with_its_peaks(tmp_path):
    arm = [(f'arm{n}', '0 0 0.01', urdfs.Z, (-3, 3)) for n in range(48)]
    feet = [f'{leg}_foot' for leg in ('FL', 'FR', 'HL', 'HR')]
    robot = urdfs.load(urdfs.quadruped(urdfs.chain('base', *arm)), feet=feet)
    assert len(robot.joint_names) == 60
    report, held = Report(robot, 'hour'), []
    tracemalloc.start()
    for start in range(0, 360_000, 3000):
        rows = block(robot, start, 3000)
        if start == 123_000:
            rows.groups['effort'][457, 7], rows.groups['force'][458, 2] = -47.0, 987.0
        report.add(rows)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    verdicts, page = written(report, tmp_path / 'report.html')

    assert held[-1] - held[1] < 100_000
    assert (tmp_path / 'report.html').stat().st_size < 10_000_000
    [time], (least, _) = column(page, 'time'), column(page, f'effort.{robot.joint_names[7]}')
    assert least.min() == -47.0
    assert time[least.argmin()] == pytest.approx(1234.57, abs=3.0)
    assert column(page, 'force.FL_foot.z')[1].max() == 987.0
    assert verdicts[2].details == [
        f'{robot.joint_names[7]} reached 94% of its limit in torque (-47 N·m at 1234.57 s).'
    ]


def test_each_kind_of_limit_is_named_and_a_joint_resting_on_its_stop_is_not(tmp_path):
    robot = urdfs.load(urdfs.quadruped())
    rows, report = block(robot, 0, 100), Report(robot, 'bag')
    groups = rows.groups
    groups['effort'][:, 0], groups['torque'][10, 0] = np.nan, 45.0
    groups['torque'][10, 4] = 60.0  # an estimate does not count where there is a measurement
    groups['velocity'][20, 1] = -30.0
    groups['position'][30, 2] = -0.52
    groups['position'][:, 5], groups['velocity'][:, 5] = -0.5, 0.0
    report.add(rows)
    assert written(report, tmp_path / 'report.html')[0][2].details == [
        'FL_hip_joint reached 90% of its limit in estimated torque (45 N·m at 0.10 s).',
        'FL_thigh_joint reached 150% of its limit in speed (-30 rad/s at 0.20 s).',
        'FL_shin_joint came close to a stop (-0.52 rad at 0.30 s).',
    ]


def test_time_runs_on_when_the_stamps_jump_back(tmp_path):
    robot = urdfs.load(urdfs.quadruped())
    report = Report(robot, 'bag')
    report.add(block(robot, 0, 101))
    report.add(block(robot, 0, 101))
    _, page = written(report, tmp_path / 'report.html')
    [time] = column(page, 'time')
    assert (np.diff(time) >= 0).all()
    assert time[-1] == pytest.approx(2.0)
    assert 'The stamps jump back once' in page


@pytest.fixture(scope='module')
def seen(tmp_path_factory):
    """Return what `visitor.js` finds in the report of a robot with markup in its names."""
    browser = shutil.which('chromium') or pytest.skip('chromium is not installed')
    folder = tmp_path_factory.mktemp('report')
    text = urdfs.quadruped().replace('FL_', html.escape(MARKUP))
    text = text.replace('name="test"', f'name="{html.escape(MARKUP)}"')
    parameters = load_parameters(None, {'robot_description': text})
    _, messages = simulated(load_robot(parameters), parameters, [Stage(1.5, (0.3, 0.0, 0.0))])
    write_bag(folder / '<i>bag', messages)
    with Bag(folder / '<i>bag') as bag:
        analyze(Replay(bag, parameters), folder)
    page, visitor = folder / 'report.html', Path(__file__).with_name('visitor.js').read_text()
    text = page.read_text('utf-8').replace('<body>', f'<body><script>{visitor}</script>', 1)
    page.write_text(text, 'utf-8')
    options = ['--headless', '--no-sandbox', '--disable-gpu', '--disable-background-networking']
    options += [f'--user-data-dir={folder}/profile', '--window-size=1400,1200']
    command = [browser, *options, '--virtual-time-budget=60000', '--dump-dom', page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, encoding='utf-8').stdout
    return json.loads(html.unescape(re.search(r'data-seen="(.*?)"', dom)[1]))


def test_every_chart_is_drawn_with_no_error_and_no_request(seen):
    assert seen['errors'] == seen['requests'] == seen['empty'] == []
    titles = set(seen['titles'])
    assert {'Gait', 'Vertical force', 'From above', 'HR_shin_joint'} <= titles
    assert {f'A{number}' for number in range(1, 7)} <= {title[:2] for title in titles}
    assert {'measured', 'estimated', 'CoM', 'CoP', 'LIP'} <= set(seen['legends'])


def test_the_verdicts_come_before_the_plots(seen):
    assert seen['sections'][0] == 'verdicts'
    assert seen['headlines'][0] == 'No fault found.'
    assert len(seen['headlines']) == 3


def test_names_stay_text(seen):
    assert seen['heading'] == f'{MARKUP} report0/<i>bag'
    assert f'{MARKUP}hip_joint' in seen['titles']
    assert f'{MARKUP}foot' in seen['legends']


def test_dragging_across_one_plot_zooms_them_all_until_the_button_resets_them(seen):
    [(start, end)] = seen['zoomed']
    assert 0.3 < start < end < 1.1
    assert seen['reset'] == [[0, pytest.approx(1.5, abs=0.01)]]
