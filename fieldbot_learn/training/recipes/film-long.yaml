# The shipped `film`. Meant for a GPU.
extends: film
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
  - {path: film/taco_film/train, kind: stand-in, share: 0.35, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
  - path: film/soil_residue_1m
    leave_out: "Ritzville6*"
    generate: 10000
    cutouts: film/taco_film/train
    lint: film/cotton_bolls
    clutter: rows/crdld/train
    kind: simulated
    share: 0.56
    licence: "Apache-2.0; cut-outs as for TACO; soil (AgAID Hackathon 2025), lint (cotton_seg_ros), plants and stones (CRDLD): none stated"
  - {path: rows/crdld/train, negative: true, share: 0.06, licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
  - {path: rows/crdld_later_growth/train, negative: true, share: 0.03, licence: "none stated (CRDLD v2, de Silva et al., University of Lincoln)"}
