"""From one row to a whole field: passes, headland turns, and the way round holes."""
