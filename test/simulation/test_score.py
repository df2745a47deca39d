import numpy as np
import pytest

from legged_dynamics.simulation.score import Scorer


def test_errors_are_paired_by_stamp_and_the_cops_leaves_out_drift():
    scorer, drift = Scorer(), np.array([0.3, 0.4, 0.0])
    for stamp in (3, 1, 2, 9):
        place = np.array([stamp, 0.0, 0.0])
        scorer.add('com', False, stamp, place + drift)
        scorer.add('cop', False, stamp, place + drift + (0, 0.01, 0))
        scorer.add('torques', False, stamp, np.array([stamp + 2.0, -2.0]))
    for stamp in (1, 2, 3, 4):
        scorer.add('com', True, stamp, np.array([stamp, 0.0, 0.0]))
        scorer.add('cop', True, stamp, np.array([stamp, 0.0, 0.0]))
        scorer.add('torques', True, stamp, np.array([stamp, 0.0]))
    score = scorer.score(1, 9)
    assert score.com == pytest.approx([3.3, 0.4, 0])
    assert [score.com_error, score.cop_error, score.torque_error] == pytest.approx([0.5, 0.01, 2])
    assert score.torque == pytest.approx(np.sqrt(13 / 4))


def test_a_quantity_never_estimated_scores_nan():
    scorer = Scorer()
    scorer.add('com', False, 1, np.ones(3))
    scorer.add('com', True, 1, np.ones(3))
    assert scorer.score(0, 1).com_error == 0
    assert np.isnan(scorer.score(0, 1).cop_error)
