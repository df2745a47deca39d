"""Which feet swing together, in what order and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from legged_dynamics.errors import ConfigError
from legged_dynamics.parameters.planner import PlannerParameters

# The CoP is continuous, so it needs this long, in s, between a touch-down and the next lift-off.
HANDOVER = 0.01

_LEGS = {'walk': 2, 'trot': 4, 'tripod': 6}


@dataclass(frozen=True)
class Gait:
    name: str
    groups: tuple[tuple[int, ...], ...] = ()  # feet that swing together; none when standing
    delays: tuple[float, ...] = ()  # s from the previous group's lift-off to each one's
    swing: float = 0.0  # s
    cycle: float = 0.0  # s

    @property
    def stance(self) -> float:
        return self.cycle - self.swing


def choose_gait(
    parameters: PlannerParameters, places: Sequence[complex], flat: bool, time_constant: float
) -> Gait:
    """Return the gait for feet that stand at `places`, timed by the pendulum's time constant."""
    legs, name = len(places), parameters.gait
    if name == 'auto':
        paired = {count: name for name, count in _LEGS.items()}.get(legs, 'alternating')
        name = 'stand' if legs == 1 else 'crawl' if legs % 2 else paired
    if name == 'stand':
        return Gait(name)
    if _LEGS.get(name, legs) != legs or legs < (3 if name == 'crawl' else 2):
        raise ConfigError(f"'planner.gait' is {name}, which {legs} legs cannot do. Use auto.")

    offsets = _phase_offsets(name, parameters, places)
    phases = sorted(set(offsets))
    groups = tuple(tuple(f for f in range(legs) if offsets[f] == phase) for phase in phases)
    # Point feet cannot hold the pendulum, so they step before it has fallen far.
    beats, overlap = (1.8, 0.3) if name == 'crawl' else (2.0, 0.2) if flat else (1.3, 0.1)
    cycle = len(groups) * (parameters.step_time or beats * time_constant)
    gaps = [(phase - phases[index - 1]) % 1 or 1.0 for index, phase in enumerate(phases)]
    duty = parameters.duty_factor or 1 - (1 - overlap) * min(1 / len(groups), 1 - max(gaps))
    if len(groups) == 1 or duty < max(gaps) - 1e-9:
        raise ConfigError(
            "'planner.duty_factor' and 'planner.phase_offsets' leave no foot on the ground at "
            f'times. The duty factor must cover the longest gap between offsets, {max(gaps):g}.'
        )
    delays = tuple(gap * cycle for gap in gaps)
    return Gait(name, groups, delays, _clear_of_lift_offs((1 - duty) * cycle, delays), cycle)


def _phase_offsets(
    name: str, parameters: PlannerParameters, places: Sequence[complex]
) -> list[float]:
    legs = len(places)
    if name == 'custom':
        if len(parameters.phase_offsets) != legs:
            raise ConfigError(f"'planner.phase_offsets' must list one number per foot: {legs}.")
        return [round(offset, 3) % 1 for offset in parameters.phase_offsets]
    across = sorted(range(legs), key=lambda foot: -places[foot].imag)
    left, right = (
        sorted(side, key=lambda foot: places[foot].real)
        for side in (across[: legs // 2], across[legs // 2 :])
    )
    if name == 'crawl':  # a wave from back to front along each side
        return [(left + right).index(foot) / legs for foot in range(legs)]
    first = left[::2] + right[1::2]
    return [0.0 if foot in first else 0.5 for foot in range(legs)]


def _clear_of_lift_offs(swing: float, delays: tuple[float, ...]) -> float:
    """Shorten a swing that would end just as another starts."""
    lags = {lag for k in range(len(delays)) for lag in accumulate(delays[k:] + delays[:k])}
    for lag in sorted(lags, reverse=True):
        if abs(lag - swing) < HANDOVER < lag / 2:
            swing = lag - HANDOVER
    return swing
