# Unitree Go2
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/go2_description/urdf/go2.urdf
    feet: [FL_foot, FR_foot, RL_foot, RR_foot]
    foot_radius: 0.022
    foot_offset: [-0.002, 0.0, 0.0]
    rotor_inertia: 0.01
    joint:
      FL_thigh_joint: {standing: 0.78}
      FL_calf_joint: {standing: -1.5}
      FR_thigh_joint: {standing: 0.78}
      FR_calf_joint: {standing: -1.5}
      RL_thigh_joint: {standing: 0.78}
      RL_calf_joint: {standing: -1.5}
      RR_thigh_joint: {standing: 0.78}
      RR_calf_joint: {standing: -1.5}
