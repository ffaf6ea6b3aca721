# The paper's model on a budget for one core.
extends: excavator-paper
any_way_up: false
epochs: 4
epoch_size: 600
batch_size: 6
optimiser: {kind: adamw, learning_rate: 0.002, weight_decay: 0.02, drops_at: null}
