front:
  topic: null
  calibration: null
  hfov_deg: null
  mount:
    x_m: 1.8
    y_m: 0.0
    height_m: 1.7
    pitch_deg: 28.0
    yaw_deg: 0.0
    roll_deg: 0.0
down:
  topic: null
  calibration: null
  hfov_deg: null
  mount:
    x_m: 0.9
    y_m: 0.0
    height_m: 1.0
    pitch_deg: 90.0
    yaw_deg: 0.0
    roll_deg: 0.0
frames:
  base: base_link
  odom: odom
road:
  model: road
  threads: 1
lane:
  row_spacing_m: 0.76
  follow: road
  range_m: 7.0
  max_blind_m: 1.5
  max_blind_s: 1.0
steering:
  enabled: true
  speed_m_s: 2.0
  lookahead_s: 1.6
  min_lookahead_m: 2.0
  implement_x_m: 0.0
  implement_y_m: 0.0
  row_end_m: 4.0
vehicle:
  kind: ackermann
  wheelbase_m: 2.0
  max_steer_deg: 30.0
  max_steer_rate_deg_s: 30.0
  max_yaw_rate_deg_s: 30.0
  max_yaw_accel_deg_s2: 60.0
  accel_m_s2: 1.0
gate:
  rate_hz: 30.0
  max_age_s: 0.5
  stamped: true
film:
  model: film
  threads: 1
  input_px: null
  min_score: null
pickup:
  tool: suction
  merge_m: 0.05
  strip_m: 0.3
  odom_wait_s: 0.3
  feedback_s: null
  retries: 1
  min_speed_m_s: null
  map_folder: ~/.ros/fieldbot
suction:
  x_m: -1.0
  y_m: 0.0
  nozzles: 12
  pitch_m: 0.08
  valve_delay_s: 0.05
  open_s: 0.15
  max_open: 4
gantry:
  x_m: -1.0
  y_m: 0.0
  length_m: 1.0
  width_m: 0.96
  speed_m_s: 2.0
  accel_m_s2: 10.0
  grip_s: 0.1
  cycle_s: 0.3
  tolerance_m: 0.03
  order: best
gnss:
  topic: fix
  x_m: 0.0
  y_m: 0.0
replay:
  odom_topic: null
  fps: 10.0
  speed_m_s: null
  video: true
sim:
  scenario: film
  seed: 0
  length_m: 10.0
  start_offset_m: 0.15
  start_heading_deg: 5.0
  settle_m: 10.0
  camera_hz: 10.0
  camera_delay_s: 0.15
  film_per_m2: 2.0
  soil_photos: null
  film_photos: null
  steering_lag_s: 0.2
