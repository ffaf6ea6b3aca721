format_version: 1
task: detector
network: small
classes:
- film
input_size:
- 416
- 416
keeps_aspect: true
normalisation:
  mean:
  - 0.485
  - 0.456
  - 0.406
  std:
  - 0.229
  - 0.224
  - 0.225
thresholds:
  score: 0.5
  keep_iou: 0.3
  drop_iou: 0.6
sha256: 78cb77e449f90ecd92a3cf9bff89934a82ea50b72322204a5724039336a9574b
scores:
  film/taco_film/val:
    pictures: 96.0
    min_score: 0.5
    ap: 0.2926
    ap50: 0.682
    ap75: 0.2055
    precision: 0.7544
    recall: 0.6056
    f1: 0.6719
    false_alarms: 14.0
    precision_75: 0.6491
    recall_75: 0.5211
    f1_75: 0.5781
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
  count: 1440
  licence: 'Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025), lint (cotton_seg_ros),
    plants and stones (CRDLD): none stated'
- name: rows/crdld/train
  kind: real
  count: 762
  licence: none stated (CRDLD v1, de Silva et al., University of Lincoln)
