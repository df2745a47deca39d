"""The topics that carry a robot's joints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from legged_dynamics.diagnosis.survey.matching import best_pairs, likeness
from legged_dynamics.diagnosis.survey.topics import Heard
from legged_dynamics.model import Robot
from legged_dynamics.parameters.writing import Setting


@dataclass
class _Offer:
    """The names for which a topic has a position, and an effort that is not always zero."""

    heard: Heard
    positions: set[str]
    efforts: set[str]


def joint_settings(robot: Robot, topics: Sequence[Heard]) -> Iterator[Setting]:
    """List `joints.*` and `joint.*.name`, given the JointState topics."""
    legs = {robot.joint_names[joint] for foot in robot.feet for joint in foot.joints}
    offers = [_offer(heard) for heard in topics]
    placed = [offer for offer in offers if offer.positions]
    if not placed:
        return

    def rank(offer: _Offer) -> tuple[int, bool, int]:
        usual = offer.heard.topic.rpartition('/')[2] == 'joint_states'
        return len(offer.positions & legs), usual, offer.heard.count

    main = max(placed, key=rank)
    rivals = [o for o in placed if o is not main and rank(o)[0] == rank(main)[0]]
    doubt = f'The joints are also on {_listed(rivals)}.' if rivals else ''
    yield Setting('joints.topic', main.heard.topic, guess=doubt)

    if not main.efforts and (forceful := [offer for offer in offers if offer.efforts & legs]):
        # One that repeats the positions may well hold commands rather than measurements.
        first, *rest = sorted(forceful, key=lambda o: (bool(o.positions), -o.heard.count))
        doubt = f'Efforts are also on {_listed(rest)}. ' if rest else ''
        doubt += 'Make sure that these are measured, not commanded.' * bool(
            first.positions or rest
        )
        comment = f'{main.heard.topic} has no efforts.'
        yield Setting('joints.effort_topic', first.heard.topic, comment, doubt)

    missing = sorted(set(robot.joint_names) - main.positions)
    strangers = sorted(main.positions - robot.description.joints.keys())
    if legs - main.positions and strangers:
        scores = np.array([[likeness(name, other) for other in strangers] for name in missing])
        doubt = "The driver's joint names are not the URDF's, so these were paired by spelling."
        for row, column in best_pairs(scores):
            yield Setting(f'joint.{missing[row]}.name', strangers[column], guess=doubt)
            doubt = ''


def _offer(heard: Heard) -> _Offer:
    offer = _Offer(heard, set(), set())
    for template, numbers in heard.contents():
        names = template.texts[1:]
        positions, _, efforts = np.split(numbers, np.cumsum(template.counts[1:3]))
        offer.positions |= {n for n, x in zip(names, positions, strict=False) if np.isfinite(x)}
        offer.efforts |= {n for n, x in zip(names, efforts, strict=False) if abs(x) > 0}
    return offer


def _listed(offers: Sequence[_Offer]) -> str:
    return ', '.join(offer.heard.topic for offer in offers)
