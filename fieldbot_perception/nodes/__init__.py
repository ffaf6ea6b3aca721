"""ROS 2 nodes around the perception stages."""
