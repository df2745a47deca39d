"""Short sound runs to plant faults in. Each is made once, and handed out as a copy."""

from functools import cache

import numpy as np
from support import robots

from benchmarks.runs import Run
from legged_dynamics.diagnosis.checks import Checker
from legged_dynamics.recording.bag import Bag
from legged_dynamics.sensing.wire import Message
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import Stage
from legged_dynamics.simulation.sensors import Sensors
from legged_dynamics.simulation.world import World

RATE = 250  # Hz
WALKS = {'go2': Stage(2.4, (0.4, 0.0, 0.4)), 'talos': Stage(3.2, (0.2, 0.0, 0.0))}


def walk(name, **sensors):
    """Return a walk of `go2` or `talos`, with some of `simulator.sensors` changed."""
    return _walk(name, tuple(sensors.items())).copy()


def recorded(name):
    return _recorded(name).copy()


def held(seconds, disturb=None, pose=None, noise=1.0, **sensors):
    """Return a Go2 whose joints hold the standing pose. `disturb(world, time)` acts on it."""
    parameters = robots.parameters('go2', {'simulator.noise.scale': noise})
    robot = robots.robot('go2')
    world, read = World(robot, parameters), Sensors(robot, parameters.simulator).read
    if pose is not None:
        world.place(robot.standing, np.array(pose, float))
    torques, readings = np.zeros(len(robot.standing)), []
    for step in range(round(seconds * parameters.simulator.rate)):
        if disturb:
            disturb(world, step / parameters.simulator.rate)
        truth = world.step(torques)
        torques = 80 * (robot.standing - truth.state.positions) - 1.5 * truth.state.velocities
        readings.append(read(truth))
    return Run.simulated(robot, parameters, readings[::2], **sensors)


def pick_up(world, time):
    """From half a second on, a hand holds the trunk level and above its standing height."""
    data, mass = world.data, world.robot.mass
    if time > 0.5:
        error = np.array([0.0, 0.0, 0.55]) - data.qpos[:3]
        data.xfrc_applied[1, :3] = mass * (100 * error - 20 * data.qvel[:3] + [0.0, 0.0, 9.81])
        data.xfrc_applied[1, 3:] = -mass * (20 * data.qpos[4:7] + 0.4 * data.qvel[3:6])


def lean(world, time):
    world.data.xfrc_applied[1, 1] = 0.15 * world.robot.weight


ON_ITS_SIDE = (0.0, 0.0, 0.2, 0.7071, 0.0, 0.0, 0.7071)
DROPPED = (0.0, 0.0, 0.7, 0.0, 0.0, 0.0, 1.0)


@cache
def _readings(name):
    ticks = simulate(robots.robot(name), robots.parameters(name), [WALKS[name]])
    return [tick.readings for tick in ticks if tick.readings.stamp % (10**9 // RATE) == 0]


@cache
def _walk(name, sensors):
    robot, parameters = robots.robot(name), robots.parameters(name)
    return Run.simulated(robot, parameters, _readings(name), **dict(sensors))


@cache
def _recorded(name):
    robot, parameters = robots.robot(name), robots.parameters(name)
    topics = Checker(robot, parameters).topics
    with Bag(robots.shared(f'recordings/{name}/bag')) as bag:
        messages = [(Message(t, topics[t], data), at) for t, data, at in bag.messages(topics)]
    return Run.of(robot, parameters, messages)
