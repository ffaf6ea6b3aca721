format_version: 1
task: detector
network: small
classes:
- person
- vehicle
- obstacle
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
  obstacle:
  - cat
  - dog
  - horse
  - sheep
  - cow
  - bench
  - chair
  - fire hydrant
  - parking meter
  - suitcase
  - bicycle
  - Safety Cone
  - refrigerator
  - fridge
  - washing_machine
  - fan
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
sha256: 2a2182b54271c855f2f9ed7cbb71db5cd5398f8006cb7b08bdc1a4a54e0bbce8
scores:
  site/construction_safety_yolo:
    pictures: 15.0
    min_score: 0.25
    ap: 0.23
    ap50: 0.4311
    ap75: 0.2196
    ar: 0.2939
    precision: 0.5
    recall: 0.5882
    f1: 0.5405
    false_alarms: 20.0
    precision_75: 0.45
    recall_75: 0.5294
    f1_75: 0.4865
    named_right: 0.5882
    classes.person.objects: 19.0
    classes.person.ap50: 0.417
    classes.person.miss_rate: 0.5789
    classes.person.false_rate: 0.5294
    classes.person.tall_recall: 1.0
    classes.vehicle.objects: 14.0
    classes.vehicle.ap50: 0.8762
    classes.vehicle.miss_rate: 0.1429
    classes.vehicle.false_rate: 0.3333
    classes.vehicle.tall_recall: 0.9091
    classes.obstacle.objects: 1.0
    classes.obstacle.ap50: 0.0
    classes.obstacle.miss_rate: 1.0
    classes.obstacle.false_rate: 1.0
  site/coco_people_vehicles_yolo:
    pictures: 74.0
    min_score: 0.25
    ap: 0.173
    ap50: 0.3611
    ap75: 0.1524
    ar: 0.2708
    precision: 0.3633
    recall: 0.5169
    f1: 0.4267
    false_alarms: 375.0
    precision_75: 0.3587
    recall_75: 0.5121
    f1_75: 0.4219
    named_right: 0.5217
    classes.person.objects: 339.0
    classes.person.ap50: 0.4908
    classes.person.miss_rate: 0.4425
    classes.person.false_rate: 0.6095
    classes.person.tall_recall: 0.8491
    classes.vehicle.objects: 39.0
    classes.vehicle.ap50: 0.458
    classes.vehicle.miss_rate: 0.5128
    classes.vehicle.false_rate: 0.7361
    classes.vehicle.tall_recall: 0.8333
    classes.obstacle.objects: 36.0
    classes.obstacle.ap50: 0.1345
    classes.obstacle.miss_rate: 0.8333
    classes.obstacle.false_rate: 0.8182
    classes.obstacle.tall_recall: 0.5455
origin:
  recipe: people
  changed: []
  seed: 0
  commit: 7c2a3438da3a
  parent: null
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: more/lsp, partly model-labelled
  kind: real
  count: 7132
  licence: none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011)
- name: more/voc/train, partly model-labelled
  kind: real
  count: 1800
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et 
    al.; Flickr photos under their own terms)
- name: more/penn_fudan, partly model-labelled
  kind: real
  count: 94
  licence: none stated (Penn-Fudan, Wang, Shi, Song and Shen 2007)
- name: site/excavators_voc, partly model-labelled
  kind: real
  count: 279
  licence: MIT (Kerou-Z); the photos' own rights are not stated
- name: appliances/coco_appliances_yolo, partly model-labelled
  kind: real
  count: 8
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: appliances/product_photos_yolo, partly model-labelled
  kind: real
  count: 133
  licence: none stated (OpenIC; e-waste-detection_AI_AOL)
