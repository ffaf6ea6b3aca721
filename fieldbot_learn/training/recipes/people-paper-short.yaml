# The HRNet of Chen Chang et al. for one core: grown from an ImageNet ResNet-18, on crops of the larger sets, with AdamW.
extends: people-paper
trunk: resnet18.tv_in1k
fixed_layers: [trunk.first]
input_size: [416, 416]
teacher: people
imitation: 3
recall_weight: 2
crops: true
crop_px: 192
mosaic: 0.7
in_memory: true
keep_last: true
holdout: 0.01
epochs: 1
epoch_size: 8000
batch_size: 16
optimiser: {kind: adamw, learning_rate: 0.002, trunk_share: 0.25, weight_decay: 0.03, drops_at: null}
train:
  - {path: more/lsp, complete: [], taught: true, share: 0.25}
  - {path: more/capston, complete: [], taught: true, share: 0.25}
  - {path: more/voc/train, negative: true, complete: [], taught: true, share: 0.25}
  - {path: more/penn_fudan, complete: [], taught: true, share: 0.03}
  - {path: site/coco_people_vehicles_yolo, share: 0.08}
  - {path: site/construction_safety_yolo, share: 0.14}
stages:
  # Larger crops, which hold more of the tall people whole.
  - {seed: 1, crop_px: 224, mosaic: 0.6, epochs: 3, epoch_size: 12000}
