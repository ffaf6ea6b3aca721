front:
  topic: null
  calibration: null
  hfov_deg: null
  mount: null
  delay_s: 0.0
down:
  topic: null
  calibration: null
  hfov_deg: null
  mount: null
  delay_s: 0.0
frames:
  base: base_link
  odom: odom
road:
  model: road
  backend: openvino
  threads: 1
lane:
  row_spacing_m: 0.76
  follow: road
  range_m: 7.0
  max_blind_m: 1.5
  max_blind_s: 1.0
steering:
  enabled: true
  speed_m_s: 1.0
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
  braking_m_s2: 1.5
  front_m: 3.0
  width_m: 2.0
gate:
  rate_hz: 30.0
  max_age_s: 0.5
  max_silence_s: 0.24
  min_rate_hz: 5.0
  estop_heartbeat: false
  stamped: true
people:
  model: people
  backend: cpu
  threads: 1
  input_px: null
  min_score: null
  max_hz: 10.0
  enabled: true
zones:
  margin_m: 2.0
  side_m: 1.0
  reaction_s: 0.4
  slow_speed_m_s: 0.5
  crop_height_m: 0.4
  sure_score: 0.6
  bonnet_share: 0.0
film:
  model: film
  backend: cpu
  threads: 1
  input_px: null
  min_score: null
  max_hz: 15.0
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
excavator:
  model: excavator
  backend: cpu
  threads: 1
  input_px: null
  min_score: null
  max_hz: 2.0
site:
  zones: {}
  protected: {}
  min_people_score: 0.5
  hold_s: 0.5
  stay_s: 10.0
  clear_s: 3.0
  near_m: 2.0
  folder: ~/.ros/fieldbot/site
  quota_mb: 500.0
appliance:
  model: appliance
  backend: cpu
  threads: 1
  input_px: null
  min_score: null
  max_hz: 15.0
line:
  processes:
    tv: screen_removal
    fridge: refrigerant_and_foam_recovery
    air_conditioner: refrigerant_recovery
    fan: motor_removal
    washing_machine: drum_and_motor_removal
  votes: 8
  min_votes: 3
  min_agreement: 0.7
  min_confidence: 0.45
  gone_s: 1.0
  folder: ~/.ros/fieldbot/line
  quota_mb: 500.0
replay:
  odom_topic: null
  fps: 10.0
  speed_m_s: null
  video: true
sim:
  scenario: film
  seed: 0
  length_m: 40.0
  start_offset_m: 0.15
  start_heading_deg: 5.0
  settle_m: 10.0
  camera_hz: 10.0
  camera_delay_s: 0.15
  film_per_m2: 1.0
  soil_photos: null
  film_photos: null
  steering_lag_s: 0.2
  slip: 0.01
  drift_deg_m: 0.05
  shake_deg: 0.25
  exposure_s: 0.003
  slope_deg: 6.0
  people_photos: null
