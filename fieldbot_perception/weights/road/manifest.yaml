format_version: 1
task: road
network: quarter-unet
classes:
- road
class_map: {}
input_size:
- 160
- 112
any_way_up: false
thresholds:
  score: 0.55
  keep_iou: 0.5
  drop_iou: 0.5
architecture:
  light_decoder: true
  trunk: null
  anchor_sizes:
  - 32
  - 64
  - 128
  - 256
  - 512
keeps_aspect: false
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
sha256: e2a4b9ddcae1e807d91635ddbf6dbf462bddc51aa956f073712117c490993ea5
scores:
  rows/crdld/val:
    pictures: 118.0
    mean_iou: 0.814
    mean_iou_sheared: 0.8065
origin:
  recipe: road
  changed: []
  seed: 0
  commit: null
  parent: null
pretrained: null
training_data:
- name: rows/crdld/train
  kind: stand-in
  count: 723
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
- name: rows/crdld_later_growth/train
  kind: stand-in
  count: 209
  licence: none stated (CRDLD v2, de Silva et al., University of Lincoln)
- name: generated on film/soil_residue_1m without Ritzville6*
  kind: simulated
  count: 9940
  licence: 'Apache-2.0; soil photos: none stated (AgAID Hackathon 2025)'
- name: film/soil_residue_1m without Ritzville6*
  kind: real
  count: 27
  licence: none stated (AgAID Hackathon 2025)
- name: film/taco_film/train
  kind: real
  count: 424
  licence: by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 
    (TACO, Proença and Simões)
int8_sha256: e4fde6f1a117ce811642c24b2200a45e8c0bae1ca063fb2ca2ba216bf5a24915
