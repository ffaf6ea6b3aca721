# A simulated down camera for the drive over real soil in docs/pickup.md.
image_width: 960
image_height: 720
camera_matrix: {rows: 3, cols: 3, data: [711.6, 0, 479.5, 0, 711.6, 359.5, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.08, 0.02, 0, 0, 0]}
