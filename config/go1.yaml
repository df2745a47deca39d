# Unitree Go1
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/go1_description/urdf/go1.urdf
    feet: [FL_foot, FR_foot, RL_foot, RR_foot]
    rotor_inertia: 0.01
