format_version: 1
task: detector
network: small
classes:
- excavator
class_map:
  excavator:
  - excavators
  ignore:
  - machinery
input_size:
- 288
- 288
any_way_up: false
thresholds:
  score: 0.25
  keep_iou: 0.3
  drop_iou: 0.5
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
sha256: 09c3f6245109128ba7ce6613b20d6af3d3e089f3bef5d6aab691131edc93dc2e
scores:
  site/excavators_voc:
    pictures: 67.0
    min_score: 0.25
    ap: 0.5089
    ap50: 0.9664
    ap75: 0.4334
    ar: 0.5691
    precision: 0.9118
    recall: 0.9118
    f1: 0.9118
    false_alarms: 6.0
    precision_75: 0.7794
    recall_75: 0.7794
    f1_75: 0.7794
    named_right: 0.9118
    classes.excavator.objects: 68.0
    classes.excavator.ap50: 0.9664
    classes.excavator.miss_rate: 0.0882
    classes.excavator.false_rate: 0.0882
    classes.excavator.tall_recall: 0.9394
  site/construction_machines_coco:
    pictures: 29.0
    min_score: 0.25
    ap: 0.2762
    ap50: 0.5848
    ap75: 0.1832
    ar: 0.3214
    precision: 0.5333
    recall: 0.5714
    f1: 0.5517
    false_alarms: 7.0
    precision_75: 0.5333
    recall_75: 0.5714
    f1_75: 0.5517
    named_right: 0.5714
    classes.excavator.objects: 14.0
    classes.excavator.ap50: 0.5848
    classes.excavator.miss_rate: 0.4286
    classes.excavator.false_rate: 0.4667
    classes.excavator.tall_recall: 0.7273
origin:
  recipe: excavator
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: site/excavators_voc
  kind: real
  count: 261
  licence: MIT (Kerou-Z); the photos' own rights are not stated
- name: site/construction_machines_coco
  kind: real
  count: 124
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: site/construction_safety_yolo
  kind: real
  count: 89
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: site/coco_people_vehicles_yolo
  kind: real
  count: 61
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
