<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that sends frames of up to 1080p colour. Fast DDS's default shared-memory segment
     is smaller than one frame, so best-effort images are lost. Each process with this profile takes
     8.5 MB of /dev/shm, so seven fit in Docker's 64 MB. docs/setup.md says how to set it.
     With Humble's ROS_LOCALHOST_ONLY, delete the line that uses `network`, or it overrides that. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_segment</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>network</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_segment</transport_id>
        <transport_id>network</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
