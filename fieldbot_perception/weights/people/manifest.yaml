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
sha256: e9312941da5fda4479745818940537248c51fffdd50bad7fc5b427c673cc6126
scores:
  site/construction_safety_yolo:
    pictures: 15.0
    min_score: 0.3
    ap: 0.257
    ap50: 0.4617
    ap75: 0.2443
    ar: 0.3133
    precision: 0.5385
    recall: 0.6176
    f1: 0.5753
    false_alarms: 18.0
    precision_75: 0.5128
    recall_75: 0.5882
    f1_75: 0.5479
    named_right: 0.6176
    classes.person.objects: 19.0
    classes.person.ap50: 0.4534
    classes.person.miss_rate: 0.5263
    classes.person.false_rate: 0.3571
    classes.person.tall_recall: 1.0
    classes.vehicle.objects: 14.0
    classes.vehicle.ap50: 0.9317
    classes.vehicle.miss_rate: 0.1429
    classes.vehicle.false_rate: 0.2941
    classes.vehicle.tall_recall: 0.9091
    classes.obstacle.objects: 1.0
    classes.obstacle.ap50: 0.0
    classes.obstacle.miss_rate: 1.0
    classes.obstacle.false_rate: 1.0
  site/coco_people_vehicles_yolo:
    pictures: 74.0
    min_score: 0.3
    ap: 0.1832
    ap50: 0.3519
    ap75: 0.1668
    ar: 0.287
    precision: 0.4247
    recall: 0.4976
    f1: 0.4583
    false_alarms: 279.0
    precision_75: 0.4376
    recall_75: 0.5169
    f1_75: 0.474
    named_right: 0.5121
    classes.person.objects: 339.0
    classes.person.ap50: 0.4992
    classes.person.miss_rate: 0.469
    classes.person.false_rate: 0.5533
    classes.person.tall_recall: 0.761
    classes.vehicle.objects: 39.0
    classes.vehicle.ap50: 0.4495
    classes.vehicle.miss_rate: 0.5128
    classes.vehicle.false_rate: 0.6481
    classes.vehicle.tall_recall: 0.8333
    classes.obstacle.objects: 36.0
    classes.obstacle.ap50: 0.107
    classes.obstacle.miss_rate: 0.8056
    classes.obstacle.false_rate: 0.75
    classes.obstacle.tall_recall: 0.5455
origin:
  recipe: people
  changed: []
  seed: 0
  commit: 5c246e800c27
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
- name: more/lsp without *[1-9].webp, partly model-labelled
  kind: real
  count: 944
  licence: none stated (Leeds Sports Pose Extended, Johnson and Everingham 2011)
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
- name: more/tracks/train, partly model-labelled
  kind: real
  count: 1877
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
