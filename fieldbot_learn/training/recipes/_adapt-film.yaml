# What `adapt` uses for a film model. The network comes from the model, the sets from the recordings.
anchor: 0.16
background_weight: 3
keep_start: 0.3
crop_px: 256
epochs: 2
epoch_size: 1600
keep_last: true
mining: {after_epochs: [0, 1], min_score: 0.25, share: 0.1, empty_only: true}
optimiser: {learning_rate: 0.0002, weight_decay: 0}
