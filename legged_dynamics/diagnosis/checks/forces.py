"""Wrenches, efforts and the model against each other: the explanation that fits best is named."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.diagnosis.checks.balance import FORCE_FLOOR, Balance, Suspect
from legged_dynamics.diagnosis.checks.blocks import rms
from legged_dynamics.diagnosis.checks.body_suspects import BodySuspects
from legged_dynamics.diagnosis.checks.effort_suspects import EffortSuspects
from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.lag_suspects import lag_suspects
from legged_dynamics.diagnosis.checks.motion import Motion
from legged_dynamics.diagnosis.checks.offset_suspects import OffsetSuspects, idle_offsets
from legged_dynamics.diagnosis.checks.wrench_suspects import WrenchSuspects

CLEAR = 2.0  # the fall in cost that singles a suspect out: a row's residual about halved
FREEDOM = 0.04  # the share of a suspect's merit that each fitted number costs
RIVAL = 0.93  # of the best merit: a suspect with more is mentioned too
ROUNDS = 3  # of honest errors that are taken out before giving up
RESTORED = 0.2  # weights, RMS
HELD, IMPOSSIBLE = 0.7, (-0.2, 1.3)  # weights on the feet


def balance_of_forces(motion: Motion) -> Results:
    signals, robot = motion.signals, motion.robot
    wrenches, efforts = signals.wrenches is not None, signals.efforts is not None
    if not (wrenches and efforts) and not (robot.floating and (wrenches or efforts)):
        need = 'wrenches or efforts' if robot.floating else 'both, on a fixed base'
        yield f'Wrenches, efforts and mass against each other: that takes {need}.'
        return
    balance = Balance(motion)
    unloaded = 'Wrenches, efforts and mass: the robot did not stand on its feet alone.'
    if not balance.stood:
        yield unloaded
        return
    families: list[Iterable[Suspect]] = []
    if wrenches:
        families += [WrenchSuspects(balance), OffsetSuspects(balance), list(lag_suspects(balance))]
    if efforts:
        families.append(joints := EffortSuspects(balance))
    if robot.floating:
        families.append(BodySuspects(balance))
    faults = _explain(balance, families)
    if wrenches and not balance.light and all(fault.subject == 'robot' for fault in faults):
        faults = list(idle_offsets(balance)) or faults
    if faults:
        yield from faults
        return

    if not robot.floating:
        yield 'Mass and CoM: the stand carries an unknown part of the weight.'
    elif not IMPOSSIBLE[0] < balance.carried < IMPOSSIBLE[1]:
        evidence = f"The feet's forces add up to {balance.carried:.0%} of the weight."
        advice = 'No single fault explains that. Check signs and units one foot at a time.'
        yield Fault('imbalance', 'robot', evidence, advice)
    elif balance.carried < HELD:
        yield unloaded
        return
    else:
        yield "The CoM's height, and the mass of single links."
    if not efforts:
        yield 'Efforts: the driver gives none, or only zeros.'
    elif idle := np.flatnonzero(signals.measured_efforts > joints.testable).tolist():
        names = ', '.join(robot.joint_names[joint] for joint in idle)
        yield f'The sign of the efforts that stayed too small: {names}.'
    if wrenches and np.ptp(motion.stance, axis=0).max() < 0.9 and robot.floating:
        yield "Swapped feet, sideways axes, and a wrench's offset against its scale: no step."


def _explain(balance: Balance, families: list[Iterable[Suspect]]) -> list[Fault]:
    # Efforts alone, on a base that only the legs follow, are doubly rough.
    rough = balance.signals.wrenches is None and balance.motion.by_imu is None
    clear = 2 * CLEAR if rough else CLEAR
    for _ in range(ROUNDS):
        suspects = [suspect for family in families for suspect in family]
        if balance.light:
            suspects = [suspect for suspect in suspects if _restores(balance, suspect)]
        if not suspects:
            break
        merits = _merits(balance, suspects)
        if merits.max() < clear:
            break
        if (best := suspects[merits.argmax()]).faults:
            return _likeliest(balance, [suspect for suspect in suspects if suspect.faults])
        balance.residual = balance.residual + best.change
    return []


def _likeliest(balance: Balance, suspects: list[Suspect]) -> list[Fault]:
    """Choose a fault. One that also happens to cancel honest errors gets half credit for those."""
    merits = _merits(balance, suspects)
    if balance.signals.wrenches is not None:
        merits += _merits(balance, suspects, forgiving=True)
    first, *others = np.argsort(-merits, kind='stable')
    best = suspects[first]
    rivals = [suspects[i] for i in others if merits[i] > RIVAL * merits[first]]
    return [_doubted(best.faults[0], best, rivals), *best.faults[1:]]


def _restores(balance: Balance, suspect: Suspect) -> bool:
    """Tell whether a unit's error, once corrected, has the feet carry the robot throughout."""
    kinds = [fault.kind for fault in suspect.faults]
    left = rms(balance.residual + suspect.change, 0)[:3] * FORCE_FLOOR
    return kinds in (['wrench_scale'], ['effort_units']) and left.max() < RESTORED


def _merits(balance: Balance, suspects: list[Suspect], forgiving: bool = False) -> Array:
    """Return each one's fall in cost, less what its fitted numbers could have bought anyway."""
    changes = np.stack([0 * balance.residual] + [suspect.change for suspect in suspects], axis=2)
    costs = balance.costs(balance.forgiven(changes) if forgiving else changes)
    rows = balance.residual.shape[1]
    price = FREEDOM * max(6 / rows, 1.0) ** 2  # a few rows are fitted by almost anything
    return (costs[0] - costs[1:]) * np.exp([-price * suspect.freedom for suspect in suspects])


def _doubted(fault: Fault, best: Suspect, rivals: list[Suspect]) -> Fault:
    """Say so if another fault, of no more freedom, fits about as well."""
    for rival in rivals:
        if rival.freedom <= best.freedom + 0.5:
            other = rival.faults[0]
            if (other.kind, other.subject) != (fault.kind, fault.subject):
                doubt = f' The data also fit {other.kind} of {other.subject}; walking tells more.'
                return replace(fault, evidence=fault.evidence + doubt)
    return fault
