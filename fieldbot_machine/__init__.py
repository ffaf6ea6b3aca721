"""What runs on a machine: the profiles, their stages, the two runners and the edge to ROS 2."""
