"""The peers of `benchmarks.replan`, which runs this file in an environment of their own.

Each builds and solves a biped's next 32 steps of 50 ms, with the CoP in the support and the
capture point ending on the last foot. Neither moves footholds or plans swings. For each line on
its input, this prints one of median times in seconds, as JSON.
"""

import json
import statistics
import sys
import time

import numpy as np
import placo
import qpmpc

STEPS, INTERVAL = 32, 0.05
FREQUENCY = (9.81 / 0.88) ** 0.5
SOLE, MARGIN = np.array([0.105, 0.065]), 0.02  # half its length and width
COM = np.array([0.0, 0.0])
VELOCITIES = {'calm': np.array([0.0, 0.0]), 'pushed': np.array([0.1, -0.25])}

# The corners of the support at each step: both feet, then three steps of 0.6 s.
FEET = [np.array([0.12 * max(k - 1, 0), 0.1 * (-1) ** k]) for k in range(4)]
DOWN = [FEET[0:2]] * 6 + [FEET[1:2]] * 10 + [FEET[1:3]] * 2 + [FEET[2:3]] * 10 + [FEET[2:4]] * 2
DOWN += [FEET[3:4]] * (STEPS - len(DOWN))
LOWS = np.array([np.min(feet, axis=0) - SOLE for feet in DOWN])
HIGHS = np.array([np.max(feet, axis=0) + SOLE for feet in DOWN])
CLOCKWISE = [
    [np.array(corner) for corner in ((x0, y0), (x0, y1), (x1, y1), (x1, y0))]
    for (x0, y0), (x1, y1) in zip(LOWS, HIGHS, strict=True)
]


def with_placo(velocity):
    problem = placo.Problem()
    pendulum = placo.LIPM(problem, INTERVAL, STEPS, 0.0, COM, velocity, np.zeros(2))
    for step, polygon in enumerate(CLOCKWISE):
        cop = pendulum.zmp(step + 1, FREQUENCY**2)
        problem.add_constraint(placo.PolygonConstraint.in_polygon_xy(cop, polygon, MARGIN))
    problem.add_constraint(pendulum.dcm(STEPS, FREQUENCY) == FEET[-1])
    problem.solve()
    return pendulum.get_trajectory()


def with_qpmpc(velocity):
    t, cop = INTERVAL, np.array([1.0, 0.0, -1 / FREQUENCY**2])
    transition = np.array([[1, t, t**2 / 2], [0, 1, t], [0, 0, 1]])
    jerk, sides = np.array([[t**3 / 6], [t**2 / 2], [t]]), np.array([cop, -cop])
    plans = []
    for axis in range(2):
        problem = qpmpc.MPCProblem(
            transition_state_matrix=transition,
            transition_input_matrix=jerk,
            ineq_state_matrix=sides,
            ineq_input_matrix=None,
            ineq_vector=list(np.column_stack((HIGHS[:, axis], -LOWS[:, axis])) - MARGIN),
            nb_timesteps=STEPS,
            terminal_cost_weight=1.0,
            stage_state_cost_weight=None,
            stage_input_cost_weight=1e-3,
            initial_state=np.array([COM[axis], velocity[axis], 0.0]),
            goal_state=np.array([FEET[-1][axis], 0.0, 0.0]),
        )
        plans.append(qpmpc.solve_mpc(problem, solver='proxqp'))
        if plans[-1].is_empty:
            raise RuntimeError('qpmpc found no plan')
    return plans


def median_time(plan, velocity, repeats=25):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        plan(velocity)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


if __name__ == '__main__':
    for _ in sys.stdin:
        times = {
            name: {case: median_time(plan, velocity) for case, velocity in VELOCITIES.items()}
            for name, plan in (('PlaCo', with_placo), ('qpmpc', with_qpmpc))
        }
        print(json.dumps(times), flush=True)
