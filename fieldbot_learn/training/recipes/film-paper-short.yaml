# The Faster R-CNN of Zhang et al. for one core: on varied crops, with AdamW.
extends: film-paper
fixed_layers: [trunk.layers.conv1, trunk.layers.bn1, trunk.layers.layer1, trunk.layers.layer2]
crops: true
any_way_up: true
in_memory: true
keep_last: true
epochs: 4
epoch_size: 3000
batch_size: 4
optimiser: {kind: adamw, learning_rate: 0.0004, trunk_share: 0.2, weight_decay: 0.05, drops_at: null}
