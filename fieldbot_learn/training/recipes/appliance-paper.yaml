# Chen Congping et al.: 20,000 steps in four parts, then 4,000 more with hard negatives.
task: detector
network: faster-rcnn
trunk: vgg16
classes: [tv, fridge, air_conditioner, fan, washing_machine]
class_map:
  fridge: [refrigerator]
input_size: [600, 600]
anchor_sizes: [128, 256, 512]
thresholds: {keep_iou: 0.3, drop_iou: 0.3}
step_epochs: 5
epochs: 24
epoch_size: 2000
batch_size: 2
mining: {after_epochs: [20], min_score: 0.7}
optimiser: {kind: sgd, learning_rate: 0.001, trunk_share: 1, weight_decay: 0.0005, drops_at: []}
train:
  - {path: appliances/product_photos_yolo, share: 0.75}
  - {path: appliances/appliances_in_rooms_yolo, share: 0.08}
  - {path: appliances/coco_appliances_yolo, share: 0.07}
  - {path: site/construction_safety_yolo/train, negative: true, share: 0.1}
test:
  - {path: appliances/product_photos_yolo}
  - {path: appliances/appliances_in_rooms_yolo}
  - {path: appliances/coco_appliances_yolo}
