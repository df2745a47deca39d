# Builds and tests the package in the official ROS 2 images.
name: ROS 2

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, kilted]
    runs-on: ubuntu-latest
    container: ros:${{ matrix.distro }}-ros-base
    timeout-minutes: 45
    env:
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4

      - name: Install the dependencies
        run: |
          apt-get update
          apt-get install --yes python3-pip python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths . --ignore-src --default-yes

      - name: Lint and test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          make test

      - name: Build with colcon, launch the simulation and read its centre of mass
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          pip install --user --break-system-packages 'numpy<2' mujoco example-robot-data
          cd "$(mktemp -d)"
          colcon build --paths "$GITHUB_WORKSPACE"
          source install/setup.bash
          timeout 120 ros2 launch legged_dynamics simulation.launch.py &
          timeout 90 ros2 topic echo --once /sim/dynamics/com geometry_msgs/msg/PointStamped
