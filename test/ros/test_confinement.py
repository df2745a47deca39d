from legged_dynamics.ros.confinement import private_network


def test_the_private_network_is_local_and_never_the_users_domain(monkeypatch):
    monkeypatch.setenv('ROS_DOMAIN_ID', '0')
    first = private_network()
    monkeypatch.setenv('ROS_DOMAIN_ID', first['ROS_DOMAIN_ID'])
    assert private_network()['ROS_DOMAIN_ID'] != first['ROS_DOMAIN_ID']
    assert first['ROS_AUTOMATIC_DISCOVERY_RANGE'] == 'LOCALHOST'
