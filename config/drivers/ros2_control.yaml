# What `driver: ros2_control` sets: the topics of the controllers in ros2_control_broadcasters.yaml.
/**:
  ros__parameters:
    driver: ros2_control
    imu.topic: imu_sensor_broadcaster/imu
    wrench_topics: <foot>_broadcaster/wrench
