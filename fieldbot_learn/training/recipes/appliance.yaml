# Makes the shipped `appliance`. The small input keeps the photos' resolution from giving their class away.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [tv, fridge, air_conditioner, fan, washing_machine]
class_map:
  fridge: [refrigerator]
input_size: [192, 192]
crop_px: 192
thresholds: {keep_iou: 0.3, drop_iou: 0.5}
epochs: 6
epoch_size: 1800
holdout: 0.08
mining: {after_epochs: [3], min_score: 0.3, share: 0.12, pictures: 600}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
train:
  - {path: appliances/product_photos_yolo, share: 0.36}
  - {path: appliances/appliances_in_rooms_yolo, share: 0.06}
  - {path: appliances/coco_appliances_yolo, share: 0.05}
  - {path: site/coco_people_vehicles_yolo, complete: [tv, fridge], share: 0.04}
  - {path: site/construction_safety_yolo/train, negative: true, share: 0.04}
  - path: site/construction_safety_yolo/train
    generate: 1000
    scene: objects
    cutouts: [appliances/product_photos_yolo, appliances/appliances_in_rooms_yolo]
    share: 0.45
test:
  - {path: appliances/product_photos_yolo}
  - {path: appliances/appliances_in_rooms_yolo}
  - {path: appliances/coco_appliances_yolo}
