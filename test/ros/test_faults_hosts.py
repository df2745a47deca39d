"""Driver, dynamics and planner on three hosts, which are network namespaces joined by a bridge.

The test runs this file again as the driver, in a namespace of its own, and makes the others there.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.playing import Player
from support.ros import Probe


def ip(command, host=()):
    subprocess.run([*host, 'ip', *command.split()], check=True)


def make_host(probe, number):
    """Return the prefix that runs a command on a new host, whose port is `port<number>`."""
    holder = probe.enter_context(
        subprocess.Popen(['unshare', '-n', 'cat'], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    )
    holder.stdin.write(b'\n')
    holder.stdin.flush()
    holder.stdout.readline()  # so it is in its namespace by now
    host = ['nsenter', '-n', '-t', str(holder.pid)]
    ip(f'link add port{number} up master switch type veth peer name eth0 netns {holder.pid}')
    ip(f'address add 10.0.0.{number}/24 dev eth0', host)
    ip('link set eth0 up', host)
    ip('link set lo up', host)
    return host


def drive():
    ip('link set lo up')
    ip('link add switch up type bridge mcast_snooping 0')
    ip('address add 10.0.0.1/24 dev switch')
    with Probe() as probe:
        player = Player(probe)
        for number, node in (2, 'dynamics'), (3, 'lip_planner'):
            probe.start(node, config='go2', prefix=make_host(probe, number))
        player.until_normal()
        ip('link set port2 nomaster')
        player.until_said('lip_planner: bodies', 'Nothing comes')
        ip('link set port2 master switch')
        player.until_normal()


def test_a_partition_is_reported_and_heals():
    tools = all(map(shutil.which, ['ip', 'nsenter', 'unshare']))
    if not tools or subprocess.call(['unshare', '-n', 'true'], stderr=subprocess.DEVNULL):
        pytest.skip('making network namespaces needs root, iproute2 and util-linux')
    tests = Path(__file__).parents[1]
    environment = os.environ | {
        'PYTHONPATH': os.pathsep.join([str(tests), str(tests.parent), *sys.path]),
        'ROS_AUTOMATIC_DISCOVERY_RANGE': 'SUBNET',
        'FASTDDS_BUILTIN_TRANSPORTS': 'UDPv4',  # shared memory would bypass the network
    }
    subprocess.run(['unshare', '-n', sys.executable, __file__], env=environment, check=True)


if __name__ == '__main__':
    drive()
