format_version: 1
task: detector
network: small
classes:
- film
class_map: {}
input_size:
- 416
- 416
any_way_up: true
thresholds:
  score: 0.5
  keep_iou: 0.3
  drop_iou: 0.6
architecture:
  light_decoder: false
  trunk: mobilenetv4_conv_small.e2400_r224_in1k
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
sha256: 92ee4db44c39d31819ac2ce98ec52995e2de161bcba2240187d3e8d4744cf735
scores:
  film/taco_film/val:
    pictures: 96.0
    min_score: 0.5
    ap: 0.3284
    ap50: 0.6531
    ap75: 0.3081
    ar: 0.4437
    precision: 0.8148
    recall: 0.6197
    f1: 0.704
    false_alarms: 10.0
    precision_75: 0.7679
    recall_75: 0.6056
    f1_75: 0.6772
    named_right: 0.6197
    classes.film.objects: 71.0
    classes.film.ap50: 0.6531
    classes.film.miss_rate: 0.3803
    classes.film.false_rate: 0.1852
    classes.film.tall_recall: 0.7619
origin:
  recipe: film
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: mobilenetv4_conv_small.e2400_r224_in1k (timm; ImageNet)
training_data:
- name: film/taco_film/train
  kind: stand-in
  count: 390
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 
    (TACO, Proença and Simões)
- name: generated on film/soil_residue_1m without Ritzville6*
  kind: simulated
  count: 9940
  licence: 'Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025), lint (cotton_seg_ros),
    plants and stones (CRDLD): none stated'
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
- name: rows/crdld_later_growth/train
  kind: real
  count: 221
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
