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
- 192
- 192
any_way_up: false
thresholds:
  score: 0.5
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
sha256: 7b060cd9861eff2f1a2a8ece0f4aa087264cce4de6309d9bad6a6fc4ab2881dd
scores:
  appliances/product_photos_yolo:
    pictures: 52.0
    min_score: 0.5
    ap: 0.6049
    ap50: 0.8874
    ap75: 0.8232
    ar: 0.6754
    precision: 1.0
    recall: 0.9615
    f1: 0.9804
    false_alarms: 0.0
    precision_75: 0.9
    recall_75: 0.8654
    f1_75: 0.8824
    named_right: 0.9615
    classes.tv.objects: 12.0
    classes.tv.ap50: 1.0
    classes.tv.miss_rate: 0.0
    classes.tv.false_rate: 0.0
    classes.tv.tall_recall: 1.0
    classes.fridge.objects: 6.0
    classes.fridge.ap50: 1.0
    classes.fridge.miss_rate: 0.0
    classes.fridge.false_rate: 0.0
    classes.fridge.tall_recall: 1.0
    classes.air_conditioner.objects: 4.0
    classes.air_conditioner.ap50: 0.7525
    classes.air_conditioner.miss_rate: 0.25
    classes.air_conditioner.false_rate: 0.0
    classes.air_conditioner.tall_recall: 0.75
    classes.fan.objects: 3.0
    classes.fan.ap50: 0.6844
    classes.fan.miss_rate: 0.3333
    classes.fan.false_rate: 0.0
    classes.fan.tall_recall: 0.6667
    classes.washing_machine.objects: 27.0
    classes.washing_machine.ap50: 1.0
    classes.washing_machine.miss_rate: 0.0
    classes.washing_machine.false_rate: 0.0
    classes.washing_machine.tall_recall: 1.0
  appliances/appliances_in_rooms_yolo:
    pictures: 3.0
    min_score: 0.5
    ap: 0.3086
    ap50: 0.8333
    ap75: 0.1262
    ar: 0.4
    precision: 0.6667
    recall: 0.6667
    f1: 0.6667
    false_alarms: 1.0
    precision_75: 0.6667
    recall_75: 0.6667
    f1_75: 0.6667
    named_right: 0.6667
    classes.tv.objects: 2.0
    classes.tv.ap50: 0.6667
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
    min_score: 0.5
    ap: 0.1599
    ap50: 0.488
    ap75: 0.0842
    ar: 0.2333
    precision: 1.0
    recall: 0.0667
    f1: 0.125
    false_alarms: 0.0
    precision_75: 0.0
    recall_75: 0.0
    f1_75: 0.0
    named_right: 0.0667
    classes.tv.objects: 12.0
    classes.tv.ap50: 0.3127
    classes.tv.miss_rate: 1.0
    classes.tv.false_rate: 0.0
    classes.tv.tall_recall: 0.0
    classes.fridge.objects: 3.0
    classes.fridge.ap50: 0.6634
    classes.fridge.miss_rate: 0.6667
    classes.fridge.false_rate: 0.0
    classes.fridge.tall_recall: 0.3333
origin:
  recipe: appliance
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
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
- name: site/construction_safety_yolo/train
  kind: real
  count: 97
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: generated on site/construction_safety_yolo/train
  kind: simulated
  count: 940
  licence: Apache-2.0; cut-outs and backgrounds as for their sets
