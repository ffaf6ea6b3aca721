# Controllers for ROS 2 Humble. Put in your own joints and sizes, and spawn one of the two base controllers.
# Keep the timeouts: they stop the machine when the gate's commands cease.
controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    steering_controller:
      type: ackermann_steering_controller/AckermannSteeringController
    diff_drive_controller:
      type: diff_drive_controller/DiffDriveController
    valve_controller:
      type: joint_trajectory_controller/JointTrajectoryController

steering_controller:
  ros__parameters:
    reference_timeout: 0.2
    open_loop: false
    use_stamped_vel: true    # without it, the controller listens on reference_unstamped
    front_steering: true
    rear_wheels_names: [rear_right_wheel_joint, rear_left_wheel_joint]   # right first
    front_wheels_names: [front_right_steering_joint, front_left_steering_joint]
    wheelbase: 2.0
    front_wheel_track: 1.52
    rear_wheel_track: 1.52
    front_wheels_radius: 0.4
    rear_wheels_radius: 0.6

diff_drive_controller:
  ros__parameters:
    cmd_vel_timeout: 0.2
    open_loop: false
    use_stamped_vel: true
    left_wheel_names: [left_wheel_joint]
    right_wheel_names: [right_wheel_joint]
    wheel_separation: 1.52
    wheel_radius: 0.3

valve_controller:
  ros__parameters:
    interpolation_method: none   # a valve is open or closed
    joints: [nozzle_0, nozzle_1, nozzle_2, nozzle_3, nozzle_4, nozzle_5,
             nozzle_6, nozzle_7, nozzle_8, nozzle_9, nozzle_10, nozzle_11]
    command_interfaces: [position]
    state_interfaces: [position]
