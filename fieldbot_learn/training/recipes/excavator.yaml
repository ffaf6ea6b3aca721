# Makes the shipped `excavator`.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [excavator]
class_map:
  excavator: [excavators]
  ignore: [machinery]
input_size: [288, 288]
crop_px: 256
thresholds: {keep_iou: 0.3, drop_iou: 0.5}
epochs: 6
epoch_size: 1600
holdout: 0.08
mining: {after_epochs: [3], min_score: 0.3, share: 0.12, pictures: 600}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
train:
  - {path: site/excavators_voc, share: 0.52}
  - {path: site/construction_machines_coco, share: 0.32}
  - {path: site/construction_safety_yolo, complete: [excavator], share: 0.07}
  - {path: site/coco_people_vehicles_yolo, complete: [excavator], share: 0.06}
  - {path: rows/crdld/train, negative: true, share: 0.03}
test:
  - {path: site/excavators_voc}
  - {path: site/construction_machines_coco}
