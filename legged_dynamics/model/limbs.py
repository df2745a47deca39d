"""Which of a mechanism's limbs are legs, and which way up it stands on them."""

import numpy as np

from legged_dynamics.arrays import Array
from legged_dynamics.errors import UrdfError
from legged_dynamics.model.skeleton import Chain, Skeleton, norm, path_length

FOOT = 'foot|feet|sole|toe|heel|paw|hoof|ankle|ank'
LEG = f'{FOOT}|leg|hip|thigh|femur|knee|calf|shin|shank|tibia'
NOT_LEG = 'arm|elbow|wrist|hand|gripper|finger|thumb|head|neck|tail|wheel|caster'


def find_limbs(skeleton: Skeleton) -> list[Chain]:
    """Return every limb's own joints. Fingers, toes and linkages do not count as limbs."""
    leaves = sorted(
        set(range(skeleton.trunk + 1, skeleton.model.njoints)) - {*skeleton.model.parents}
    )
    chains = [skeleton.chain(leaf) for leaf in leaves]
    chains.sort(key=lambda chain: (not skeleton.named(chain[-1:], FOOT), -skeleton.length(chain)))
    kept: list[Chain] = []
    for chain in chains:
        if not any(_is_offshoot(skeleton, chain, other) for other in kept):
            kept.append(chain)
    return own_joints(sorted(kept))


def own_joints(chains: list[Chain]) -> list[Chain]:
    """Return each chain less the joints that it shares with a different one, such as a waist."""
    return [
        tuple(
            j for j in chain if not any(j in other for other in chains if chain[-1] not in other)
        )
        for chain in chains
    ]


def find_legs(skeleton: Skeleton) -> tuple[list[Chain], bool]:
    """Return the legs, and whether their names bear the choice out."""
    limbs = [limb for limb in find_limbs(skeleton) if len(limb) > 1 or skeleton.slides(limb[0])]
    named = [limb for limb in limbs if skeleton.named(limb, LEG)]
    if named:
        # Forelegs may be named like arms. They then match a named leg, and stand level with it.
        legs = [limb for limb in limbs if any(_are_alike(skeleton, limb, leg) for leg in named)]
    else:
        others = [limb for limb in limbs if not skeleton.named(limb, NOT_LEG)]
        legs = _legs_by_shape(skeleton, others, up=2) or _legs_by_shape(skeleton, others, up=1)
    wheeled = any(_is_wheel(skeleton, leg[-1]) for leg in legs)
    if wheeled or not legs:
        ends = [skeleton.links[limb[-1]][-1] for limb in legs or find_limbs(skeleton)]
        cause = 'its legs end in wheels, which are not supported' if legs else 'found no legs'
        raise UrdfError(
            f"{cause}. Set 'feet' (for init, --feet) to the links that touch the ground. "
            f'Candidates: {", ".join(ends)}.'
        )
    return [leg[:-1] if _is_toe(skeleton, leg) else leg for leg in legs], legs == named


def find_upright(skeleton: Skeleton, legs: list[Chain]) -> Array:
    """Return the base's rotation when standing: the identity if z is up and y is sideways."""
    if len(legs) < 2 or not skeleton.mechanism.floating:
        return np.eye(3)
    hips = skeleton.origins[[leg[0] for leg in legs]]
    rise = np.mean(hips - [skeleton.tip(leg[-1]) for leg in legs], axis=0)
    # Legs hang down at zero, or else point any way from hips that lie in a level plane.
    up, spread = int(np.argmax(abs(rise))), np.ptp(hips, axis=0)
    if abs(rise[2]) > 0.5 * abs(rise[up]) or spread[up] > 0.2 * spread.max() + 1e-3:
        up = 2
    # Most of a leg's joints turn about the sideways axis, unless it sprawls.
    side = 2 if up == 1 else 1
    turning = np.sum([skeleton.axis(j) ** 2 * (not skeleton.slides(j)) for j in sum(legs, ())], 0)
    sprawls = len(legs) > 2 and abs(skeleton.axis(legs[0][0])[up]) > 0.9
    if not sprawls and turning[3 - up - side] > 1.2 * turning[side]:
        side = 3 - up - side
    forward, top = np.eye(3)[3 - up - side], np.eye(3)[up]
    if rise[up] < -0.7 * skeleton.length(legs[0]):
        top = -top
    return np.array([forward, np.cross(top, forward), top]) + 0.0


