# The detector of Mao Liang et al. on 19,400 upright pictures, with AdamW.
extends: excavator-paper
any_way_up: false
epochs: 5
epoch_size: 3880
batch_size: 32
optimiser: {kind: adamw, learning_rate: 0.002, weight_decay: 0.02, drops_at: null}
