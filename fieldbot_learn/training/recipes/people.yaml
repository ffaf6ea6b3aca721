# The first stage of the shipped `people`.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [person, vehicle]
class_map:
  vehicle: [car, truck, bus, machinery, excavator, excavators, bulldozer, dump truck, wheel loader]
  ignore: [motorcycle, train]
teacher: facebook/detr-resnet-50
input_size: [416, 416]
crop_px: 288
thresholds: {keep_iou: 0.45, drop_iou: 0.6}
recall_weight: 2
epochs: 12
epoch_size: 3200
holdout: 0.08
mining: {after_epochs: [4, 8], min_score: 0.3, share: 0.12, pictures: 700}
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
train:
  - {path: site/coco_people_vehicles_yolo, share: 0.2, licence: "labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms"}
  - {path: site/construction_safety_yolo, share: 0.2, licence: "CC BY 4.0 (Construction Site Safety, Roboflow Universe)"}
  - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.07, licence: "CC BY 4.0 (Construction Site Safety, Roboflow Universe)"}
  - {path: site/excavators_voc, complete: [], taught: true, share: 0.08, licence: "MIT (Kerou-Z); the photos' own rights are not stated"}
  - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015, licence: "labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms"}
  - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.055, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
  - path: rows/crdld/train
    generate: 2500
    scene: people
    cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo]
    kind: simulated
    share: 0.38
    licence: "Apache-2.0; cut-outs and backgrounds as for their sets; fields (CRDLD): none stated"
test:
  - {path: site/construction_safety_yolo}
  - {path: site/coco_people_vehicles_yolo}
