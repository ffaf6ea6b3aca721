# Release 0.4's recipes, by name, so that `extends:` and `--resume` still find them. They are not listed.
# `road`, `road-fast`, `film`, `people` and `appliance` have kept their names but not their contents; here they end in -0.4.

appliance-0.4:
  task: detector
  network: small
  trunk: mobilenetv3_large_100.ra_in1k
  classes: [tv, fridge, air_conditioner, fan, washing_machine]
  class_map:
    fridge: [refrigerator]
  input_size: [192, 192]
  crop_px: 192
  thresholds: {keep_iou: 0.3, drop_iou: 0.5}
  epochs: 6
  epoch_size: 1800
  holdout: 0.08
  mining: {after_epochs: [3], min_score: 0.3, share: 0.12, pictures: 600}
  optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
  train:
    - {path: appliances/product_photos_yolo, share: 0.36}
    - {path: appliances/appliances_in_rooms_yolo, share: 0.06}
    - {path: appliances/coco_appliances_yolo, share: 0.05}
    - {path: site/coco_people_vehicles_yolo, complete: [tv, fridge], share: 0.04}
    - {path: site/construction_safety_yolo/train, negative: true, share: 0.04}
    - path: site/construction_safety_yolo/train
      generate: 1000
      scene: objects
      cutouts: [appliances/product_photos_yolo, appliances/appliances_in_rooms_yolo]
      share: 0.45
  test:
    - {path: appliances/product_photos_yolo}
    - {path: appliances/appliances_in_rooms_yolo}
    - {path: appliances/coco_appliances_yolo}

appliance-compare:
  extends: appliance-paper
  frozen_trunk: true
  input_size: [320, 320]
  step_epochs: 1
  epochs: 5
  epoch_size: 600
  batch_size: 4
  mining: {after_epochs: [4]}
  optimiser: {kind: adamw, learning_rate: 0.0003, weight_decay: 0.02, drops_at: [0.9]}

excavator-compare:
  extends: excavator-paper
  any_way_up: false
  epochs: 4
  epoch_size: 600
  batch_size: 6
  optimiser: {kind: adamw, learning_rate: 0.002, weight_decay: 0.02, drops_at: null}

film-0.4:
  task: detector
  network: small
  trunk: mobilenetv3_large_100.ra_in1k
  classes: [film]
  input_size: [416, 416]
  crop_px: 256
  any_way_up: true
  thresholds: {keep_iou: 0.3, drop_iou: 0.6}
  epochs: 20
  epoch_size: 3200
  holdout: 0.06
  optimiser: {learning_rate: 0.002, weight_decay: 0.05}
  train:
    - {path: film/taco_film/train, kind: stand-in, share: 0.55}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 2500, cutouts: film/taco_film/train, lint: film/cotton_bolls, share: 0.4}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.05}
  test:
    - {path: film/taco_film/val}

film-frozen:
  task: detector
  network: faster-rcnn
  trunk: resnet50
  frozen_trunk: true
  classes: [film]
  input_size: [600, 600]
  anchor_sizes: [32, 64, 128, 256, 512]
  any_way_up: true
  thresholds: {keep_iou: 0.3, drop_iou: 0.9}
  epochs: 4
  batch_size: 4
  optimiser: {learning_rate: 0.0005, weight_decay: 0.05}
  train:
    - {path: film/taco_film/train, kind: stand-in}
  test:
    - {path: film/taco_film/val}

film-long:
  extends: film-0.4
  trunk: mobilenetv4_conv_small.e2400_r224_in1k
  whole_trunk: true
  crop_px: 288
  batch_size: 64
  epochs: 10
  epoch_size: 64000
  holdout: 0.08
  mining: {after_epochs: [3, 6, 8], min_score: 0.25, share: 0.08, pictures: 700}
  optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.25}
  train:
    - {path: film/taco_film/train, kind: stand-in, share: 0.35}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, cutouts: film/taco_film/train, lint: film/cotton_bolls, clutter: rows/crdld/train, share: 0.56}
    - {path: rows/crdld/train, negative: true, share: 0.06}
    - {path: rows/crdld_later_growth/train, negative: true, share: 0.03}

film-refine:
  task: detector
  network: small
  trunk: mobilenetv3_large_100.ra_in1k
  classes: [film]
  input_size: [416, 416]
  crop_px: 256
  any_way_up: true
  thresholds: {keep_iou: 0.3, drop_iou: 0.6}
  epochs: 10
  epoch_size: 4800
  holdout: 0.06
  seed: 1
  mining: {after_epochs: [2, 5, 7], min_score: 0.3, share: 0.15, pictures: 700}
  optimiser: {learning_rate: 0.0015, weight_decay: 0.05}
  train:
    - {path: film/taco_film/train, kind: stand-in, share: 0.33}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 3000, cutouts: film/taco_film/train, lint: film/cotton_bolls, clutter: rows/crdld/train, share: 0.6}
    - {path: rows/crdld/train, negative: true, share: 0.07}
  test:
    - {path: film/taco_film/val}

people-0.4:
  task: detector
  network: small
  trunk: mobilenetv3_large_100.ra_in1k
  classes: [person, vehicle]
  class_map:
    vehicle: [car, truck, bus, machinery, excavator, excavators, bulldozer, dump truck, wheel loader]
    ignore: [motorcycle, train]
  teacher: facebook/detr-resnet-50
  input_size: [416, 416]
  crop_px: 288
  thresholds: {keep_iou: 0.45, drop_iou: 0.6}
  recall_weight: 2
  epochs: 12
  epoch_size: 3200
  holdout: 0.08
  mining: {after_epochs: [4, 8], min_score: 0.3, share: 0.12, pictures: 700}
  optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.2}
  train:
    - {path: site/coco_people_vehicles_yolo, share: 0.2}
    - {path: site/construction_safety_yolo, share: 0.2}
    - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.07}
    - {path: site/excavators_voc, complete: [], taught: true, share: 0.08}
    - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
    - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.055}
    - {path: rows/crdld/train, generate: 2500, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.38}
  test:
    - {path: site/construction_safety_yolo}
    - {path: site/coco_people_vehicles_yolo}

