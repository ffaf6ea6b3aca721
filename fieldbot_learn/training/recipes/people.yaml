# Makes the shipped `people`. Meant for a GPU and about 25 GB of memory.
task: detector
network: small
trunk: mobilenetv3_large_100.ra_in1k
classes: [person, vehicle, obstacle]
class_map:
  vehicle: [car, truck, bus, machinery, excavator, excavators, bulldozer, dump truck, wheel loader]
  obstacle: [cat, dog, horse, sheep, cow, bench, chair, fire hydrant, parking meter, suitcase, bicycle, Safety Cone,
    refrigerator, fridge, washing_machine, fan]
  ignore: [motorcycle, train]
input_size: [416, 416]
thresholds: {keep_iou: 0.45, drop_iou: 0.6}
recall_weight: 2
# The lowest, in steps of 0.05, that gave no box in 320 simulated views of canopies, neither trained on nor scored.
threshold: 0.25
teacher: facebook/detr-resnet-50
outliner: facebook/sam2.1-hiera-tiny
imitation: 1
whole_trunk: true
in_memory: true
mosaic: 0.5
crop_px: 320
batch_size: 96
epochs: 6
epoch_size: 195600
keep_last: true
holdout: 0.015
optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.35}
train:
  - {path: more/lsp, complete: [], taught: true, share: 0.2}
  - {path: more/capston, complete: [], taught: true, share: 0.15}
  - {path: more/voc/train, negative: true, complete: [], taught: true, share: 0.12}
  - {path: more/penn_fudan, complete: [], taught: true, share: 0.01}
  - {path: site/coco_people_vehicles_yolo, share: 0.035}
  - {path: site/construction_safety_yolo, complete: [person, vehicle], taught: true, share: 0.04}
  - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.02}
  - {path: site/excavators_voc, complete: [], taught: true, share: 0.02}
  - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.003}
  - {path: appliances/product_photos_yolo, complete: [], taught: true, share: 0.003}
  - {path: more/tracks/train, negative: true, complete: [], taught: true, share: 0.04}
  - {path: film/taco_film/train, negative: true, complete: [], taught: true, share: 0.02}
  - {path: more/sorghum/train, negative: true, share: 0.02}
  - {path: rows/crdld/train, negative: true, share: 0.015}
  - {path: rows/crdld_later_growth/train, negative: true, share: 0.02}
  - &in-fields
    path: rows/crdld_later_growth/train
    generate: 5000
    scene: people
    cutouts: [more/lsp, more/voc/train, more/capston, more/penn_fudan, more/tracks/train, site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, site/excavators_voc, appliances/coco_appliances_yolo, appliances/product_photos_yolo]
    litter: film/taco_film/train
    lint: film/cotton_bolls
    clutter: [rows/crdld_later_growth/train, more/sorghum/train]
    share: 0.1
  - {<<: *in-fields, path: rows/crdld/train, generate: 2500, share: 0.05}
  - {<<: *in-fields, path: more/sorghum/train, generate: 2500, share: 0.05}
  - {<<: *in-fields, path: more/tracks/train, generate: 5000, share: 0.1}
stages:
  # Short enough for one core. It makes false boxes on stones, straw and leaves rarer.
  - seed: 1
    outliner: null
    imitation: 0
    whole_trunk: false
    mosaic: 0.25
    empty_weight: 8
    crop_px: 288
    batch_size: 16
    epochs: 1
    epoch_size: 9408
    optimiser: {learning_rate: 0.0002}
    train:
      - {path: more/lsp, leave_out: "*[1-9].webp", complete: [], taught: true, share: 0.12}
      - {path: more/capston, complete: [], taught: true, share: 0.14}
      - {path: more/voc/train, leave_out: "*[2-9].webp", negative: true, complete: [], taught: true, share: 0.08}
      - {path: site/coco_people_vehicles_yolo, share: 0.03}
      - {path: site/construction_safety_yolo, complete: [person, vehicle], taught: true, share: 0.04}
      - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.02}
      - {path: more/tracks/train, negative: true, complete: [], taught: true, share: 0.05}
      - {path: more/sorghum/train, negative: true, share: 0.1}
      - {path: rows/crdld/train, negative: true, share: 0.04}
      - {path: rows/crdld_later_growth/train, negative: true, share: 0.06}
      - &again
        <<: *in-fields
        seed: 1
        generate: 800
        cutouts: [more/lsp, more/voc/train, site/coco_people_vehicles_yolo]
        share: 0.16
      - {<<: *again, path: more/sorghum/train, share: 0.16}
  # Solids of no particular kind, so that it stops for things that are neither animals nor furniture.
  - seed: 2
    epochs: 3
    epoch_size: 10000
    optimiser: {learning_rate: 0.0003}
    train:
      - &poses {path: more/lsp, leave_out: "*[1-9].webp", complete: [], taught: true, share: 0.08}
      - &crowds {path: more/capston, leave_out: "*[5-9]_jpg.webp", complete: [], taught: true, share: 0.08}
      - &everyday {path: more/voc/train, leave_out: "*[5-9].webp", negative: true, complete: [], taught: true, share: 0.14}
      - &streets {path: site/coco_people_vehicles_yolo, share: 0.03}
      - &sites {path: site/construction_safety_yolo, complete: [person, vehicle], taught: true, share: 0.04}
      - &machines {path: site/construction_machines_coco, complete: [], taught: true, share: 0.02}
      - &tracks {path: more/tracks/train, leave_out: "*[!0-2].webp", negative: true, complete: [], taught: true, share: 0.04}
      - &soil {path: more/sorghum/train, negative: true, share: 0.06}
      - &beet {path: rows/crdld/train, negative: true, share: 0.03}
      - &later {path: rows/crdld_later_growth/train, negative: true, share: 0.04}
      - &solids {<<: *again, seed: 2, generate: 2000, surfaces: more/houses/train, share: 0.26}
      - &on-soil {<<: *solids, path: more/sorghum/train, generate: 700, share: 0.09}
      - &on-tracks {<<: *solids, path: more/tracks/train, generate: 700, share: 0.09}
  # A narrow road through a canopy now looks like a post, until it has seen many and its mistakes on them.
  - seed: 3
    epochs: 1
    epoch_size: 6400
    mining: {after_epochs: [0], min_score: 0.15, share: 0.2, pictures: 2000, empty_only: true}
    optimiser: {learning_rate: 0.00015}
    train:
      - *poses
      - *crowds
      - *everyday
      - *streets
      - *sites
      - *machines
      - *tracks
      - *soil
      - *beet
      - *later
      - {<<: *solids, share: 0.2}
      - *on-soil
      - *on-tracks
      - <<: *solids
        scene: canopy
        seed: 3
        generate: 1500
        cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo]
        share: 0.35
test:
  - {path: site/construction_safety_yolo}
  - {path: site/coco_people_vehicles_yolo}
