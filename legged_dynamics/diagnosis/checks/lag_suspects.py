"""Wrenches whose stamps are wrong in a way that their arrival times do not show."""

from collections.abc import Iterator

import numpy as np

from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.blocks import BLOCK
from legged_dynamics.diagnosis.checks.findings import Fault
from legged_dynamics.diagnosis.checks.wrench_suspects import foot_groups
from legged_dynamics.sensing.wire import SECOND

LEAST, MOST = 2, 25  # blocks; a real sensor's filter delays it by less
REMOVED = 0.5  # of the residual's mean square, in the row where it shows most


def lag_suspects(balance: Balance) -> Iterator[Suspect]:
    """Try the lag at which the loads best match the feet's stance."""
    loads, stance = np.linalg.norm(balance.forces, axis=2), balance.motion.stance
    stance = stance - stance.mean(axis=0)
    lags, blocks = np.arange(-MOST, MOST + 1), np.arange(len(loads))
    later = (blocks + lags[:, None]).clip(0, len(loads) - 1)
    matches = np.einsum('lbf,bf->lf', loads[later], stance) * (1 - abs(lags[:, None]) / MOST / 10)
    for feet in foot_groups(balance.robot):
        best = int(matches[:, feet].sum(axis=1).argmax())
        held = max(balance.signals.sensors.wrenches[foot].period for foot in feet) / SECOND
        if abs(lags[best]) < LEAST + held // BLOCK or balance.steady(feet):
            continue
        error = balance.wrenches[:, feet] - balance.wrenches[later[best]][:, feet]
        change = balance.view(np.einsum('bfni,bfi->bn', balance.sensor_jacobians[:, feet], error))
        before, after = (
            (x * x).mean(axis=0) for x in (balance.residual, balance.residual + change)
        )
        if after[before.argmax()] < REMOVED * before.max():
            yield Suspect(change, 1, [_fault(balance, feet, lags[best] * BLOCK)])


def _fault(balance: Balance, feet: list[int], lag: float) -> Fault:
    topic = balance.signals.sensors.wrenches[feet[0]].topic
    subject, what = (
        ('feet', 'The wrenches') if len(feet) > 1 else (topic, f'The wrenches on {topic}')
    )
    side = 'later' if lag > 0 else 'earlier'
    evidence = f'{what} are stamped about {abs(lag):.2f} s {side} than the steps that cause them.'
    advice = 'Publish each input at once, stamped with the time of its measurement.'
    return Fault('skewed_stamps', subject, evidence, advice)
