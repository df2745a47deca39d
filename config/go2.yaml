# Unitree Go2
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/go2_description/urdf/go2.urdf
    feet: [FL_foot, FR_foot, RL_foot, RR_foot]
    foot_radius: 0.022
    foot_offset: [-0.002, 0.0, 0.0]
    # The value that MuJoCo Menagerie gives every Go2 joint.
    rotor_inertia: 0.01
