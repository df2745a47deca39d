# ODRI Solo 12
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/solo_description/robots/solo12.urdf
    feet: [FL_FOOT, FR_FOOT, HL_FOOT, HR_FOOT]
    foot_radius: 0.016
    foot_offset: [0.0, 0.0, 0.0]
    # ODRI's actuator: 4.5e-6 kg m^2, geared 9:1.
    rotor_inertia: 0.00036
    joint:  # knees inwards, which the URDF's limits leave open
      FL_KFE: {standing: -1.5}
      FR_KFE: {standing: -1.5}
      HL_KFE: {standing: 1.5}
      HR_KFE: {standing: 1.5}
