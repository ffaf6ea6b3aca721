# What `adapt` uses for a film model. The network and its threshold come from the model, the sets from the recordings.
frozen_trunk: true
crop_px: 256
epochs: 2
epoch_size: 1200
keep_last: true
mining: {after_epochs: [0, 1], min_score: 0.2, share: 0.25, pictures: 300}
optimiser: {learning_rate: 0.0001, weight_decay: 0}
