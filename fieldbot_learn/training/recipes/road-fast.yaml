# The shipped `road-fast`: `road` on a third of the pixels. Start it with --from road.
extends: road-refine
input_size: [96, 64]
epochs: 10
optimiser: {learning_rate: 0.0012}
