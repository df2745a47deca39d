"""MuJoCo's own window, which follows the robot."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from legged_dynamics.errors import ConfigError, require
from legged_dynamics.simulation.world import World


@contextmanager
def viewer(world: World) -> Iterator[Callable[[], None]]:
    """Open the window, and give the function that redraws it. Closing it does not end the run."""
    mujoco, glfw = require('mujoco', 'simulation'), require('glfw', 'simulation')
    if not glfw.init():  # MuJoCo would wait for its window for ever
        raise ConfigError("There is no display for the viewer. Set 'simulator.viewer' to false.")
    # The window gets data of its own, since it writes to what it shows.
    shown, others = mujoco.MjData(world.model), set(threading.enumerate())
    window = require('mujoco.viewer', 'simulation').launch_passive(
        world.model, shown, show_left_ui=False, show_right_ui=False
    )
    window.cam.type, window.cam.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, 1
    window.cam.distance, window.cam.elevation = 4 * world.robot.leg_length, -15

    def draw() -> None:
        shown.qpos = world.data.qpos
        mujoco.mj_fwdPosition(world.model, shown)
        window.sync()

    try:
        yield draw
    finally:
        window.close()
        # A process that exits while its window is still drawing crashes.
        for thread in set(threading.enumerate()) - others:
            thread.join()
