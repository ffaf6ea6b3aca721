# Zhu et al., unchanged. Choose the network with --set network=fcn, unet, half-unet or quarter-unet.
task: road
network: quarter-unet
input_size: [128, 128]
augmentation: paper
epochs: 100
batch_size: 32
optimiser: {kind: sgd, learning_rate: 0.1, weight_decay: 0, drops_at: [0.04, 0.3, 0.7]}
train:
  - {path: rows/crdld/train, kind: stand-in, group: "[^_]+"}
  - {path: rows/crdld_later_growth/train, kind: stand-in}
test:
  - {path: rows/crdld/val}
