# A suction bank 3 m wide under three down cameras, for docs/figures.md. Someone drives straight on.
down: {calibration: down_camera.yaml}
cameras:
  left: {job: film, calibration: down_camera.yaml, mount: {x_m: 0.9, y_m: 1.05, height_m: 1.0, pitch_deg: 90}}
  right: {job: film, calibration: down_camera.yaml, mount: {x_m: 0.9, y_m: -1.05, height_m: 1.0, pitch_deg: 90}}
suction: {nozzles: 38, max_open: 12}
steering: {enabled: false, speed_m_s: 2.0}
people: {enabled: false}
sim: {length_m: 40, film_per_m2: 2}
