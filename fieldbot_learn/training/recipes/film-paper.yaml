# Zhang et al., unchanged. Choose the backbone with --set trunk=vgg16, vgg19, resnet34, resnet101, squeezenet or alexnet.
task: detector
network: faster-rcnn
trunk: resnet50
classes: [film]
input_size: [600, 600]
anchor_sizes: [32, 64, 128, 256, 512]
thresholds: {keep_iou: 0.3, drop_iou: 0.9}
epochs: 15
batch_size: 2
optimiser: {kind: sgd, learning_rate: 0.005, trunk_share: 1, weight_decay: 0.0005, drops_at: [0.3333, 0.6666]}
train:
  - {path: film/taco_film/train, kind: stand-in}
test:
  - {path: film/taco_film/val}
