# What `train --from MODEL` uses without a recipe. The network, its classes and its input size come from MODEL.
augmentation: mild
crop_px: 256
epochs: 8
epoch_size: 1200
holdout: 0.2
optimiser: {learning_rate: 0.0007, weight_decay: 0.02}
