# rows/seq_maize. The field of view is assumed; docs/road.md tells how the rest was estimated.
front:
  hfov_deg: 65
  mount: {height_m: 1.04, pitch_deg: 21, yaw_deg: 1.5}
lane: {row_spacing_m: 0.76}
