"""Parameters of the planner."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlannerParameters:
    pass
