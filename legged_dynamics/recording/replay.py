"""A bag together with the robot in it: what a command needs to run the pipeline."""

from collections.abc import Iterator, Mapping

from legged_dynamics.errors import BagError
from legged_dynamics.model import load_robot
from legged_dynamics.parameters import Parameters, updated
from legged_dynamics.recording.bag import Bag
from legged_dynamics.sensing.drivers import wired
from legged_dynamics.sensing.unitree import Bridge, low_state_topic
from legged_dynamics.sensing.wire import Record


class Replay:
    """With no URDF among the parameters, the robot is the bag's `robot_description`.

    A LowState of Unitree's is read as the messages that the bridge node would make of it.
    """

    def __init__(self, bag: Bag, parameters: Parameters) -> None:
        if not (parameters.urdf or parameters.robot_description):
            if not (text := bag.robot_description()):
                raise BagError(
                    f'{bag.path}: no {bag.resolve("robot_description")} in it. '
                    'Name the robot with --config or --urdf.'
                )
            parameters = updated(parameters, {'robot_description': text})
        self._low_state = low_state_in(bag, parameters)
        if self._low_state:
            parameters = updated(parameters, {'driver': 'unitree'})
        self.bag, self.robot = bag, load_robot(parameters)
        self.parameters = wired(self.robot, parameters)

    @property
    def notes(self) -> list[str]:
        """What the user should know of the bag, in sentences."""
        return self.bag.notes

    def messages(self, topics: Mapping[str, str]) -> Iterator[Record]:
        """Yield `Pipeline.receive`'s arguments for `Pipeline.topics`."""
        if not self._low_state:
            return self.bag.messages(topics)
        bridge = Bridge(self.robot, self.parameters, self.bag.topics[self._low_state].type)
        return bridge.relay(self._low_state, self.bag.messages, topics)


def low_state_in(bag: Bag, parameters: Parameters) -> str:
    """Return the LowState topic that stands in for the joint states of a bag, if any."""
    if parameters.driver != 'unitree' and bag.resolve(parameters.joints.topic) in bag.topics:
        return ''
    types = {name: topic.type for name, topic in bag.topics.items()}
    return low_state_topic(types, bag.resolve(parameters.unitree.topic))
