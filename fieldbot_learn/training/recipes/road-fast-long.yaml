# The shipped `road-fast`. Start it with --from road.
extends: road-long-refine
input_size: [96, 64]
epochs: 3
epoch_size: 76800
optimiser: {learning_rate: 0.002}
