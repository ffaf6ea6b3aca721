"""What is used at a desk: command line, replay, simulator and reports."""
