# What `adapt` uses for a road model. The network and its input size come from the model, the sets from the recordings.
augmentation: mild
epochs: 4
epoch_size: 1600
keep_last: true
holdout: 0.08
optimiser: {learning_rate: 0.001, weight_decay: 0.02}
