"""Checks that the ground moves in a camera's pictures as odometry and the calibration predict."""
