"""`legged-dynamics check` against a driver on real topics."""

import json
import subprocess
import sys
from itertools import groupby

from support import runs
from support.ros import Probe

from legged_dynamics.sensing import wire
from legged_dynamics.sensing.wire import SECOND, Message


def test_it_takes_the_description_and_names_a_flipped_wrench():
    run = runs.held(1.0)
    run.feet['FR_foot'].numbers *= -1
    for track in run.tracks.values():
        track.keep(slice(100, None, 2))
    span = run.joints.stamps[-1] - run.joints.stamps[0] + SECOND // 125
    command = [sys.executable, '-m', 'legged_dynamics.cli', 'check', '--json', '--duration', '2']
    with Probe() as probe:
        description = wire.Template(wire.STRING, [run.robot.urdf]).write(0)
        probe.publisher(wire.STRING, 'robot_description', latched=True)
        probe.publish([Message('robot_description', wire.STRING, description)])
        command += ['--namespace', probe.namespace]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as check:
            probe.callback(check.kill)
            while check.poll() is None:
                for _, sample in groupby(run.messages(), key=lambda pair: pair[1]):
                    probe.publish(message for message, _ in sample)
                    probe.poll(check.poll, 0.004)
                for track in run.tracks.values():
                    track.stamps += span
            output, errors = check.communicate()
    assert check.returncode == 1, errors
    faults = json.loads(output)['faults']
    assert [(fault['kind'], fault['subject']) for fault in faults] == [('wrench_sign', 'FR_foot')]
