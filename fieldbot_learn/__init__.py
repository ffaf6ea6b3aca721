"""Labels, data sets, generated pictures, networks and training."""
