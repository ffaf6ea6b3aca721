# Makes the shipped `people`. Meant for a GPU.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [person, vehicle]
class_map:
  vehicle: [car, truck, bus, machinery, excavator, excavators, bulldozer, dump truck, wheel loader]
  ignore: [motorcycle, train]
teacher: facebook/detr-resnet-50
input_size: [416, 416]
thresholds: {keep_iou: 0.45, drop_iou: 0.6}
threshold: 0.3
recall_weight: 2
holdout: 0.08
whole_trunk: true
crop_px: 320
batch_size: 48
epochs: 10
epoch_size: 38400
mining: {after_epochs: [3, 6, 8], min_score: 0.2, share: 0.08, pictures: 700}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.15}
train:
  - {path: site/coco_people_vehicles_yolo, share: 0.19}
  - {path: site/construction_safety_yolo, share: 0.19}
  - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
  - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
  - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
  - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
  - {path: rows/crdld_later_growth/train, generate: 6000, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.42}
  - {path: rows/crdld/train, negative: true, share: 0.04}
  - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}
stages:
  - seed: 1
    whole_trunk: false
    crop_px: 288
    batch_size: 16
    epochs: 2
    epoch_size: 4800
    mining: {after_epochs: [0], min_score: 0.2, share: 0.25, pictures: 1200}
    optimiser: {learning_rate: 0.0004}
    train:
      - {path: site/coco_people_vehicles_yolo, share: 0.19}
      - {path: site/construction_safety_yolo, share: 0.19}
      - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
      - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
      - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
      - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
      - {path: rows/crdld_later_growth/train, generate: 1200, seed: 1, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.42}
      - {path: rows/crdld/train, negative: true, share: 0.04}
      - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}
  - seed: 2
    epochs: 3
    mining: {after_epochs: [0, 1, 2], min_score: 0.15, share: 0.25, pictures: 1500}
    train:
      - {path: site/coco_people_vehicles_yolo, share: 0.19}
      - {path: site/construction_safety_yolo, share: 0.19}
      - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
      - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
      - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
      - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
      - {path: rows/crdld_later_growth/train, generate: 1200, seed: 2, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.25}
      - {path: rows/crdld/train, generate: 2400, scene: canopy, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.35}
      - {path: rows/crdld/train, negative: true, share: 0.04}
      - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}
test:
  - {path: site/construction_safety_yolo}
  - {path: site/coco_people_vehicles_yolo}
