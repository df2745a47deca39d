<?xml version="1.0"?>
<!-- Include this in a robot's xacro file, and use `gazebo_body` once and `gazebo_foot` for each
     foot. Their topics are those of gazebo_bridge.yaml. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">

  <!-- Joint states, and an IMU on a link. A world that already loads the Imu or ForceTorque
       system must not get it a second time: remove that line. -->
  <xacro:macro name="gazebo_body" params="imu_link rate:=500">
    <gazebo>
      <plugin filename="gz-sim-imu-system" name="gz::sim::systems::Imu"/>
      <plugin filename="gz-sim-forcetorque-system" name="gz::sim::systems::ForceTorque"/>
      <plugin filename="gz-sim-joint-state-publisher-system"
              name="gz::sim::systems::JointStatePublisher">
        <topic>joint_states</topic>
      </plugin>
    </gazebo>
    <gazebo reference="${imu_link}">
      <sensor name="imu" type="imu">
        <topic>imu</topic>
        <update_rate>${rate}</update_rate>
        <always_on>true</always_on>
      </sensor>
    </gazebo>
  </xacro:macro>

  <!-- A force-torque sensor in the joint above a foot. The joint's child link needs a mass. -->
  <xacro:macro name="gazebo_foot" params="foot joint rate:=500">
    <gazebo reference="${joint}">
      <preserveFixedJoint>true</preserveFixedJoint>
      <sensor name="${foot}_wrench" type="force_torque">
        <topic>wrench/${foot}</topic>
        <update_rate>${rate}</update_rate>
        <always_on>true</always_on>
      </sensor>
    </gazebo>
  </xacro:macro>

</robot>
