# The second stage of the shipped `film`: leaves, stones and more lint. Start it with --from the bundle of `film`.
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
  - {path: film/taco_film/train, kind: stand-in, share: 0.33, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
  - path: film/soil_residue_1m
    leave_out: "Ritzville6*"
    generate: 3000
    cutouts: film/taco_film/train
    lint: film/cotton_bolls
    clutter: rows/crdld/train
    kind: simulated
    share: 0.6
    licence: "Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025), lint (cotton_seg_ros), plants and stones (CRDLD): none stated"
  - {path: rows/crdld/train, negative: true, share: 0.07, licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
test:
  - {path: film/taco_film/val}
