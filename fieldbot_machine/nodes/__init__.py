"""ROS 2 nodes around the navigation stages."""
