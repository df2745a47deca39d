"""A bag together with the robot in it: what a command needs to run the pipeline."""

from collections.abc import Iterator, Mapping

from legged_dynamics.errors import BagError
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.recording.bag import Bag
from legged_dynamics.recording.storage import Record


class Replay:
    """With no URDF among the parameters, the robot is the bag's `robot_description`."""

    def __init__(self, bag: Bag, parameters: Parameters) -> None:
        if not (parameters.urdf or parameters.robot_description):
            if not (text := bag.robot_description()):
                raise BagError(
                    f'{bag.path}: no {bag.resolve("robot_description")} in it. '
                    'Name the robot with --config or --urdf.'
                )
            parameters = updated(parameters, {'robot_description': text})
        self.bag, self.parameters, self.robot = bag, parameters, load_robot(parameters)

    @property
    def notes(self) -> list[str]:
        """What the user should know of the bag, in sentences."""
        return self.bag.notes

    def messages(self, topics: Mapping[str, str]) -> Iterator[Record]:
        """Yield `Pipeline.receive`'s arguments for `Pipeline.topics`."""
        return self.bag.messages(topics)
