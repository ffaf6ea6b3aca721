# Makes the shipped `road`. Meant for a GPU.
task: road
network: quarter-unet
light_decoder: true
input_size: [160, 112]
batch_size: 128
epochs: 6
epoch_size: 128000
optimiser: {learning_rate: 0.004, weight_decay: 0.05}
train:
  - &beet {path: rows/crdld/train, kind: stand-in, share: 0.32, group: "[^_]+"}
  - &later {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.17}
  - &rendered {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, share: 0.55}
  - &soil {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
  - &litter {path: film/taco_film/train, negative: true, share: 0.04}
stages:
  # Milder augmentation, and more real rows.
  - augmentation: mild
    seed: 1
    epochs: 2
    epoch_size: 38400
    optimiser: {learning_rate: 0.0006}
    train:
      - {<<: *beet, share: 0.46}
      - {<<: *later, share: 0.2}
      - {<<: *rendered, share: 0.5}
      - *soil
      - {<<: *litter, share: 0.02}
test:
  - {path: rows/crdld/val}
