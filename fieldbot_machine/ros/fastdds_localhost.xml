<?xml version="1.0" encoding="UTF-8"?>
<!-- Shared memory with room for camera pictures; nothing leaves this host. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>fieldbot_shm</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>fieldbot_udp</transport_id>
      <type>UDPv4</type>
      <non_blocking_send>true</non_blocking_send>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList>
        <address>127.0.0.1</address>
      </interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="fieldbot" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>fieldbot_shm</transport_id>
        <transport_id>fieldbot_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <!-- A node that misses the first announcements would wait three seconds for the next. -->
        <discovery_config>
          <initialAnnouncements>
            <count>25</count>
            <period><sec>0</sec><nanosec>200000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
        <initialPeersList>
          <locator>
            <udpv4>
              <address>127.0.0.1</address>
            </udpv4>
          </locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
