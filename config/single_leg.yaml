# One Go2 leg on a stand
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/go2_description/urdf/go2.urdf
    base_type: fixed
    omit_links: [FR_hip, RL_hip, RR_hip]
    feet: [FL_foot]
    foot_radius: 0.022
    foot_offset: [-0.002, 0.0, 0.0]
    # The value that MuJoCo Menagerie gives every Go2 joint.
    rotor_inertia: 0.01
