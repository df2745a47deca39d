<?xml version="1.0"?>
<package format="3">
  <name>unitree_go</name>
  <version>0.0.0</version>
  <description>For tests only: a LowState with the fields of Unitree's unitree_go.</description>
  <maintainer email="maintainers@example.org">The legged_dynamics maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
