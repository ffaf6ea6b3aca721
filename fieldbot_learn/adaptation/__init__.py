"""Labels that a recording gives by itself."""
