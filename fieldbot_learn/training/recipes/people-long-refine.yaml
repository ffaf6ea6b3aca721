# The second stage of the shipped `people`, for fields strewn with film. Start it with --from the first.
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
  - {path: site/coco_people_vehicles_yolo, share: 0.19, licence: "labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms"}
  - {path: site/construction_safety_yolo, share: 0.19, licence: "CC BY 4.0 (Construction Site Safety, Roboflow Universe)"}
  - {path: site/construction_machines_coco, complete: [], taught: true, share: 0.04, licence: "CC BY 4.0 (Construction Site Safety, Roboflow Universe)"}
  - {path: site/excavators_voc, complete: [], taught: true, share: 0.04, licence: "MIT (Kerou-Z); the photos' own rights are not stated"}
  - {path: appliances/coco_appliances_yolo, complete: [], taught: true, share: 0.015, licence: "labels CC BY 4.0 (COCO Consortium); Flickr photos under their own terms"}
  - {path: film/taco_film/train, negative: true, leave_out: "*[0-6].jpg", complete: [], taught: true, share: 0.04, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
  - path: rows/crdld_later_growth/train
    generate: 1200
    scene: people
    cutouts: [site/coco_people_vehicles_yolo, site/construction_safety_yolo, site/construction_machines_coco, appliances/coco_appliances_yolo]
    kind: simulated
    share: 0.42
    licence: "Apache-2.0; cut-outs and backgrounds as for their sets; fields (CRDLD): none stated"
  - {path: rows/crdld/train, negative: true, share: 0.04, licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
  - {path: rows/crdld_later_growth/train, negative: true, share: 0.04, licence: "none stated (CRDLD v2, de Silva et al., University of Lincoln)"}
