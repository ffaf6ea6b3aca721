# Mao Liang et al., unchanged: 160,000 steps from Xavier's start.
task: detector
network: ddb
classes: [excavator]
class_map:
  excavator: [excavators]
  ignore: [machinery]
input_size: [300, 300]
any_way_up: true
thresholds: {keep_iou: 0.45, drop_iou: 0.45}
epochs: 160
epoch_size: 20000
batch_size: 20
optimiser: {kind: sgd, learning_rate: 0.01, weight_decay: 0.0005, drops_at: [0.25, 0.5, 0.75]}
train:
  - {path: site/excavators_voc}
  - {path: site/construction_machines_coco}
test:
  - {path: site/excavators_voc}
  - {path: site/construction_machines_coco}
