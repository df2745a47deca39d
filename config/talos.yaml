# PAL Talos
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/talos_data/robots/talos_reduced.urdf
    feet: [left_sole_link, right_sole_link]
    foot_size: [0.21, 0.13]
    foot_offset: [0.0, 0.0, 0.0]
    # From the SRDF beside the URDF: 1e-5 kg m^2, geared 100:1.
    rotor_inertia: 0.1
