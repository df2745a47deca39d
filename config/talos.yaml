# PAL Talos
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/talos_data/robots/talos_reduced.urdf
    feet: [left_sole_link, right_sole_link]
    foot_size: [0.21, 0.13]
    joint:
      leg_left_3_joint: {standing: -0.41}
      leg_left_4_joint: {standing: 0.86}
      leg_left_5_joint: {standing: -0.45}
      leg_right_3_joint: {standing: -0.41}
      leg_right_4_joint: {standing: 0.86}
      leg_right_5_joint: {standing: -0.45}
      arm_left_2_joint: {standing: 0.2}
      arm_right_2_joint: {standing: -0.2}
