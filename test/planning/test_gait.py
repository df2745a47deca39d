import pytest
from support.pendulum import robot, settings

from legged_dynamics.errors import ConfigError
from legged_dynamics.planning import Planner
from legged_dynamics.planning.gait import choose_gait

# Front left, front right, then each pair behind.
PAIRS = [complex(-pair, side) for pair in range(4) for side in (1, -1)]


def gait(legs, time_constant=0.2, **values):
    return choose_gait(settings(**values).planner, PAIRS[:legs], False, time_constant)


@pytest.mark.parametrize(
    ('legs', 'groups'),
    [
        (1, set()),
        (2, {(0,), (1,)}),
        (3, {(0,), (1,), (2,)}),
        (4, {(0, 3), (1, 2)}),
        (6, {(0, 3, 4), (1, 2, 5)}),
        (8, {(0, 3, 4, 7), (1, 2, 5, 6)}),
    ],
)
def test_the_default_suits_the_number_of_legs(legs, groups):
    assert set(gait(legs).groups) == groups


def test_a_crawl_moves_one_foot_at_a_time_from_back_to_front():
    crawl = gait(4, gait='crawl')
    assert crawl.groups == ((2,), (0,), (3,), (1,))
    assert crawl.swing < min(crawl.delays)


def test_timing_scales_with_the_pendulum():
    assert gait(4, 0.4).cycle == pytest.approx(2 * gait(4, 0.2).cycle)


def test_a_custom_gait_has_its_offsets_and_duty_factor():
    custom = gait(4, gait='custom', phase_offsets=[0, 0.5, 0.8, 1], duty_factor=0.6, step_time=0.4)
    assert custom.groups == ((0, 3), (1,), (2,))
    assert custom.delays == pytest.approx((0.24, 0.6, 0.36))
    assert custom.swing == pytest.approx(0.48)


@pytest.mark.parametrize(
    ('values', 'message'),
    [
        ({'gait': 'tripod'}, '4 legs cannot'),
        ({'gait': 'custom', 'phase_offsets': [0, 0.5]}, 'one number per foot'),
        ({'gait': 'custom', 'phase_offsets': [0, 0, 0, 0]}, 'no foot on the ground'),
        ({'duty_factor': 0.4}, 'no foot on the ground'),
        ({'height': 2.0}, 'legs cannot hold'),
        ({'step_width': 0.02}, 'the feet touch'),
    ],
)
def test_what_the_robot_cannot_do_is_refused(values, message):
    with pytest.raises(ConfigError, match=message):
        Planner(robot('go2'), settings(**values))
