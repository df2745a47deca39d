# Unitree G1, 29 joints
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/g1_description/urdf/g1_29dof_rev_1_0.urdf
    feet: [left_ankle_roll_link, right_ankle_roll_link]
    rotor_inertia: 0.01
