"""ROS 2 nodes that stand where the machine's sensors would."""
