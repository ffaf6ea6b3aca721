# The first stage of the shipped `film`.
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
  - {path: film/taco_film/train, kind: stand-in, share: 0.55, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
  - path: film/soil_residue_1m
    leave_out: "Ritzville6*"
    generate: 2500
    cutouts: film/taco_film/train
    lint: film/cotton_bolls
    kind: simulated
    share: 0.4
    licence: "Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025) and lint (cotton_seg_ros): none stated"
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.05, licence: "none stated (AgAID Hackathon 2025)"}
test:
  - {path: film/taco_film/val}
