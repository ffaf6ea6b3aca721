# Makes the shipped `appliance`. The small input keeps the photos' resolution from giving their class away.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [tv, fridge, air_conditioner, fan, washing_machine]
class_map:
  fridge: [refrigerator]
input_size: [256, 256]
crop_px: 192
thresholds: {keep_iou: 0.3, drop_iou: 0.5}
teacher: facebook/detr-resnet-50
mosaic: 0.4
epochs: 6
epoch_size: 4500
keep_last: true
recall_weight: 2  # An item without a box gets no decision, while a weak one goes to manual handling.
holdout: 0.08
mining: {after_epochs: [3], min_score: 0.3, share: 0.06, pictures: 1000}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
train:
  - &products {path: appliances/product_photos_yolo, share: 0.2}
  - &in-rooms {path: appliances/appliances_in_rooms_yolo, share: 0.03}
  - &coco {path: appliances/coco_appliances_yolo, share: 0.03}
  - &streets {path: site/coco_people_vehicles_yolo, complete: [tv, fridge], share: 0.03}
  - &rooms
    path: more/houses/train
    negative: true
    complete: [air_conditioner, fan, washing_machine]
    taught: true
    with_objects: true
    share: 0.26
  - {<<: *rooms, path: more/offices/train, share: 0.04}
  - {<<: *rooms, path: more/televisions/train, share: 0.14}
  - {<<: *rooms, with_objects: false, share: 0.04}
  - &sites {path: site/construction_safety_yolo/train, negative: true, share: 0.03}
  - &pasted
    path: more/houses/train
    generate: 600
    scene: objects
    cutouts: [appliances/product_photos_yolo, appliances/appliances_in_rooms_yolo]
    share: 0.22
stages:
  # Whole items that fill the picture; more of the rare classes, of monitors, and of rooms without an appliance.
  - seed: 1
    crop_px: 256
    epochs: 2
    epoch_size: 5000
    mining: {after_epochs: []}
    optimiser: {learning_rate: 0.001}
    train:
      - *products
      - *in-rooms
      - *coco
      - *streets
      - {<<: *rooms, share: 0.1}
      - {<<: *rooms, path: more/offices/train, share: 0.05}
      - {<<: *rooms, path: more/voc/train, share: 0.1}
      - {<<: *rooms, path: more/televisions/train, share: 0.06}
      - {<<: *rooms, with_objects: false, share: 0.07}
      - {<<: *rooms, path: more/voc/train, with_objects: false, share: 0.05}
      - {<<: *pasted, share: 0.28}
test:
  - {path: appliances/product_photos_yolo}
  - {path: appliances/appliances_in_rooms_yolo}
  - {path: appliances/coco_appliances_yolo}
