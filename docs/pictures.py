"""Makes the README's pictures from one simulated walk of the Go2: `make pictures`."""

import copy
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import mujoco
import numpy as np
import pinocchio as pin
import trimesh
from PIL import Image, ImageDraw, ImageFont

from legged_dynamics.arrays import Array
from legged_dynamics.estimation.estimate import Estimate
from legged_dynamics.model import Robot, load_robot
from legged_dynamics.model.packages import locate
from legged_dynamics.parameters import load_parameters
from legged_dynamics.recording.analysis import analyze
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.plots import BLUE, DARK, RED
from legged_dynamics.recording.replay import Replay
from legged_dynamics.recording.writer import write_bag
from legged_dynamics.simulation.closed_loop import simulate
from legged_dynamics.simulation.course import course

IMAGES = Path(__file__).with_name('images')
WIDTH, HEIGHT, SCALE = 720, 400, 2  # drawn at `SCALE` times the size, for smooth edges
FRAME = 60_000_000  # ns
SHOWN = range(1_200_000_000, 13_500_000_000)
GREEN = '#009e73'
STAGE = f"""
<mujoco>
  <statistic extent="2"/>
  <visual>
    <global offwidth="{SCALE * WIDTH}" offheight="{SCALE * HEIGHT}" fovy="24"/>
    <headlight ambient=".55 .55 .55" diffuse="0 0 0" specular="0 0 0"/>
    <quality offsamples="0" shadowsize="4096"/>
    <map znear=".9" shadowscale=".1"/>
  </visual>
  <asset>
    <texture name="tiles" type="2d" builtin="flat" mark="edge" width="128" height="128"
      rgb1="1 1 1" rgb2="1 1 1" markrgb=".8 .83 .86"/>
    <material name="tiles" texture="tiles" texrepeat="8 8" texuniform="true"/>
  </asset>
  <worldbody>
    <light pos="9.8 -11.5 60" dir="-.15 .2 -1" cutoff="20" exponent="0"
      diffuse=".44 .44 .44" specular="0 0 0"/>
    <geom type="plane" size="8 8 1" material="tiles"/>
  </worldbody>
</mujoco>
"""


@dataclass
class Moment:
    """What the estimator made of one sample."""

    configuration: Array
    com: Array
    cop: Array | None
    feet: Array
    forces: Array


class Camera:
    """Renders a robot's visual meshes, which MuJoCo cannot read by itself."""

    def __init__(self, robot: Robot, centre: Array) -> None:
        self._robot, self._data = robot, robot.model.createData()
        folder = str(locate('package://example-robot-data').parent)
        self._visuals = pin.buildGeomFromUrdfString(
            robot.model, robot.urdf, pin.VISUAL, package_dirs=[folder]
        )
        spec = mujoco.MjSpec.from_string(STAGE)
        for visual in self._visuals.geometryObjects:
            # Pinocchio's own copy of a mesh in several materials has the wrong triangles.
            mesh = trimesh.load(visual.meshPath, force='mesh')
            vertices, faces = mesh.vertices.ravel(), mesh.faces.ravel()
            spec.add_mesh(name=visual.name, uservert=vertices, userface=faces)
            shade = [0.25] * 3 if 'foot' in visual.name else [0.66, 0.7, 0.76]
            spec.worldbody.add_body(mocap=True).add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH, meshname=visual.name, contype=0, rgba=[*shade, 1]
            )
        model = spec.compile()
        self._world = mujoco.MjData(model)
        self._renderer = mujoco.Renderer(model, SCALE * HEIGHT, SCALE * WIDTH)
        self._view = view = mujoco.MjvCamera()
        view.lookat, view.distance, view.azimuth, view.elevation = centre, 3.6, 148, -21

    def picture(self, configuration: Array) -> Image.Image:
        pin.forwardKinematics(self._robot.model, self._data, configuration)
        for index, visual in enumerate(self._visuals.geometryObjects):
            pose = pin.SE3ToXYZQUAT(self._data.oMi[visual.parentJoint] * visual.placement)
            self._world.mocap_pos[index], self._world.mocap_quat[index] = (
                pose[:3],
                pose[[6, 3, 4, 5]],
            )
        mujoco.mj_fwdPosition(self._renderer.model, self._world)
        self._renderer.update_scene(self._world, self._view)
        return Image.fromarray(self._renderer.render())

    def pixels(self, points: Array) -> list[tuple[float, float]]:
        """Return where points of the world lie in the last picture."""
        eye, other = self._renderer.scene.camera
        axes = np.array([np.cross(eye.forward, eye.up), -eye.up, eye.forward])
        seen = (np.reshape(points, (-1, 3)) - (eye.pos + other.pos) / 2) @ axes.T
        flat = seen[:, :2] / seen[:, 2:] * eye.frustum_near / eye.frustum_top * HEIGHT
        return list(map(tuple, (flat + np.array([WIDTH, HEIGHT])) * SCALE / 2))

    def close(self) -> None:
        self._renderer.close()


