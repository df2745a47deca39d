"""Environment variables that keep a simulated robot off every real robot's network."""

import os


def local_discovery() -> dict[str, str]:
    """Return the variables with which a node finds, and is found by, this machine alone."""
    variables = {
        'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST',
        'ROS_DISCOVERY_SERVER': '',
        'ROS_STATIC_PEERS': '',
    }
    if os.environ.get('ROS_DISTRO') == 'humble':  # later releases warn about this one
        variables['ROS_LOCALHOST_ONLY'] = '1'
    return variables


def private_network() -> dict[str, str]:
    """Return `local_discovery` and a domain id other than the user's, drawn by process id."""
    # Above 101, the ports of DDS fall among those that Linux hands out at random.
    free = [str(n) for n in range(50, 102) if str(n) != os.environ.get('ROS_DOMAIN_ID')]
    return {**local_discovery(), 'ROS_DOMAIN_ID': free[os.getpid() % len(free)]}
