# The Faster R-CNN of Chen Congping et al. for one core: on a frozen trunk, with AdamW and more photos of rooms.
extends: appliance-paper
frozen_trunk: true
teacher: facebook/detr-resnet-50
input_size: [512, 512]
in_memory: true
step_epochs: 1
epochs: 5
epoch_size: 2000
batch_size: 4
keep_last: true
recall_weight: 2
holdout: 0.08
mining: {after_epochs: [4]}
optimiser: {kind: adamw, learning_rate: 0.0003, weight_decay: 0.02, drops_at: [0.9]}
train:
  - {path: appliances/product_photos_yolo, share: 0.3}
  - {path: appliances/appliances_in_rooms_yolo, share: 0.05}
  - {path: appliances/coco_appliances_yolo, share: 0.05}
  - &rooms
    path: more/houses/train
    negative: true
    complete: [air_conditioner, fan, washing_machine]
    taught: true
    with_objects: true
    share: 0.33
  - {<<: *rooms, path: more/offices/train, share: 0.07}
  - {<<: *rooms, path: more/televisions/train, leave_out: "*[5-9].webp", share: 0.17}
  - {<<: *rooms, with_objects: false, leave_out: "*[3-9]__*", share: 0.03}