def frame(camera: Camera, robot: Robot, moments: list[Moment], stage: str) -> Image.Image:
    """Draw the last moment, and the trail of those before it."""
    now = moments[-1]
    image = camera.picture(now.configuration)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(15 * SCALE)

    def dot(centre: tuple[float, float], colour: str) -> None:
        draw.circle(centre, 6 * SCALE, colour, 'white', SCALE)

    trail = [moment.cop for moment in moments if moment.cop is not None]
    draw.line(camera.pixels(trail), RED, SCALE)
    draw.line(camera.pixels([moment.com for moment in moments]), BLUE, SCALE)
    for foot, force in zip(now.feet, now.forces, strict=True):
        draw.line(camera.pixels([foot, foot + 0.4 * force / robot.weight]), GREEN, 3 * SCALE)
    if now.cop is not None:
        draw.line(camera.pixels([now.cop, now.com]), DARK, SCALE)
        dot(*camera.pixels(now.cop), RED)
    dot(*camera.pixels(now.com), BLUE)
    legend = {'centre of mass': BLUE, 'centre of pressure': RED, 'contact forces': GREEN}
    for row, (label, colour) in enumerate(legend.items(), 1):
        dot((20 * SCALE, 22 * row * SCALE), colour)
        draw.text((34 * SCALE, 22 * row * SCALE), label, DARK, font, 'lm')
    corner = (WIDTH - 14) * SCALE, (HEIGHT - 16) * SCALE
    draw.text(corner, f'Estimates on a simulated Go2: {stage}', DARK, font, 'rm')
    return image.reduce(SCALE)


def animate(robot: Robot, moments: list[Moment], stages: list[str]) -> None:
    path = np.array([moment.com for moment in moments])
    camera = Camera(robot, (path.min(axis=0) + path.max(axis=0)) * [0.5, 0.5, 0.15])
    frames = [frame(camera, robot, moments[: i + 1], stage) for i, stage in enumerate(stages)]
    camera.close()
    # One palette and no dithering, so that a frame stores only the pixels that changed.
    palette = frames[-1].quantize(48, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(
        IMAGES / 'walk.gif',
        save_all=True,
        append_images=rest,
        duration=FRAME // 10**6,
        loop=0,
        optimize=True,
    )


def photograph(page: Path) -> None:
    options = ['--headless', '--no-sandbox', '--disable-gpu', '--disable-background-networking']
    options += ['--hide-scrollbars', '--window-size=1400,1620', '--virtual-time-budget=10000']
    options += [f'--user-data-dir={page.parent}/profile', f'--screenshot={IMAGES}/report.png']
    subprocess.run(['chromium', *options, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    parameters = load_parameters('go2')
    robot = load_robot(parameters)
    moments: list[Moment] = []

    def keep(estimate: Estimate) -> None:
        if estimate.stamp % FRAME == 0 and estimate.stamp in SHOWN:
            state, feet = estimate.state, estimate.dynamics.foot_positions
            pose = robot.configuration(state.positions, state.base_pose)
            arrays = pose, estimate.com, estimate.cop, feet, estimate.wrenches[:, :3]
            moments.append(Moment(*copy.deepcopy(arrays)))

    ticks = list(simulate(robot, parameters, course(robot), keep))
    IMAGES.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, 'go2', 'bag')
        write_bag(folder, ((m, tick.truth.stamp) for tick in ticks for m in tick.messages))
        with Bag(folder) as bag:
            analyze(Replay(bag, parameters), folder.parent)
        photograph(folder.parent / 'report.html')
    shown = [tick for tick in ticks if tick.truth.stamp % FRAME == 0 and tick.truth.stamp in SHOWN]
    animate(robot, moments, [tick.stage.name for tick in shown])


if __name__ == '__main__':
    main()
