"""Parameters of the planner."""

from dataclasses import dataclass
from typing import Any

from legged_dynamics.parameters.schema import parameter


def _live(default: Any, description: str, unit: str, low: float, high: float) -> Any:
    return parameter(default, description, unit=unit, low=low, high=high, live=True)


@dataclass(frozen=True)
class PlannerParameters:
    gait: str = parameter(
        'auto',
        '`auto` is `walk` on two legs, `trot` on four and `tripod` on six. `custom` takes '
        '`planner.phase_offsets`.',
        choices=('auto', 'stand', 'walk', 'crawl', 'trot', 'tripod', 'custom'),
        live=True,
    )
    phase_offsets: tuple[float, ...] = _live(
        (), 'When each of `feet` lifts off in the `custom` gait.', 'cycles', 0.0, 1.0
    )
    duty_factor: float | None = _live(
        None, 'How long a foot is on the ground. By default from the gait.', 'cycles', 0.1, 0.95
    )
    step_time: float | None = _live(
        None, 'From one lift-off to the next. By default from the height.', 's', 0.1, 5.0
    )
    height: float | None = _live(
        None, "The CoM's, over the ground. By default that of the standing pose.", 'm', 0.01, 5.0
    )
    margin: float | None = _live(
        None, 'How far inside the support the CoP stays. By default from the size.', 'm', 0.0, 1.0
    )
    step_height: float | None = _live(
        None, "How high a foot swings. By default from the leg's length.", 'm', 0.0, 1.0
    )
    step_width: float | None = _live(
        None, 'Between the left and right feet. By default as when standing.', 'm', 0.01, 5.0
    )
    reach: float | None = _live(
        None,
        'How far a foot can go ahead of its standing place, which limits speed. By default from '
        "the leg's length.",
        'm',
        0.001,
        5.0,
    )
    adapt_footholds: bool = parameter(
        True, 'If false, the capture point changes neither footholds nor timing.', live=True
    )
    horizon: float = _live(
        1.6, 'A plan holds the steps that start within it. Tall robots get more.', 's', 0.5, 10.0
    )
    period: float = parameter(
        0.02, 'Between replans, in the time of `bodies`.', unit='s', low=0.001, high=0.1
    )
    stamped_cmd_vel: bool = parameter(False, '`lip_planner/cmd_vel` is a TwistStamped.')
