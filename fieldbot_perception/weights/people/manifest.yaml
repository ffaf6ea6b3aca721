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
  score: 0.3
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
sha256: 1bff05798d24db5cee9adb16ca58e7bfb4d4dd1fbe8a3806e6abf01035b1a570
scores:
  site/construction_safety_yolo:
    pictures: 15.0
    min_score: 0.35
    ap: 0.3071
    ap50: 0.5938
    ap75: 0.2706
    ar: 0.3874
    precision: 0.5806
    recall: 0.5455
    f1: 0.5625
    false_alarms: 13.0
    precision_75: 0.4516
    recall_75: 0.4242
    f1_75: 0.4375
    named_right: 0.5455
    classes.person.objects: 19.0
    classes.person.ap50: 0.35
    classes.person.miss_rate: 0.6316
    classes.person.false_rate: 0.5625
    classes.person.tall_recall: 1.0
    classes.vehicle.objects: 14.0
    classes.vehicle.ap50: 0.8376
    classes.vehicle.miss_rate: 0.2143
    classes.vehicle.false_rate: 0.2667
    classes.vehicle.tall_recall: 0.9091
  site/coco_people_vehicles_yolo:
    pictures: 74.0
    min_score: 0.35
    ap: 0.1713
    ap50: 0.3587
    ap75: 0.129
    ar: 0.2595
    precision: 0.4583
    recall: 0.4074
    f1: 0.4314
    false_alarms: 182.0
    precision_75: 0.4718
    recall_75: 0.4206
    f1_75: 0.4448
    named_right: 0.4206
    classes.person.objects: 339.0
    classes.person.ap50: 0.3902
    classes.person.miss_rate: 0.587
    classes.person.false_rate: 0.5254
    classes.person.tall_recall: 0.7044
    classes.vehicle.objects: 39.0
    classes.vehicle.ap50: 0.3272
    classes.vehicle.miss_rate: 0.641
    classes.vehicle.false_rate: 0.6585
    classes.vehicle.tall_recall: 0.8333
origin:
  recipe: people
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 5940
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
  count: 1140
  licence: 'Apache-2.0; cut-outs and backgrounds as for their sets; fields (CRDLD):
    none stated'
- name: generated on rows/crdld/train
  kind: simulated
  count: 2340
  licence: Apache-2.0; cut-outs as for their sets
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
- name: rows/crdld_later_growth/train
  kind: real
  count: 221
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
