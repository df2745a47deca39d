"""Bad input and dying processes, against a running dynamics node and planner."""

import math
import signal
from functools import partial

import numpy as np
import pytest
from support.playing import Player
from support.ros import Probe, stamp_of

from benchmarks import faults
from benchmarks.faults import each, reframed, written
from benchmarks.soak import soak
from legged_dynamics.sensing import wire

FOOT = 'wrench/FL_foot'


def spoilt(topic, change):
    return lambda samples: each(samples, topic, change)


def seeded(fault):
    return partial(fault, np.random.default_rng(0))


@pytest.fixture(scope='module')
def player():
    with Probe() as probe:
        player = Player(probe)
        player.nodes = {
            name: probe.start(name, config='go2') for name in ('lip_planner', 'dynamics')
        }
        player.until(lambda: player.references)
        yield player


@pytest.mark.parametrize(
    ('status', 'words', 'fault'),
    [
        ('joint_states', 'is NaN', spoilt('joint', lambda m: [m, written(m, 0, math.nan)])),
        ('imu', 'absurd', spoilt('imu', lambda m: [written(m, 14, math.inf)])),
        ('wrench/RR_foot', 'not in the URDF', spoilt('wrench/RR', lambda m: [reframed(m, 'x')])),
        ('joint_states', 'names but', seeded(faults.wrong_lengths)),
        ('wrench/FR_foot', 'repeated', seeded(faults.duplicates)),
    ],
)
def test_a_bad_message_is_named_and_got_over(player, status, words, fault):
    player.until_said(f'dynamics: {status}', words, fault)
    player.until_normal()


def test_a_silent_wrench_stops_the_torques_but_not_the_centre_of_mass(player):
    centres, silent = player.probe.listen(wire.POINT, 'dynamics/com'), spoilt(FOOT, lambda m: [])
    stale = player.stamp + wire.SECOND // 5
    player.until_said(f'dynamics: {FOOT}', 'silent', silent)
    player.until_said('lip_planner: bodies', 'Nothing comes', silent)
    player.until(lambda: centres and stamp_of(centres[-1]) > stale, silent)
    assert all(stamp_of(message) < stale for message in player.torques)
    player.until_normal()


@pytest.mark.parametrize('seconds', [5, -50])
def test_a_break_in_time_is_got_over(player, seconds):
    player.stamp += seconds * wire.SECOND
    player.until_normal()


def test_a_backlog_is_skipped_and_reported(player):
    dynamics = player.nodes['dynamics'].popen

    def stalled(samples):
        """Leave the node only a moment in which to work."""
        dynamics.send_signal(signal.SIGCONT)
        player.probe.poll(bool, 0.005)
        dynamics.send_signal(signal.SIGSTOP)
        for _ in range(7):
            player.play()
        return []

    try:
        player.until_said('dynamics: timing', 'skipped to the newest', stalled)
    finally:
        dynamics.send_signal(signal.SIGCONT)
    player.until_normal()


def test_the_driver_is_restarted(player):
    player.probe.stop_publishing()
    player.until_said('dynamics: joint_states', 'silent', lambda samples: [])
    player.stamp = wire.SECOND
    player.until_normal()


@pytest.mark.parametrize('name', ['dynamics', 'lip_planner'])
def test_a_node_is_killed_and_restarted(player, name):
    assert all(node.alive for node in player.nodes.values())
    assert 'Traceback' not in player.nodes[name].log
    player.nodes[name].stop(signal.SIGKILL)
    player.nodes[name] = player.probe.start(name, config='go2')
    player.until_normal()


def test_two_robots_share_no_topic_and_no_frame():
    pytest.importorskip('tf2_msgs', reason='tf2_msgs is not built')
    with Probe() as left, Probe() as right:
        transforms = left.listen(wire.TRANSFORMS, '/tf')
        players = [Player(left), Player(right)]
        for probe, prefix in (left, 'left/'), (right, 'right/'):
            for node in 'dynamics', 'lip_planner':
                probe.start(node, {'frame_prefix': prefix}, 'go2')
        players[0].until(lambda: players[0].references and transforms)
        assert not players[1].torques
        players[1].until(lambda: players[1].references)
        frames = [player.references[0].header.frame_id for player in players]
        assert frames == ['left/dynamics_odom', 'right/dynamics_odom']

        def edges():
            players[1].play()
            found = {
                (t.header.frame_id, t.child_frame_id) for m in transforms for t in m.transforms
            }
            return {edge for edge in found if '/' in ''.join(edge)}

        left.wait(lambda: len(edges()) > 1)
        assert edges() == {(f'{side}/base', f'{side}/dynamics_odom') for side in ('left', 'right')}
        for node in 'dynamics', 'lip_planner':
            topics = left.node.get_publisher_names_and_types_by_node(node, left.namespace)
            topics += left.node.get_subscriber_names_and_types_by_node(node, left.namespace)
            outside = {topic for topic, _ in topics if not topic.startswith(f'{left.namespace}/')}
            assert outside <= {'/tf', '/diagnostics', '/rosout', '/parameter_events'}


def test_a_short_soak():
    outcome = soak(10_000)
    assert outcome.alive
    assert sum(outcome.recovered) >= len(outcome.recovered) - 1
    assert all(size < 200 for size in outcome.largest.values())
    assert outcome.memory[-1] - outcome.memory[0] < 5.0
    assert len(outcome.log.splitlines()) < 150
    assert 'Traceback' not in outcome.log
