"""The three textbook estimators of torque and force, each given the true base state."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter
from support.recordings import rms
from support.scoring import unsettled

from legged_dynamics.model import Dynamics

CUTOFFS = (5, 10, 15, 20, 30, 45, 65, 100, 150, 250, math.inf)  # Hz


def best_errors(robot, truths, readings) -> tuple[float, float]:
    """Return the least relative RMS error in torque and in force, over methods and cut-offs."""
    skip = unsettled(truths)
    true_torques = np.array([truth.torques for truth in truths])[skip:]
    true_forces = np.array([truth.wrenches[:, :3].ravel() for truth in truths])[skip:]
    dynamics, rows = Dynamics(robot), []
    for truth, reading in zip(truths, readings, strict=True):
        state = replace(truth.state, positions=reading.positions, velocities=reading.velocities)
        d = dynamics.update(state)
        wrenches = reading.wrenches.copy()
        for wrench, foot, point in zip(wrenches, robot.feet, d.foot_positions, strict=True):
            link = d.placement(foot.frame)
            wrench[:] = (wrench.reshape(2, 3) @ link.rotation.T).ravel()
            wrench[3:] += np.cross(link.translation - point, wrench[:3])
        J = d.contact_jacobian[:, 6:]
        rows.append(
            (
                d.mass_matrix[6:],
                d.velocity,
                d.generalized_gravity[6:],
                d.bias_forces[6:],
                (d.coriolis_matrix.T @ d.velocity)[6:],
                wrenches[robot.contact_rows] @ J,
                np.linalg.pinv(J.T)[np.nonzero(robot.contact_rows)[1] < 3],
                reading.efforts,
            )
        )
    M, v, G, h, Ctv, pushed, inverse, efforts = map(np.array, zip(*rows, strict=True))
    friction = robot.losses(v[:, 6:])
    dt = (truths[1].stamp - truths[0].stamp) / 1e9

    def remainders(known) -> Iterator[np.ndarray]:
        """Yield each method's idea of the generalised force that `known` leaves unexplained."""
        yield G + friction - known
        momentum_rate = _difference(np.einsum('tij,tj->ti', M, v), dt)
        for cutoff in CUTOFFS:
            acceleration = _low_pass(_difference(v, dt), cutoff, dt)
            yield np.einsum('tij,tj->ti', M, acceleration) + h + friction - known
            yield _low_pass(momentum_rate - Ctv + G + friction - known, cutoff, dt)

    forces = (np.einsum('tij,tj->ti', inverse, r) for r in remainders(efforts))
    return (
        min(rms(torques[skip:] - true_torques) for torques in remainders(pushed))
        / rms(true_torques),
        min(rms(force[skip:] - true_forces) for force in forces) / rms(true_forces),
    )


def _difference(values: np.ndarray, dt: float) -> np.ndarray:
    return np.diff(values, axis=0, prepend=values[:1]) / dt


def _low_pass(values: np.ndarray, cutoff: float, dt: float) -> np.ndarray:
    pole = math.exp(-math.tau * cutoff * dt)
    return lfilter([1 - pole], [1, -pole], values, axis=0)
