format_version: 1
task: detector
network: small
classes:
- tv
- fridge
- air_conditioner
- fan
- washing_machine
class_map:
  fridge:
  - refrigerator
input_size:
- 256
- 256
any_way_up: false
thresholds:
  score: 0.4
  keep_iou: 0.3
  drop_iou: 0.5
architecture:
  light_decoder: false
  trunk: mobilenetv3_large_100.ra_in1k
  without: []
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
sha256: a083735cd0be67059ab46a244fee8bb429eb378fe2c958b58b32262c325de245
scores:
  appliances/product_photos_yolo:
    pictures: 52.0
    min_score: 0.4
    ap: 0.7201
    ap50: 0.916
    ap75: 0.8368
    ar: 0.7909
    precision: 0.9259
    recall: 0.9615
    f1: 0.9434
    false_alarms: 4.0
    precision_75: 0.9259
    recall_75: 0.9615
    f1_75: 0.9434
    named_right: 0.9423
    classes.tv.objects: 12.0
    classes.tv.ap50: 1.0
    classes.tv.miss_rate: 0.0
    classes.tv.false_rate: 0.0769
    classes.tv.tall_recall: 1.0
    classes.fridge.objects: 6.0
    classes.fridge.ap50: 1.0
    classes.fridge.miss_rate: 0.0
    classes.fridge.false_rate: 0.0
    classes.fridge.tall_recall: 1.0
    classes.air_conditioner.objects: 4.0
    classes.air_conditioner.ap50: 0.7147
    classes.air_conditioner.miss_rate: 0.25
    classes.air_conditioner.false_rate: 0.4
    classes.air_conditioner.tall_recall: 0.75
    classes.fan.objects: 3.0
    classes.fan.ap50: 0.8653
    classes.fan.miss_rate: 0.3333
    classes.fan.false_rate: 0.3333
    classes.fan.tall_recall: 0.6667
    classes.washing_machine.objects: 27.0
    classes.washing_machine.ap50: 1.0
    classes.washing_machine.miss_rate: 0.0
    classes.washing_machine.false_rate: 0.0
    classes.washing_machine.tall_recall: 1.0
  appliances/appliances_in_rooms_yolo:
    pictures: 3.0
    min_score: 0.4
    ap: 0.5345
    ap50: 0.9175
    ap75: 0.2525
    ar: 0.575
    precision: 0.6667
    recall: 0.6667
    f1: 0.6667
    false_alarms: 1.0
    precision_75: 0.6667
    recall_75: 0.6667
    f1_75: 0.6667
    named_right: 0.6667
    classes.tv.objects: 2.0
    classes.tv.ap50: 0.835
    classes.tv.miss_rate: 0.5
    classes.tv.false_rate: 0.5
    classes.tv.tall_recall: 0.5
    classes.air_conditioner.objects: 1.0
    classes.air_conditioner.ap50: 1.0
    classes.air_conditioner.miss_rate: 0.0
    classes.air_conditioner.false_rate: 0.0
    classes.air_conditioner.tall_recall: 1.0
  appliances/coco_appliances_yolo:
    pictures: 11.0
    min_score: 0.4
    ap: 0.3072
    ap50: 0.5757
    ap75: 0.2476
    ar: 0.3917
    precision: 0.5
    recall: 0.2667
    f1: 0.3478
    false_alarms: 4.0
    precision_75: 0.25
    recall_75: 0.1333
    f1_75: 0.1739
    named_right: 0.2667
    classes.tv.objects: 12.0
    classes.tv.ap50: 0.4879
    classes.tv.miss_rate: 0.8333
    classes.tv.false_rate: 0.5
    classes.tv.tall_recall: 0.25
    classes.fridge.objects: 3.0
    classes.fridge.ap50: 0.6634
    classes.fridge.miss_rate: 0.3333
    classes.fridge.false_rate: 0.5
    classes.fridge.tall_recall: 0.6667
origin:
  recipe: appliance
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: site/construction_safety_yolo/train
  kind: real
  count: 97
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: appliances/product_photos_yolo
  kind: real
  count: 125
  licence: none stated (OpenIC; e-waste-detection_AI_AOL)
- name: appliances/appliances_in_rooms_yolo
  kind: real
  count: 8
  licence: none stated (OpenIC; e-waste-detection_AI_AOL)
- name: appliances/coco_appliances_yolo
  kind: real
  count: 8
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: site/coco_people_vehicles_yolo
  kind: real
  count: 61
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: more/houses/train, partly model-labelled
  kind: real
  count: 326
  licence: none stated (Houses Dataset, Ahmed and Moustafa 2016)
- name: more/offices/train, partly model-labelled
  kind: real
  count: 18
  licence: Apache-2.0 (the sample photos of Cartucho/mAP)
- name: more/voc/train, partly model-labelled
  kind: real
  count: 24
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et 
    al.; Flickr photos under their own terms)
- name: more/televisions/train, partly model-labelled
  kind: real
  count: 175
  licence: none stated (e-waste-detection_AI_AOL)
- name: more/houses/train, partly model-labelled
  kind: real
  count: 642
  licence: none stated (Houses Dataset, Ahmed and Moustafa 2016)
- name: more/voc/train, partly model-labelled
  kind: real
  count: 1773
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et 
    al.; Flickr photos under their own terms)
- name: generated on more/houses/train
  kind: simulated
  count: 552
  licence: 'Apache-2.0, from: none stated (Houses Dataset, Ahmed and Moustafa 2016);
    none stated (OpenIC; e-waste-detection_AI_AOL)'