people-compare:
  extends: people-paper
  trunk: hrnet_w18_small
  input_size: [256, 256]
  epochs: 5
  epoch_size: 800
  optimiser: {kind: adamw, learning_rate: 0.002, weight_decay: 0.02, drops_at: null}

people-long:
  extends: people-0.4
  whole_trunk: true
  crop_px: 320
  batch_size: 48
  epochs: 10
  epoch_size: 38400
  mining: {after_epochs: [3, 6, 8], min_score: 0.2, share: 0.08, pictures: 700}
  optimiser: {learning_rate: 0.002, weight_decay: 0.05, trunk_share: 0.15}
  train:
    - {path: site/coco_people_vehicles_yolo, share: 0.19}
    - {path: site/construction_safety_yolo, share: 0.19}
    - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
    - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
    - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
    - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, generate: 6000, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.42}
    - {path: rows/crdld/train, negative: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}

people-long-canopy:
  extends: people-long-refine
  seed: 2
  epochs: 3
  mining: {after_epochs: [0, 1, 2], min_score: 0.15, share: 0.25, pictures: 1500}
  train:
    - {path: site/coco_people_vehicles_yolo, share: 0.19}
    - {path: site/construction_safety_yolo, share: 0.19}
    - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
    - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
    - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
    - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, generate: 1200, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.25}
    - {path: rows/crdld/train, generate: 2400, scene: canopy, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.35}
    - {path: rows/crdld/train, negative: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}

people-long-refine:
  extends: people-long
  seed: 1
  whole_trunk: false
  crop_px: 288
  batch_size: 16
  epochs: 2
  epoch_size: 4800
  mining: {after_epochs: [0], min_score: 0.2, share: 0.25, pictures: 1200}
  optimiser: {learning_rate: 0.0004}
  train:
    - {path: site/coco_people_vehicles_yolo, share: 0.19}
    - {path: site/construction_safety_yolo, share: 0.19}
    - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
    - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
    - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
    - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, generate: 1200, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.42}
    - {path: rows/crdld/train, negative: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, negative: true, share: 0.04}

people-refine:
  extends: people-0.4
  seed: 1
  epochs: 5
  epoch_size: 2400
  mining: {after_epochs: [0, 2], min_score: 0.2, share: 0.2, pictures: 1000}
  optimiser: {learning_rate: 0.001}
  train:
    - {path: site/coco_people_vehicles_yolo, share: 0.15}
    - {path: site/construction_safety_yolo, share: 0.15}
    - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04}
    - {path: site/excavators_voc, complete: [], taught: true, share: 0.04}
    - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015}
    - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04}
    - {path: rows/crdld_later_growth/train, generate: 1400, scene: people, cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo], share: 0.42}
    - {path: rows/crdld/train, negative: true, share: 0.06}
    - {path: rows/crdld_later_growth/train, negative: true, share: 0.09}

road-0.4:
  task: road
  network: quarter-unet
  light_decoder: true
  input_size: [160, 112]
  epochs: 50
  epoch_size: 4000
  optimiser: {learning_rate: 0.003, weight_decay: 0.05}
  train:
    - {path: rows/crdld/train, kind: stand-in, share: 0.32, group: "[^_]+"}
    - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.17}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 4000, share: 0.44}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
    - {path: film/taco_film/train, negative: true, share: 0.04}
  test:
    - {path: rows/crdld/val}

road-compare:
  task: road
  network: quarter-unet
  input_size: [96, 96]
  epochs: 3
  epoch_size: 800
  batch_size: 8
  optimiser: {learning_rate: 0.0005}
  train:
    - {path: rows/crdld/train, kind: stand-in, group: "[^_]+"}
    - {path: rows/crdld_later_growth/train, kind: stand-in}
  test:
    - {path: rows/crdld/val}

road-fast-0.4:
  extends: road-refine
  input_size: [96, 64]
  epochs: 10
  optimiser: {learning_rate: 0.0012}

road-fast-long:
  extends: road-long-refine
  input_size: [96, 64]
  epochs: 3
  epoch_size: 76800
  optimiser: {learning_rate: 0.002}

road-long:
  extends: road-0.4
  batch_size: 128
  epochs: 6
  epoch_size: 128000
  optimiser: {learning_rate: 0.004}
  train:
    - {path: rows/crdld/train, kind: stand-in, share: 0.32, group: "[^_]+"}
    - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.17}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, share: 0.55}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
    - {path: film/taco_film/train, negative: true, share: 0.04}

road-long-refine:
  extends: road-refine
  batch_size: 128
  epochs: 2
  epoch_size: 38400
  train:
    - {path: rows/crdld/train, kind: stand-in, share: 0.46, group: "[^_]+"}
    - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.2}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, share: 0.5}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
    - {path: film/taco_film/train, negative: true, share: 0.02}

road-refine:
  task: road
  network: quarter-unet
  light_decoder: true
  input_size: [160, 112]
  augmentation: mild
  seed: 1
  epochs: 5
  epoch_size: 4000
  optimiser: {learning_rate: 0.0006, weight_decay: 0.05}
  train:
    - {path: rows/crdld/train, kind: stand-in, share: 0.46, group: "[^_]+"}
    - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.2}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 4000, share: 0.29}
    - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03}
    - {path: film/taco_film/train, negative: true, share: 0.02}
  test:
    - {path: rows/crdld/val}
