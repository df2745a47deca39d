"""Pairs names from two vocabularies, such as `left_ft/wrench` and `l_sole`."""

import re
from difflib import SequenceMatcher

import numpy as np

from legged_dynamics.arrays import Array

_SIDES = {
    **dict.fromkeys(('l', 'left'), 'L'),
    **dict.fromkeys(('r', 'right'), 'R'),
    **dict.fromkeys(('front', 'fore'), 'F'),
    **dict.fromkeys(('rear', 'hind', 'back'), 'H'),
    **dict.fromkeys(('fl', 'lf'), 'FL'),
    **dict.fromkeys(('fr', 'rf'), 'FR'),
    **dict.fromkeys(('hl', 'lh', 'rl', 'lr', 'bl', 'lb'), 'HL'),
    **dict.fromkeys(('hr', 'rh', 'rr', 'br', 'rb'), 'HR'),
}


def likeness(name: str, other: str) -> float:
    """Return from 0 to 1 for the spelling, plus or minus 1 for each side named alike or not."""
    sides, others = _sides(name), _sides(other)
    opposed = sides & {side.translate(str.maketrans('LRFH', 'RLHF')) for side in others}
    spelling = SequenceMatcher(None, name.lower(), other.lower()).ratio()
    return spelling + len(sides & others) - len(opposed)


def best_pairs(scores: Array) -> list[tuple[int, int]]:
    """Return the rows and columns, none twice, whose positive scores have the greatest sum."""
    from scipy.optimize import linear_sum_assignment  # which `init URDF` need not wait for

    rows, columns = linear_sum_assignment(np.maximum(scores, 0.0), maximize=True)
    return [
        (r, c) for r, c in zip(rows.tolist(), columns.tolist(), strict=True) if scores[r, c] > 0
    ]


def _sides(name: str) -> set[str]:
    words = re.findall(r'[A-Z]+(?![a-z])|[A-Z]?[a-z]+', name)
    return {side for word in words for side in _SIDES.get(word.lower(), '')}
