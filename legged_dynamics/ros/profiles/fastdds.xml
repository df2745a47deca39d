<?xml version="1.0" encoding="UTF-8"?>
<!-- For Fast DDS 3. `calm_middleware` in transport.py gives the reasons. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="legged_dynamics" is_default_profile="true">
    <rtps><builtin><discovery_config>
      <initialAnnouncements>
        <count>30</count>
        <period><sec>0</sec><nanosec>100000000</nanosec></period>
      </initialAnnouncements>
    </discovery_config></builtin></rtps>
  </participant>
  <data_writer profile_name="legged_dynamics" is_default_profile="true">
    <times>
      <heartbeat_period><sec>0</sec><nanosec>250000000</nanosec></heartbeat_period>
      <nack_supression_duration><sec>0</sec><nanosec>50000000</nanosec></nack_supression_duration>
    </times>
  </data_writer>
</profiles>
