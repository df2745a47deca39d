"""Inertias that no real body has."""

from collections.abc import Iterator

import numpy as np

from legged_dynamics.diagnosis.checks.findings import Fault
from legged_dynamics.model import Robot
from legged_dynamics.model.description import numbers

NEGLIGIBLE = 0.005  # of the robot's mass: a placeholder, whose inertia nobody filled in
ROUNDING = 0.02  # of the largest moment
WIDEST = 1.5  # leg lengths: the radius of gyration of one link


def inertias(robot: Robot) -> Iterator[Fault]:
    description = robot.description
    total = sum(map(description.mass, robot.links))
    for link in robot.links:
        if (mass := description.mass(link)) < NEGLIGIBLE * total:
            continue
        element, owner = description.links[link].find('inertial/inertia'), f"link '{link}'"
        keys = [['i' + ''.join(sorted(a + b)) for a in 'xyz'] for b in 'xyz']
        tensor = [[numbers(element, key, owner, (0.0,))[0] for key in row] for row in keys]
        least, middle, most = moments = np.linalg.eigvalsh(tensor)
        slack = ROUNDING * abs(moments).max() + 1e-8 * mass
        if least < -slack:
            why = 'one is negative'
        elif most > least + middle + slack:
            why = 'the largest exceeds the sum of the other two'
        elif most > mass * (WIDEST * robot.leg_length) ** 2:
            why = (
                f'its {mass:.3g} kg would have to lie {np.sqrt(most / mass):.2f} m from its centre'
            )
        else:
            continue
        yield Fault(
            'impossible_inertia',
            link,
            f"The principal moments of '{link}' are {least:.3g}, {middle:.3g} and {most:.3g} "
            f'kg·m², but no body of this robot can have them: {why}.',
            f"Correct the <inertia> of '{link}' in the URDF.",
        )
