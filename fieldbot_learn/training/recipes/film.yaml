# Makes the shipped `film`. Meant for a GPU.
task: detector
network: small
trunk: mobilenetv4_conv_small.e2400_r224_in1k
classes: [film]
input_size: [416, 416]
any_way_up: true
thresholds: {keep_iou: 0.3, drop_iou: 0.6}
threshold: 0.5  # Lower ones take too much lint for film.
whole_trunk: true
crop_px: 288
batch_size: 64
epochs: 10
stop_after: 7
keep_last: true
eight_bits: true
epoch_size: 64000
holdout: 0.08
mining: {after_epochs: [3, 6], min_score: 0.25, share: 0.08, pictures: 700}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.25}
train:
  - {path: film/taco_film/train, kind: stand-in, share: 0.35}
  - path: film/soil_residue_1m
    leave_out: "Ritzville6*"
    generate: 10000
    cutouts: film/taco_film/train
    lint: film/cotton_bolls
    clutter: rows/crdld/train
    share: 0.56
  - {path: rows/crdld/train, negative: true, share: 0.06}
  - {path: rows/crdld_later_growth/train, negative: true, share: 0.03}
test:
  - {path: film/taco_film/val}
