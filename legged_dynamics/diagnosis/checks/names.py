"""Joint names that differ between the driver and the URDF."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher

from legged_dynamics.diagnosis.checks.findings import Fault, Results
from legged_dynamics.diagnosis.checks.signals import Signals
from legged_dynamics.errors import MessageError
from legged_dynamics.sensing import wire

ALIKE = 0.5  # less similar names are not paired up for the user
SURVEYED = 500  # joint messages: enough to hear from each publisher


def joint_names(signals: Signals) -> Results:
    robot, topic = signals.robot, signals.sensors.trigger_topic
    sent = _positioned(signals)
    ours = {name: signals.joint(i).name or name for i, name in enumerate(robot.joint_names)}
    absent = [name for name in ours if ours[name] not in sent]
    strangers = [name for name in sent if name not in {*ours.values(), *robot.model.names}]
    legs = {robot.joint_names[joint] for joint in signals.leg_joints}
    # Outside the legs a joint may go unreported, so only its very name in another style counts.
    pairs = {
        name: other
        for name, other in nearest_pairs(absent, strangers, ALIKE).items()
        if name in legs or _plain(other).endswith(_plain(name))
    }
    if pairs:
        name, other = next(iter(pairs.items()))
        more = f', and likewise for {len(pairs) - 1} more' if len(pairs) > 1 else ''
        yield Fault(
            'joint_names',
            'joints' if more else name,
            f"{topic} lacks the URDF's '{name}', but has '{other}'{more}.",
            "Use the URDF's names in the driver.",
            {f'joint.{name}.name': other for name, other in pairs.items()},
        )
    elif not len(signals.time):
        lacking = [name for name in absent if name in legs]
        unknown = f' It has {", ".join(strangers)}, which the URDF lacks.' if strangers else ''
        yield Fault(
            'joint_names',
            lacking[0] if len(lacking) == 1 else 'joints',
            f'{topic} has no position for {", ".join(lacking) or "the legs"}.{unknown}',
            "Set 'joint.<joint>.name' to the driver's name, or for a locked joint "
            "'joint.<joint>.locked' to its position.",
        )
    elif absent:
        yield f'Joints that are never reported, and so taken to be still: {", ".join(absent)}.'


def nearest_pairs(ours: Sequence[str], theirs: Sequence[str], least: float = 0) -> dict[str, str]:
    """Pair names one to one, the most similar first."""
    scores = [
        (SequenceMatcher(None, _plain(a), _plain(b)).ratio(), a, b) for a in ours for b in theirs
    ]
    pairs: dict[str, str] = {}
    for score, a, b in sorted(scores, reverse=True):
        if score >= least and a not in pairs and b not in pairs.values():
            pairs[a] = b
    return {name: pairs[name] for name in ours if name in pairs}


def _plain(name: str) -> str:
    return re.sub(r'[\W_]|joint', '', name.lower())


def _positioned(signals: Signals) -> list[str]:
    """Return the names that the joints' topic gives positions for."""
    reader, topic = wire.Reader(wire.JOINT_STATE), signals.sensors.trigger_topic
    names: dict[str, None] = {}
    for data in [data for name, data, _ in signals.heard.messages if name == topic][:SURVEYED]:
        with suppress(MessageError):
            template = reader.template(data)
            names |= dict.fromkeys(template.texts[1:] if template.counts[1] else ())
    return list(names)
