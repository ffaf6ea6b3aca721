# The paper's four steps and its mining on a frozen trunk, small enough for one core.
extends: appliance-paper
frozen_trunk: true
input_size: [320, 320]
step_epochs: 1
epochs: 5
epoch_size: 600
batch_size: 4
mining: {after_epochs: [4]}
optimiser: {kind: adamw, learning_rate: 0.0003, weight_decay: 0.02, drops_at: [0.9]}
