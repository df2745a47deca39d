# Add these to the controller manager's parameters, and spawn each. They only read the hardware.
# The names are Talos's: put in your feet, your links and your <ros2_control> sensors.
controller_manager:
  ros__parameters:
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    imu_sensor_broadcaster:
      type: imu_sensor_broadcaster/IMUSensorBroadcaster
    # One for each foot, named <foot>_broadcaster.
    left_sole_link_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    right_sole_link_broadcaster:
      type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster

imu_sensor_broadcaster:
  ros__parameters:
    sensor_name: base_imu
    frame_id: imu_link

# `frame_id` is the link in whose axes, and about whose origin, the sensor measures. For one with
# fewer than six axes, replace `sensor_name` by those it has, such as
#   interface_names.force.z: left_foot/force.z
left_sole_link_broadcaster:
  ros__parameters:
    sensor_name: left_ankle_ft
    frame_id: leg_left_6_link

right_sole_link_broadcaster:
  ros__parameters:
    sensor_name: right_ankle_ft
    frame_id: leg_right_6_link