def _is_offshoot(skeleton: Skeleton, chain: Chain, other: Chain) -> bool:
    """Tell whether a chain leaves another far along it, or is much the shorter from there."""
    shared = len(set(chain) & set(other))
    if not shared:
        return False
    stem = path_length(skeleton.origins[list(chain[: shared + 1])])
    return skeleton.length(chain[shared:]) <= max(
        0.8 * stem, 0.4 * skeleton.length(other[shared:])
    )


def _are_alike(skeleton: Skeleton, limb: Chain, other: Chain, up: int = 2) -> bool:
    """Tell whether two limbs have the same joints and length, and start at the same height."""
    length = skeleton.length(limb)
    rise = abs(skeleton.origins[limb[0], up] - skeleton.origins[other[0], up])
    apart = abs(skeleton.length(other) - length)
    return len(limb) == len(other) and max(apart, rise) <= 0.1 * length


def _legs_by_shape(skeleton: Skeleton, limbs: list[Chain], up: int) -> list[Chain]:
    """Legs come in pairs, are long, and start lowest on the trunk, around the CoM."""
    paired = [x for x in limbs if sum(_are_alike(skeleton, x, other, up) for other in limbs) > 1]
    length = max(map(skeleton.length, paired), default=0.0)
    hips = {x: skeleton.origins[x[0]] for x in paired if skeleton.length(x) > 0.5 * length}
    lowest = min((hip[up] for hip in hips.values()), default=0.0)
    legs = [limb for limb, hip in hips.items() if hip[up] < lowest + 0.2 * length]
    if len(legs) < 2 or find_upright(skeleton, legs)[2, up] < 1.0:
        return []
    middle = np.mean([hips[leg] for leg in legs], axis=0)
    lean = norm(np.delete(skeleton.com - middle, up))
    hang = (middle - skeleton.mass_centre(skeleton.trunk))[up]
    return legs if max(lean, hang) < 0.3 * length else []


def _is_wheel(skeleton: Skeleton, joint: int) -> bool:
    """A wheel turns without end, about the axis of a disc that is centred on it."""
    if skeleton.named([joint], 'wheel'):
        return True
    body = skeleton.data.oMi[joint].act(skeleton.model.inertias[joint])
    axis, (low, high) = skeleton.axis(joint), skeleton.limits(joint)
    spin = axis @ body.inertia @ axis
    off_axis = norm(np.cross(skeleton.tip(joint) - skeleton.origins[joint], axis))
    disc = spin > 0.4 * np.trace(body.inertia) and body.mass * off_axis**2 < 0.01 * spin
    return bool(disc and high - low > 2.0 * np.pi)


def _is_toe(skeleton: Skeleton, leg: Chain) -> bool:
    """A toe hinges ahead of an ankle joint that is parallel to it."""
    if len(leg) < 4:
        return False
    length, toe = skeleton.length(leg), leg[-1]
    down = skeleton.origins[toe] - skeleton.origins[leg[0]]
    for ankle in leg[-3:-1]:
        step = np.cross(skeleton.origins[toe] - skeleton.origins[ankle], skeleton.axis(toe))
        parallel = abs(skeleton.axis(toe) @ skeleton.axis(ankle)) > 0.95
        ahead = abs(step @ down) > 0.5 * norm(step) * norm(down)
        if parallel and ahead and 0.05 * length < norm(step) < 0.25 * length:
            return True
    return False
