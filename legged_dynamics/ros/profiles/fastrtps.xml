<?xml version="1.0" encoding="UTF-8"?>
<!-- For Fast DDS 2. `calm_middleware` in transport.py gives the reasons. -->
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
      <heartbeatPeriod><sec>0</sec><nanosec>250000000</nanosec></heartbeatPeriod>
      <nackSupressionDuration><sec>0</sec><nanosec>50000000</nanosec></nackSupressionDuration>
    </times>
  </data_writer>
</profiles>
