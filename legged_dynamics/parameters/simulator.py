"""Parameters of the simulator."""

from dataclasses import dataclass, field

from legged_dynamics.parameters.schema import parameter

STAGES = ('stand', 'forward', 'turn', 'push', 'stop')


@dataclass(frozen=True)
class GroundParameters:
    friction: float | None = parameter(
        None,
        'Its true friction coefficient. By default 0.2 above `friction_coefficient`.',
        low=0.01,
        high=10.0,
    )
    softness: float = parameter(
        0.01,
        "The contacts' time constant. Feet sink by its square.",
        unit='s',
        low=0.002,
        high=0.1,
    )
    step_height: float = parameter(
        0.0, 'Height of a step across the way. Negative goes down.', unit='m', low=-1.0, high=1.0
    )
    step_distance: float = parameter(
        1.0, 'How far ahead that step is.', unit='m', low=0.0, high=100.0
    )


@dataclass(frozen=True)
class PushParameters:
    times: tuple[float, ...] = parameter((), 'When the base is pushed.', unit='s', low=0.0)
    velocity: tuple[float, ...] = parameter(
        (0.0, 0.3),
        "A push's impulse over the robot's mass: forward, then to the left.",
        unit='m/s',
        lengths=(2,),
        low=-100.0,
        high=100.0,
    )
    duration: float = parameter(0.1, 'How long a push lasts.', unit='s', low=0.001, high=1000.0)


@dataclass(frozen=True)
class SensorParameters:
    velocities: bool = parameter(True, 'Whether joint states carry velocities.')
    efforts: bool = parameter(True, 'Whether joint states carry efforts.')
    feet: str = parameter(
        'wrench',
        'What each foot measures. `one_axis` gives the normal force alone.',
        choices=('wrench', 'one_axis', 'none'),
    )
    imu: str = parameter(
        'orientation',
        'The kind of IMU. `raw` gives no orientation.',
        choices=('orientation', 'raw', 'none'),
    )
    imu_link: str = parameter('', 'The link that carries the IMU. By default the base.')
    odometry: bool = parameter(False, "Whether the base's pose and twist are published.")
    delay: float = parameter(
        0.0, 'How long after its stamp a sample is sent.', unit='s', low=0.0, high=0.1
    )


@dataclass(frozen=True)
class NoiseParameters:
    scale: float = parameter(
        1.0, 'Multiplies every standard deviation below. 0 gives exact sensors.', low=0, high=100
    )
    position: float = parameter(2e-4, 'On joint positions.', unit='rad', low=0.0)
    velocity: float = parameter(0.05, 'On joint velocities.', unit='rad/s', low=0.0)
    effort: float = parameter(0.008, 'On efforts, per kg of robot.', unit='N·m/kg', low=0.0)
    force: float = parameter(0.05, 'On foot forces, per kg of robot.', unit='N/kg', low=0.0)
    moment: float = parameter(0.001, 'On foot moments, per kg of robot.', unit='N·m/kg', low=0.0)
    orientation: float = parameter(0.002, "On the IMU's orientation.", unit='rad', low=0.0)
    gyroscope: float = parameter(0.005, 'On angular velocity.', unit='rad/s', low=0.0)
    accelerometer: float = parameter(0.05, 'On acceleration.', unit='m/s²', low=0.0)
    gyroscope_bias: float = parameter(0.002, 'Drawn once for a run.', unit='rad/s', low=0.0)
    accelerometer_bias: float = parameter(0.05, 'Drawn once for a run.', unit='m/s²', low=0.0)
    odometry_pose: float = parameter(5e-4, "On odometry's pose.", unit='m or rad', low=0.0)
    odometry_twist: float = parameter(0.01, "On odometry's twist.", unit='m/s or rad/s', low=0.0)


@dataclass(frozen=True)
class SimulatorParameters:
    rate: float = parameter(
        500.0, 'Of the sensors and the controller.', unit='Hz', low=100.0, high=10000.0
    )
    seed: int = parameter(0, "Seeds the sensors' noise.", low=0, high=2**32)
    course: tuple[str, ...] = parameter(
        (),
        'Stages to walk, after which the simulator ends. With none it runs until it is stopped, '
        'and you steer.',
        choices=STAGES,
    )
    plan_lag: float = parameter(
        0.004, 'How old a plan is when the controller takes it up.', unit='s', low=0.0, high=0.1
    )
    patience: float = parameter(
        30.0,
        'How long to wait for an estimate or a plan, in wall time, before failing.',
        unit='s',
        low=0.1,
        high=1e6,
    )
    speed: float = parameter(
        1.0, 'The most simulated seconds to a real one.', low=0.001, high=1000.0
    )
    viewer: bool = parameter(False, "Show the robot in MuJoCo's viewer, which needs a display.")
    await_audience: bool = parameter(
        False, 'Start only once `simulator/com` has a subscriber, so that it misses nothing.'
    )
    ground: GroundParameters = field(default_factory=GroundParameters)
    push: PushParameters = field(default_factory=PushParameters)
    sensors: SensorParameters = field(default_factory=SensorParameters)
    noise: NoiseParameters = field(default_factory=NoiseParameters)
