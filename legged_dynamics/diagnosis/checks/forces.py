"""Wrenches, efforts and the model against each other: the explanation that fits best is named."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from legged_dynamics.diagnosis.checks.balance import Balance, Suspect
from legged_dynamics.diagnosis.checks.body_suspects import BodySuspects
from legged_dynamics.diagnosis.checks.effort_suspects import EffortSuspects
from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.motion import Motion
from legged_dynamics.diagnosis.checks.wrench_suspects import WrenchSuspects

CLEAR = 2.5  # the fall in cost that singles a suspect out: a row's residual about halved
FREEDOM = 0.96  # what each fitted number leaves of a suspect's merit
RIVAL = 0.93  # of the best merit: a suspect with more is mentioned too
ROUNDS = 3  # of honest errors that are taken out before giving up
HANGING = 0.05  # weights: feet that carry less are not standing


def balance_of_forces(motion: Motion) -> Results:
    signals, robot = motion.signals, motion.robot
    wrenches, efforts = signals.wrenches is not None, signals.efforts is not None
    if not (wrenches and efforts) and not (robot.floating and (wrenches or efforts)):
        need = 'wrenches or efforts' if robot.floating else 'both, on a fixed base'
        yield f'Wrenches, efforts and mass against each other: that takes {need}.'
        return
    balance = Balance(motion)
    unloaded = 'Wrenches, efforts and mass: the robot did not stand on its feet alone.'
    if not wrenches and abs(balance.carried) < HANGING:
        yield unloaded
        return
    families: list[Iterable[Suspect]] = [WrenchSuspects(balance)] if wrenches else []
    if efforts:
        families.append(joints := EffortSuspects(balance))
    if robot.floating:
        families.append(BodySuspects(balance))
    if faults := _explain(balance, families):
        yield from faults
        return

    if not robot.floating:
        yield 'Mass and CoM: the stand carries an unknown part of the weight.'
    elif not -2 * HANGING < balance.carried < 1.3:
        evidence = f"The feet's forces add up to {balance.carried:.0%} of the weight."
        advice = 'No single fault explains that. Check signs and units one foot at a time.'
        yield Fault('imbalance', 'robot', evidence, advice)
    elif balance.carried < 0.7:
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
        yield "Swapped feet, and the wrenches' sideways axes: they show best when feet are lifted."


def _explain(balance: Balance, families: list[Iterable[Suspect]]) -> list[Fault]:
    for _ in range(ROUNDS):
        suspects = [suspect for family in families for suspect in family]
        changes = np.stack([0 * balance.residual] + [s.change for s in suspects], axis=2)
        before, *after = balance.costs(changes)
        merits = (before - np.array(after)) * FREEDOM ** np.array([s.freedom for s in suspects])
        order = np.argsort(-merits, kind='stable')
        best, merit = suspects[order[0]], merits[order[0]]

        if merit < CLEAR:
            break
        if best.faults:
            rivals = [suspects[i] for i in order[1:] if merits[i] > RIVAL * merit]
            return [_doubted(best.faults[0], best, rivals), *best.faults[1:]]
        balance.residual = balance.residual + best.change
    return []


def _doubted(fault: Fault, best: Suspect, rivals: list[Suspect]) -> Fault:
    """Say so if another fault, of no more freedom, fits about as well."""
    for rival in rivals:
        if rival.faults and rival.freedom <= best.freedom + 0.5:
            other = rival.faults[0]
            if (other.kind, other.subject) != (fault.kind, fault.subject):
                doubt = f' The data also fit {other.kind} of {other.subject}; walking tells more.'
                return replace(fault, evidence=fault.evidence + doubt)
    return fault
