# The equal budget of the table of four networks, small enough for one core.
task: road
network: quarter-unet
input_size: [96, 96]
epochs: 3
epoch_size: 800
batch_size: 8
optimiser: {learning_rate: 0.0005}
train:
  - {path: rows/crdld/train, kind: stand-in, group: "[^_]+", licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
  - {path: rows/crdld_later_growth/train, kind: stand-in, licence: "none stated (CRDLD v2, de Silva et al., University of Lincoln)"}
test:
  - {path: rows/crdld/val}
