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
sha256: 23814e6a99c8c9a4d00f92596514963294179045c1a5746b4488a18237af32a5
scores:
  film/taco_film/val:
    pictures: 96.0
    min_score: 0.5
    ap: 0.2362
    ap50: 0.6069
    ap75: 0.1074
    precision: 0.8077
    recall: 0.5915
    f1: 0.6829
    false_alarms: 10.0
    precision_75: 0.6481
    recall_75: 0.493
    f1_75: 0.56
pretrained: mobilenetv3_large_100.ra_in1k (timm; ImageNet)
training_data:
- name: generated on film/soil_residue_1m without Ritzville6*
  kind: simulated
  count: 2440
  licence: 'Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025) and lint
    (cotton_seg_ros): none stated'
- name: film/soil_residue_1m without Ritzville6*
  kind: real
  count: 27
  licence: none stated (AgAID Hackathon 2025)
- name: film/taco_film/train
  kind: stand-in
  count: 398
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 
    (TACO, Proença and Simões)
- name: generated on film/soil_residue_1m without Ritzville6*
  kind: simulated
  count: 2940
  licence: 'Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025), lint (cotton_seg_ros),
    plants and stones (CRDLD): none stated'
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
