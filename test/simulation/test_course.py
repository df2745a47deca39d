from types import SimpleNamespace

import numpy as np
import pytest
from support import robots

from legged_dynamics.model import State
from legged_dynamics.simulation.course import CommandedPath, Stage, course
from legged_dynamics.simulation.world import SimulationError

ARC = Stage(5.0, (0.5, 0.0, 0.5))  # on a circle of one metre


def check_arc(pose_at):
    """Check a robot whose x, y and heading are a function of time."""
    path = CommandedPath(robots.robot('go2'))
    for sample in range(1, 501):
        x, y, heading = pose_at(sample / 100)
        pose = np.array([x, y, 0.3, 0, 0, np.sin(heading / 2), np.cos(heading / 2)])
        state = State.at_rest(pose, np.zeros(12))
        path.check(ARC, SimpleNamespace(stamp=sample * 10**7, state=state))
    return path


def on_arc(time):
    angle = 0.5 * max(time, 0)
    return np.sin(angle), 1 - np.cos(angle), angle


@pytest.mark.parametrize('lag', [0.0, 1.0])
def test_a_robot_on_the_path_has_not_strayed_though_it_lags(lag):
    path = check_arc(lambda time: on_arc(time - lag))
    assert path.distance < 0.02
    assert path.heading_error < 0.02


@pytest.mark.parametrize(
    'pose_at',
    [
        lambda time: (0, 0, 0),
        lambda time: (0.5 * time, 0, 0.5 * time),
        lambda time: (*on_arc(time)[:2], 0),
        lambda time: on_arc(time / 3),
    ],
    ids=['stands', 'goes straight', 'faces one way', 'crawls'],
)
def test_a_robot_that_does_something_else_has_strayed(pose_at):
    with pytest.raises(SimulationError, match='strayed'):
        check_arc(pose_at)


def test_the_course_is_made_of_named_stages():
    stages = course(robots.robot('go2'), ['push', 'stop'])
    assert [stage.name for stage in stages] == ['push', 'stop']
    assert stages[0].push[1] > 0.2
    assert stages[1].velocity == (0, 0, 0)
