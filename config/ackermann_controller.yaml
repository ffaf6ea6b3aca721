# Fieldbot's side of steering_controller and valve_controller in ros2_control/. Merge this into your settings.
topics:
  cmd_vel: /steering_controller/reference
  odom: /steering_controller/odometry
  joint_states: /joint_states
  pick/valve_trajectory: /valve_controller/joint_trajectory
base:
  steering_joints: [front_right_steering_joint, front_left_steering_joint]
vehicle:
  kind: ackermann
  wheelbase_m: 2.0
