# The FCN of Zhu et al. for one core: from ImageNet weights, with AdamW and the camera moved over the ground.
extends: road-paper
network: fcn
trunk: vgg16
fixed_layers: [encoder.blocks.0, encoder.blocks.1, encoder.blocks.2, dense.1]
input_size: [224, 128]
augmentation: mild
epochs: 3
epoch_size: 2400
batch_size: 8
optimiser: {kind: adamw, learning_rate: 0.0003, weight_decay: 0.02, drops_at: null}
stages:
  # Distant roads are too fine for cells of 32 pixels until the picture is larger.
  - {seed: 1, input_size: [320, 160], epochs: 3, epoch_size: 1800, batch_size: 6, optimiser: {learning_rate: 0.0002}}
