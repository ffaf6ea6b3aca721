# rows/seq_caterra. The field of view is the camera's nominal one; docs/road.md tells how the rest was estimated.
front:
  hfov_deg: 69.4
  mount: {height_m: 0.87, pitch_deg: 1.8, yaw_deg: -6.6}
lane: {row_spacing_m: 0.76, follow: row}
