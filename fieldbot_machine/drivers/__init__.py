"""Links to real steering and valves. Each stands behind the gate, and is loaded only where it is set."""
