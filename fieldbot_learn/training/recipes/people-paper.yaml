# Chen Chang et al., with their schedule. They start from COCO; this starts from ImageNet.
task: detector
network: hrnet
trunk: hrnet_w18.ms_in1k
classes: [person, vehicle]
class_map:
  vehicle: [car, truck, bus, machinery, excavator, excavators, bulldozer, dump truck, wheel loader]
  ignore: [motorcycle, train]
input_size: [512, 512]
epochs: 60
epoch_size: 8000
batch_size: 8
optimiser: {kind: sgd, learning_rate: 0.001, trunk_share: 1, weight_decay: 0.0005, drops_at: [0.25, 0.6667]}
train:
  - {path: site/coco_people_vehicles_yolo}
  - {path: site/construction_safety_yolo}
test:
  - {path: site/construction_safety_yolo}
  - {path: site/coco_people_vehicles_yolo}
