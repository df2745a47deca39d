# Unitree G1, 29 joints
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/g1_description/urdf/g1_29dof_rev_1_0.urdf
    feet: [left_ankle_roll_link, right_ankle_roll_link]
    # By motor type, as in BeyondMimic: 5020 in the arms, two of them in each ankle, 7520 above.
    rotor_inertia: 0.0036
    joint:
      left_hip_pitch_joint: {rotor_inertia: 0.0102}
      left_hip_roll_joint: {rotor_inertia: 0.0251}
      left_hip_yaw_joint: {rotor_inertia: 0.0102}
      left_knee_joint: {rotor_inertia: 0.0251}
      left_ankle_pitch_joint: {rotor_inertia: 0.0072}
      left_ankle_roll_joint: {rotor_inertia: 0.0072}
      right_hip_pitch_joint: {rotor_inertia: 0.0102}
      right_hip_roll_joint: {rotor_inertia: 0.0251}
      right_hip_yaw_joint: {rotor_inertia: 0.0102}
      right_knee_joint: {rotor_inertia: 0.0251}
      right_ankle_pitch_joint: {rotor_inertia: 0.0072}
      right_ankle_roll_joint: {rotor_inertia: 0.0072}
      waist_yaw_joint: {rotor_inertia: 0.0102}
      waist_roll_joint: {rotor_inertia: 0.0072}
      waist_pitch_joint: {rotor_inertia: 0.0072}
