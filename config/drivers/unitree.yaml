# What `driver: unitree` sets. The motors' order and the IMU's link come from the URDF's names.
/**:
  ros__parameters:
    driver: unitree
    unitree.topic: lowstate
