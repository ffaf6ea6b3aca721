# The first stage of the shipped `road`. Meant for a GPU.
extends: road
batch_size: 128
epochs: 6
epoch_size: 128000
optimiser: {learning_rate: 0.004}
train:
  - {path: rows/crdld/train, kind: stand-in, share: 0.32, group: "[^_]+", licence: "none stated (CRDLD v1, de Silva et al., University of Lincoln)"}
  - {path: rows/crdld_later_growth/train, kind: stand-in, share: 0.17, licence: "none stated (CRDLD v2, de Silva et al., University of Lincoln)"}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", generate: 10000, kind: simulated, share: 0.55, licence: "Apache-2.0; soil photos: none stated (AgAID Hackathon 2025)"}
  - {path: film/soil_residue_1m, leave_out: "Ritzville6*", negative: true, share: 0.03, licence: "none stated (AgAID Hackathon 2025)"}
  - {path: film/taco_film/train, negative: true, share: 0.04, licence: "by picture ODbL (OpenLitterMap), CC or none stated; export CC BY 4.0 (TACO, Proença and Simões)"}
