"""The edge to ROS 2: messages, parameters, QoS and diagnostics."""
