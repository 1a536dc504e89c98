# Two fixed cameras on a mast. Axes: x forward, y to port, z up. docs/nodes.md lists every key.
frame: base_link
height_m: 1.0        # of that frame above the water
heave_m: 0.2
imu:
  topic: /imu/data
  heading: true      # its yaw is a compass's; false gives bearings from the bow
  declination_deg: 0 # a magnetic one needs the chart's variation here, east positive
# gnss: {topic: /fix}  # for speed, course, latitude and longitude, and AIS
cameras:             # any number; each name is a tracker's namespace, and the others are aligned to the first
  vis: {x_m: 2.0, y_m: -0.1, z_m: 6.0}    # calibrated by its camera_info
  ir: {x_m: 2.0, y_m: 0.1, z_m: 6.0, fov_deg: 34, width: 640, height: 512, fixed_lens: true}
blind_sectors:       # clockwise from the bow
  - {from_deg: 350, to_deg: 10, below_deg: -12}   # the foredeck
