# The head that simulate.launch.py simulates.
height_m: 6.0
heave_m: 0
sway_deg: 0
head: {topic: /simulator/joint_states}
cameras:
  ir: {on_head: true, fov_deg: 6, width: 320, height: 256, fixed_lens: true}
