# Fieldbot's side of diff_drive_controller and valve_controller in ros2_control/. Merge this into your settings.
topics:
  cmd_vel: /diff_drive_controller/cmd_vel
  odom: /diff_drive_controller/odom
  pick/valve_trajectory: /valve_controller/joint_trajectory
vehicle:
  kind: differential
