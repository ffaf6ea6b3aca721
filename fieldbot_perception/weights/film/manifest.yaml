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
    ap: 0.3263
    ap50: 0.6481
    ap75: 0.3048
    ar: 0.4268
    precision: 0.7895
    recall: 0.6338
    f1: 0.7031
    false_alarms: 12.0
    precision_75: 0.7288
    recall_75: 0.6056
    f1_75: 0.6615
    named_right: 0.6338
    classes.film.objects: 71.0
    classes.film.ap50: 0.6481
    classes.film.miss_rate: 0.3662
    classes.film.false_rate: 0.2105
    classes.film.tall_recall: 0.8095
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
int8_sha256: ef65099875a98f9458f0ae2c11de515091f20059dae989d1821fc9e681ae33df
