# The paper's model on a budget for one core, with a small HRNet from scratch.
extends: people-paper
trunk: hrnet_w18_small
input_size: [256, 256]
epochs: 5
epoch_size: 800
optimiser: {kind: adamw, learning_rate: 0.002, weight_decay: 0.02, drops_at: null}