- name: film/taco_film/train, partly model-labelled
  kind: real
  count: 424
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 
    (TACO, Proença and Simões)
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 4940
  licence: "Apache-2.0, from: none stated (CRDLD v2, de Silva et al., University of
    Lincoln); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); CC BY 4.0 claimed (siwookim/capston2, Roboflow
    Universe); some photos are COCO's, from Flickr; none stated (Penn-Fudan, Wang,
    Shi, Song and Shen 2007); none stated (kagan94, from image searches); labels CC
    BY 4.0 (COCO Consortium); Flickr photos under their own terms; CC BY 4.0 (Construction
    Site Safety, Roboflow Universe); MIT (Kerou-Z); the photos' own rights are not
    stated; none stated (OpenIC; e-waste-detection_AI_AOL); none stated (cotton_seg_ros);
    none stated (SorghumWeedDataset, Michael and Thenmozhi 2023); by picture ODbL
    (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"
- name: generated on rows/crdld/train
  kind: simulated
  count: 2462
  licence: "Apache-2.0, from: none stated (CRDLD v1, de Silva et al., University of
    Lincoln); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); CC BY 4.0 claimed (siwookim/capston2, Roboflow
    Universe); some photos are COCO's, from Flickr; none stated (Penn-Fudan, Wang,
    Shi, Song and Shen 2007); none stated (kagan94, from image searches); labels CC
    BY 4.0 (COCO Consortium); Flickr photos under their own terms; CC BY 4.0 (Construction
    Site Safety, Roboflow Universe); MIT (Kerou-Z); the photos' own rights are not
    stated; none stated (OpenIC; e-waste-detection_AI_AOL); none stated (cotton_seg_ros);
    none stated (CRDLD v2, de Silva et al., University of Lincoln); none stated (SorghumWeedDataset,
    Michael and Thenmozhi 2023); by picture ODbL (OpenLitterMap), CC or none stated;
    export CC BY 4.0 (TACO, Proença and Simões)"
- name: generated on more/sorghum/train
  kind: simulated
  count: 2462
  licence: "Apache-2.0, from: none stated (SorghumWeedDataset, Michael and Thenmozhi
    2023); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); CC BY 4.0 claimed (siwookim/capston2, Roboflow
    Universe); some photos are COCO's, from Flickr; none stated (Penn-Fudan, Wang,
    Shi, Song and Shen 2007); none stated (kagan94, from image searches); labels CC
    BY 4.0 (COCO Consortium); Flickr photos under their own terms; CC BY 4.0 (Construction
    Site Safety, Roboflow Universe); MIT (Kerou-Z); the photos' own rights are not
    stated; none stated (OpenIC; e-waste-detection_AI_AOL); none stated (cotton_seg_ros);
    none stated (CRDLD v2, de Silva et al., University of Lincoln); by picture ODbL
    (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"
- name: generated on more/tracks/train
  kind: simulated
  count: 4940
  licence: "Apache-2.0, from: none stated (kagan94, from image searches); none stated
    (Leeds Sports Pose Extended, Johnson and Everingham 2011); none stated (photos
    that appear to be PASCAL VOC's, Everingham et al.; Flickr photos under their own
    terms); CC BY 4.0 claimed (siwookim/capston2, Roboflow Universe); some photos
    are COCO's, from Flickr; none stated (Penn-Fudan, Wang, Shi, Song and Shen 2007);
    labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms; CC BY
    4.0 (Construction Site Safety, Roboflow Universe); MIT (Kerou-Z); the photos'
    own rights are not stated; none stated (OpenIC; e-waste-detection_AI_AOL); none
    stated (cotton_seg_ros); none stated (CRDLD v2, de Silva et al., University of
    Lincoln); none stated (SorghumWeedDataset, Michael and Thenmozhi 2023); by picture
    ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"
- name: more/capston, partly model-labelled
  kind: real
  count: 976
  licence: CC BY 4.0 claimed (siwookim/capston2, Roboflow Universe); some photos
    are COCO's, from Flickr
- name: more/voc/train without *[2-9].webp, partly model-labelled
  kind: real
  count: 360
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et 
    al.; Flickr photos under their own terms)
- name: more/tracks/train, partly model-labelled
  kind: real
  count: 1877
  licence: none stated (kagan94, from image searches)
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 788
  licence: "Apache-2.0, from: none stated (CRDLD v2, de Silva et al., University of
    Lincoln); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); labels CC BY 4.0 (COCO Consortium); Flickr photos
    under their own terms; none stated (cotton_seg_ros); none stated (SorghumWeedDataset,
    Michael and Thenmozhi 2023); by picture ODbL (OpenLitterMap), CC or none stated;
    export CC BY 4.0 (TACO, Proença and Simões)"
