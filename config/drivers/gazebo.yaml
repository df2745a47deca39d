# What `driver: gazebo` sets. The sensors' frames and signs come from the URDF's <gazebo> tags.
/**:
  ros__parameters:
    driver: gazebo
    use_sim_time: true
    # Gazebo measures it from where the IMU was spawned, level or not.
    imu.use_orientation: false
