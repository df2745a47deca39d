"""Parameters of the bridge from Unitree's LowState."""

from dataclasses import dataclass

from legged_dynamics.parameters.schema import parameter


@dataclass(frozen=True)
class UnitreeParameters:
    topic: str = parameter('lowstate', 'The LowState topic, of `unitree_go` or `unitree_hg`.')
    motors: tuple[str, ...] = parameter(
        (),
        "The URDF's joint for each entry of `motor_state`, with `''` for one that is unused. "
        'By default the order of Unitree whose names the URDF has.',
    )
    stamps: str = parameter(
        'auto',
        "Where a sample's time comes from. `tick` is the robot's millisecond counter as it is, "
        "`arrival` this computer's clock, and `auto` the counter moved onto that clock.",
        choices=('auto', 'tick', 'arrival'),
    )
