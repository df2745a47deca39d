"""Parameters of the simulator."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SimulatorParameters:
    pass
