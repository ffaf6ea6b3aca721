format_version: 1
task: detector
network: small
classes:
- person
- vehicle
class_map:
  vehicle:
  - car
  - truck
  - bus
  - machinery
  - excavator
  - excavators
  - bulldozer
  - dump truck
  - wheel loader
  ignore:
  - motorcycle
  - train
input_size:
- 416
- 416
any_way_up: false
thresholds:
  score: 0.25
  keep_iou: 0.45
  drop_iou: 0.6
architecture:
  light_decoder: false
  trunk: mobilenetv3_large_100.ra_in1k
  anchor_sizes:
  - 32
  - 64
  - 128
  - 256
  - 512
keeps_aspect: true
padded: false
normalisation:
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
sha256: 6adb176f9e9dc761ec614c633b797e2269c38e70eec65dc3fd283abde2a0d9ce
scores:
  site/construction_safety_yolo:
    pictures: 15.0
    min_score: 0.25
    ap: 0.2504
    ap50: 0.5598
    ap75: 0.1876
    ar: 0.3953
    precision: 0.45
    recall: 0.5455
    f1: 0.4932
    false_alarms: 22.0
    precision_75: 0.3
    recall_75: 0.3636
    f1_75: 0.3288
    named_right: 0.5455
    classes.person.objects: 19.0
    classes.person.ap50: 0.2318
    classes.person.miss_rate: 0.7368
    classes.person.false_rate: 0.7222
    classes.person.tall_recall: 0.5
    classes.vehicle.objects: 14.0
    classes.vehicle.ap50: 0.8878
    classes.vehicle.miss_rate: 0.0714
    classes.vehicle.false_rate: 0.4091
    classes.vehicle.tall_recall: 1.0
  site/coco_people_vehicles_yolo:
    pictures: 74.0
    min_score: 0.25
    ap: 0.1297
    ap50: 0.3449
    ap75: 0.0646
    ar: 0.235
    precision: 0.2656
    recall: 0.4497
    f1: 0.334
    false_alarms: 470.0
    precision_75: 0.2828
    recall_75: 0.4788
    f1_75: 0.3556
    named_right: 0.4656
    classes.person.objects: 339.0
    classes.person.ap50: 0.3728
    classes.person.miss_rate: 0.5457
    classes.person.false_rate: 0.723
    classes.person.tall_recall: 0.7107
    classes.vehicle.objects: 39.0
    classes.vehicle.ap50: 0.3169
    classes.vehicle.miss_rate: 0.5897
    classes.vehicle.false_rate: 0.8095
    classes.vehicle.tall_recall: 0.8333
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: generated on rows/crdld/train
  kind: simulated
  count: 2440
  licence: 'Apache-2.0; cut-outs and backgrounds as for their sets; fields (CRDLD):
    none stated'
- name: site/coco_people_vehicles_yolo
  kind: real
  count: 61
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: site/construction_safety_yolo
  kind: real
  count: 89
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: site/construction_machines_coco, partly model-labelled
  kind: real
  count: 124
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: site/excavators_voc, partly model-labelled
  kind: real
  count: 261
  licence: MIT (Kerou-Z); the photos' own rights are not stated
- name: appliances/coco_appliances_yolo, partly model-labelled
  kind: real
  count: 8
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: film/taco_film/train without *[0-6].jpg, partly model-labelled
  kind: real
  count: 128
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 
    (TACO, Proença and Simões)
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 1340
  licence: 'Apache-2.0; cut-outs and backgrounds as for their sets; fields (CRDLD):
    none stated'
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
- name: rows/crdld_later_growth/train
  kind: real
  count: 221
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
