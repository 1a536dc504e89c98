# Two cameras on a pan-tilt head ashore. docs/nodes.md lists every key.
frame: base_link
height_m: 12.0
heave_m: 0.7         # the tide
sway_deg: 0          # it stands still, so it needs no IMU
head:
  topic: /ptu/state
  pan_joint: ptu_pan
  tilt_joint: ptu_tilt
  z_m: 0.3
  pan_min_deg: -150
  pan_max_deg: 150
  tilt_min_deg: -30
  tilt_max_deg: 20
  max_rate_deg_s: 30
cameras:
  vis: {on_head: true, y_m: -0.1, z_m: 0.1, fov_deg: 30, width: 1920, height: 1080}
  ir: {on_head: true, y_m: 0.1, z_m: 0.1, fov_deg: 24, width: 640, height: 512, fixed_lens: true}
blind_sectors:
  - {from_deg: 110, to_deg: 250}   # the land behind
