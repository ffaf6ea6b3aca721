"""From masks and boxes to metres, steering and picks."""
