"""What `init` hears of a robot: from the start of a bag, or while it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice

from legged_dynamics.diagnosis.survey import KEPT, Heard, candidates, find_namespace
from legged_dynamics.errors import BagError, require, require_ros
from legged_dynamics.sensing import wire

READ = (wire.JOINT_STATE, wire.IMU, wire.WRENCH, wire.ODOMETRY)  # of others, the type tells all


@dataclass(frozen=True)
class Survey:
    namespace: str
    description: str  # the text of `robot_description`, if it was asked for
    topics: list[Heard]


def survey_bag(path: str, namespace: str | None, describe: bool) -> Survey:
    require('rosbags', 'bags')
    from legged_dynamics.recording.bag import Bag

    with Bag(path) as bag:
        types = {name: topic.type for name, topic in bag.topics.items()}
        bag.namespace = find_namespace(types) if namespace is None else namespace
        description = bag.robot_description() if describe else ''
        if describe and not description:
            raise BagError(
                f'{bag.path}: no {bag.resolve("robot_description")} in it. '
                'Name the robot: init URDF --bag BAG.'
            )

        def first(name: str) -> list[bytes]:
            return [data for _, data, _ in islice(bag.read([name]), KEPT)]

        topics = _heard(types, bag.namespace, lambda name: bag.topics[name].count, first)
        return Survey(bag.namespace, description, topics)


def survey_robot(namespace: str | None, describe: bool, seconds: float) -> Survey:
    require_ros()
    from legged_dynamics.ros.listening import listening

    with listening() as listener:
        types = {f'/{name}': type for name, type in listener.topics().items()}
        namespace = find_namespace(types) if namespace is None else namespace
        topic = f'{namespace.strip("/")}/robot_description'
        description = listener.description(topic) if describe else ''
        types |= {f'/{name}': type for name, type in listener.known_topics().items()}
        wanted = {
            name: types[name] for name in candidates(types, namespace) if types[name] in READ
        }
        received: dict[str, list[bytes]] = {name: [] for name in types}
        for name, data, _ in listener.messages(wanted, seconds) if wanted else ():
            received[name].append(data)
    topics = _heard(types, namespace, lambda n: len(received[n]), lambda n: received[n][-KEPT:])
    return Survey(namespace, description, topics)


def _heard(
    types: Mapping[str, str],
    namespace: str,
    count: Callable[[str], int],
    some: Callable[[str], list[bytes]],
) -> list[Heard]:
    return [
        Heard(topic, types[name], count(name), some(name) if types[name] in READ else ())
        for name, topic in candidates(types, namespace).items()
    ]
