# The paper's Faster R-CNN on a frozen trunk, small enough for one core.
task: detector
network: faster-rcnn
trunk: resnet50
frozen_trunk: true
classes: [film]
input_size: [600, 600]
anchor_sizes: [32, 64, 128, 256, 512]
any_way_up: true
thresholds: {keep_iou: 0.3, drop_iou: 0.9}
epochs: 4
batch_size: 4
optimiser: {learning_rate: 0.0005, weight_decay: 0.05}
train:
  - {path: film/taco_film/train, kind: stand-in, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
test:
  - {path: film/taco_film/val}