- name: generated on more/sorghum/train
  kind: simulated
  count: 788
  licence: "Apache-2.0, from: none stated (SorghumWeedDataset, Michael and Thenmozhi
    2023); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); labels CC BY 4.0 (COCO Consortium); Flickr photos
    under their own terms; none stated (cotton_seg_ros); none stated (CRDLD v2, de
    Silva et al., University of Lincoln); by picture ODbL (OpenLitterMap), CC or none
    stated; export CC BY 4.0 (TACO, Proença and Simões)"
- name: more/lsp without *[1-9].webp, partly model-labelled
  kind: real
  count: 944
  licence: none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011)
- name: more/capston without *[5-9]_jpg.webp, partly model-labelled
  kind: real
  count: 526
  licence: CC BY 4.0 claimed (siwookim/capston2, Roboflow Universe); some photos
    are COCO's, from Flickr
- name: more/voc/train without *[5-9].webp, partly model-labelled
  kind: real
  count: 900
  licence: none stated (photos that appear to be PASCAL VOC's, Everingham et 
    al.; Flickr photos under their own terms)
- name: site/coco_people_vehicles_yolo
  kind: real
  count: 65
  licence: labels CC BY 4.0 (COCO Consortium); Flickr photos under their own 
    terms
- name: site/construction_safety_yolo, partly model-labelled
  kind: real
  count: 95
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: site/construction_machines_coco, partly model-labelled
  kind: real
  count: 132
  licence: CC BY 4.0 (Construction Site Safety, Roboflow Universe)
- name: more/tracks/train without *[!0-2].webp, partly model-labelled
  kind: real
  count: 361
  licence: none stated (kagan94, from image searches)
- name: more/sorghum/train
  kind: real
  count: 1007
  licence: none stated (SorghumWeedDataset, Michael and Thenmozhi 2023)
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
- name: rows/crdld_later_growth/train
  kind: real
  count: 221
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 1970
  licence: "Apache-2.0, from: none stated (CRDLD v2, de Silva et al., University of
    Lincoln); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); labels CC BY 4.0 (COCO Consortium); Flickr photos
    under their own terms; none stated (cotton_seg_ros); none stated (SorghumWeedDataset,
    Michael and Thenmozhi 2023); by picture ODbL (OpenLitterMap), CC or none stated;
    export CC BY 4.0 (TACO, Proença and Simões); none stated (Houses Dataset, Ahmed
    and Moustafa 2016)"
- name: generated on more/sorghum/train
  kind: simulated
  count: 689
  licence: "Apache-2.0, from: none stated (SorghumWeedDataset, Michael and Thenmozhi
    2023); none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011);
    none stated (photos that appear to be PASCAL VOC's, Everingham et al.; Flickr
    photos under their own terms); labels CC BY 4.0 (COCO Consortium); Flickr photos
    under their own terms; none stated (cotton_seg_ros); none stated (CRDLD v2, de
    Silva et al., University of Lincoln); by picture ODbL (OpenLitterMap), CC or none
    stated; export CC BY 4.0 (TACO, Proença and Simões); none stated (Houses Dataset,
    Ahmed and Moustafa 2016)"
- name: generated on more/tracks/train
  kind: simulated
  count: 689
  licence: "Apache-2.0, from: none stated (kagan94, from image searches); none stated
    (Leeds Sports Pose Extended, Johnson and Everingham 2011); none stated (photos
    that appear to be PASCAL VOC's, Everingham et al.; Flickr photos under their own
    terms); labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms;
    none stated (cotton_seg_ros); none stated (CRDLD v2, de Silva et al., University
    of Lincoln); none stated (SorghumWeedDataset, Michael and Thenmozhi 2023); by
    picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença
    and Simões); none stated (Houses Dataset, Ahmed and Moustafa 2016)"
- name: generated on rows/crdld_later_growth/train
  kind: simulated
  count: 1477
  licence: 'Apache-2.0, from: none stated (CRDLD v2, de Silva et al., University of
    Lincoln); labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms;
    CC BY 4.0 (Construction Site Safety, Roboflow Universe); none stated (cotton_seg_ros);
    none stated (SorghumWeedDataset, Michael and Thenmozhi 2023); by picture ODbL
    (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões);
    none stated (Houses Dataset, Ahmed and Moustafa 2016)'
