# A starting point: copy it, and put in your own machine's measurements. docs/settings.md lists every setting.
front:
  topic: front/image_raw
  # calibration: front_camera.yaml   # without it, camera_info is used
  mount: {x_m: 1.8, height_m: 1.7, pitch_deg: 24}   # without it, tf2 is used; it should just see the horizon
down:
  topic: down/image_raw
  mount: {x_m: 0.9, height_m: 1.0, pitch_deg: 90}
lane:
  row_spacing_m: 0.76
  follow: road
steering:
  speed_m_s: 1.0
vehicle:
  kind: ackermann
  wheelbase_m: 2.0
  front_m: 3.0        # measure these three: they size the stop zone
  width_m: 2.0
  braking_m_s2: 1.5
pickup:
  tool: suction
suction:
  x_m: -1.0
  nozzles: 12
  pitch_m: 0.08
# cameras:            # further cameras, each with a job
#   rear: {job: people, topic: rear/image_raw, mount: {x_m: -0.5, height_m: 2.2, pitch_deg: 30, yaw_deg: 180}}
# topics:             # other names for topics
#   cmd_vel: /diff_drive_controller/cmd_vel
