# ANYbotics ANYmal C
/**:
  ros__parameters:
    urdf: package://example-robot-data/robots/anymal_c_simple_description/urdf/anymal.urdf
    feet: [LF_FOOT, RF_FOOT, LH_FOOT, RH_FOOT]
    # No rotor_inertia: its series-elastic drives measure torque after the gear.
