# The first stage of the shipped `road`.
task: road
network: quarter-unet
light_decoder: true
input_size: [160, 112]
epochs: 50
epoch_size: 4000
optimiser: {learning_rate: 0.003, weight_decay: 0.05}
train:
  - {path: rows/crdld/train, kind: stand-in, share: 0.32, group: "[^_]+", licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
  - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.17, licence: "none stated (CRDLD v2, de Silva et al., University of Lincoln)"}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 4000, kind: simulated, share: 0.44, licence: "Apache-2.0; soil photos: none stated (AgAID Hackathon 2025)"}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03, licence: "none stated (AgAID Hackathon 2025)"}
  - {path: film/taco_film/train, negative: true, share: 0.04, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
test:
  - {path: rows/crdld/val}
