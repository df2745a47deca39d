# Unitree Go1
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/go1_description/urdf/go1.urdf
    feet: [FL_foot, FR_foot, RL_foot, RR_foot]
    # The URDF's rotors, geared 6.33:1, and the knees a further 1.5:1.
    rotor_inertia: 0.0045
    joint:
      FL_calf_joint: {rotor_inertia: 0.0101}
      FR_calf_joint: {rotor_inertia: 0.0101}
      RL_calf_joint: {rotor_inertia: 0.0101}
      RR_calf_joint: {rotor_inertia: 0.0101}
