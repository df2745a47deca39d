"""An open-loop trot: joint servos play fixed foot paths, so the feet land hard and slip."""

import math

import numpy as np

from legged_dynamics.model import Dynamics
from legged_dynamics.simulation.world import World


def open_loop_trot(robot, parameters, seconds, speed=0.2, lift=0.16, smooth=False):
    """Yield the truth of each period. `speed` is in √(g · leg length), `lift` in leg lengths.

    The servos are told the weight that each leg bears, which makes their torques step. `smooth`
    leaves that and the planned velocity out: the legs then sag, and the feet drag.
    """
    world, state = World(robot, parameters), robot.standing_state()
    dynamics = Dynamics(robot, state)
    home = dynamics.foot_positions.copy()
    diagonal = np.prod(home[:, :2] - home[:, :2].mean(axis=0), axis=1) > 0
    dt, unit = world.period / 1e9, math.sqrt(robot.leg_length / robot.gravity)
    cycle, stiffness = 2.2 * unit, 1.2 * robot.weight * robot.leg_length
    stride = speed * robot.leg_length / unit * cycle / 2
    torques = np.zeros(len(robot.joint_names))
    for step in range(round(seconds / dt)):
        truth = world.step(torques)
        yield truth
        effort = min(max(step * dt - 0.5, 0.0), 1.0)
        phase = (step * dt / cycle + diagonal / 2) % 1.0
        swing = np.minimum(2 * phase, 1.0)
        goal = home.copy()
        goal[:, 0] += (
            effort * stride * np.where(phase < 0.5, -np.cos(math.pi * swing) / 2, 1.5 - 2 * phase)
        )
        goal[:, 2] += effort * lift * robot.leg_length * np.sin(math.pi * swing)
        jacobian = dynamics.update(state).foot_jacobians[:, :3, 6:].reshape(-1, len(torques))
        move = np.linalg.solve(jacobian, (goal - dynamics.foot_positions).ravel())
        state.positions = state.positions + move
        error, lag = state.positions - truth.state.positions, move / dt - truth.state.velocities
        support = np.where(phase >= 0.5, 2.0, 0.0) * effort + 1.0 - effort
        weight = jacobian[2::3].T @ support * robot.weight / len(home)
        if smooth:
            lag, weight = -truth.state.velocities, 0.0
        torques = stiffness * (error + 0.1 * unit * lag) - weight
