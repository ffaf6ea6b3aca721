# The drive over real soil in docs/pickup.md. Someone drives straight on, and only the down camera runs.
down: {calibration: down_camera.yaml}
steering: {enabled: false, speed_m_s: 1.5}
people: {enabled: false}
sim: {length_m: 40, film_per_m2: 2}
