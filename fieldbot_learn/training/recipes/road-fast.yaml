# Makes the shipped `road-fast`: the shipped `road`, tuned to a third of the pixels. Meant for a GPU.
extends: road
start_from: road
input_size: [96, 64]
augmentation: mild
seed: 1
epochs: 3
epoch_size: 76800
optimiser: {learning_rate: 0.002}
train:
  - {path: rows/crdld/train, kind: stand-in, share: 0.46, group: "[^_]+"}
  - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.2}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, share: 0.5}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
  - {path: film/taco_film/train, negative: true, share: 0.02}
stages: []
