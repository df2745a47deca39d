# ODRI Solo 12
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/solo_description/robots/solo12.urdf
    feet: [FL_FOOT, FR_FOOT, HL_FOOT, HR_FOOT]
    foot_radius: 0.016
    foot_offset: [0.0, 0.0, 0.0]
