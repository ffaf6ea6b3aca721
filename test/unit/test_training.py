"""A few steps on tiny generated sets: the machinery, not the accuracy."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from torch.utils.data import default_collate

from fieldbot_core.errors import InputError
from fieldbot_core.pictures import write_picture
from fieldbot_learn.datasets import IGNORED
from fieldbot_learn.generated.field_people import FieldMaterials, rendered_field
from fieldbot_learn.generated.road_pictures import road_picture
from fieldbot_learn.networks import road
from fieldbot_learn.networks.backbones import BACKBONES
from fieldbot_learn.networks.building import build_network
from fieldbot_learn.networks.road import ROAD_NETWORKS
from fieldbot_learn.papers.faster_rcnn import FasterRcnn
from fieldbot_learn.training import quantising
from fieldbot_learn.training.hardware import normalised
from fieldbot_learn.training.loop import LAST
from fieldbot_learn.training.recipe import Source, load_recipe, recipe_names
from fieldbot_learn.training.road_task import road_loss
from fieldbot_learn.training.sources import BoxSources, MaskSources
from fieldbot_learn.training.tasks import make_task
from fieldbot_perception.backends.onnx_runtime import OnnxRuntime
from fieldbot_perception.bundle import Normalisation, load_bundle
from fieldbot_sim.materials import Materials
from fieldbot_tools import training

from support import DATA, ROOT, as_options, needs_data, rows

SMALL = {
    "input_size": "[64, 64]",
    "epochs": 3,
    "epoch_size": 32,
    "batch_size": 4,
    "half_precision": "false",
    "holdout": 0.2,
}
QUICK = {"batch_size": 2, "epoch_size": 6, "optimiser.kind": "adamw", "optimiser.learning_rate": 0.0005}


@pytest.fixture
def stripes(tmp_path):
    for index in range(8):
        is_road = np.tile((np.arange(64) + 5 * index) % 32 < 19, (64, 1))
        write_picture(
            tmp_path / f"set/images/{index}.png",
            np.where(is_road[..., None], (90, 120, 150), (30, 160, 40)).astype(np.uint8),
        )
        write_picture(tmp_path / f"set/masks/{index}.png", is_road.astype(np.uint8) * 255)
    return tmp_path / "set"


@pytest.fixture
def squares(tmp_path):
    coco = {"categories": [{"id": 3, "name": "bag", "film_like": True}], "images": [], "annotations": []}
    for index in range(8):
        pixels, corner = np.full((96, 96, 3), 70, np.uint8), 8 + 6 * index
        pixels[corner : corner + 32, 30:62] = 240
        write_picture(tmp_path / f"set/{index}.png", pixels)
        coco["images"].append({"id": index, "file_name": f"{index}.png"})
        coco["annotations"].append({"image_id": index, "category_id": 3, "bbox": [30, corner, 32, 32]})
    (tmp_path / "set/annotations.json").write_text(json.dumps(coco))
    return tmp_path / "set"


def losses(run):
    return [float(row["loss"]) for row in rows(run / "curves.csv")]


@pytest.mark.parametrize("name", recipe_names())
@needs_data
def test_every_shipped_recipe_keeps_its_test_pictures_out_of_training(name, tmp_path):
    recipe = load_recipe(name)
    sources = (MaskSources if recipe.task == "road" else BoxSources)(recipe.model_copy(update={"test": []}), tmp_path)
    tested = {sample.picture for source in recipe.test for sample in sources.tested(source)}
    listed = {source.path: source for stage in recipe.staged() for source in stage.train if not source.generate}
    untaught = {"taught": False, "with_objects": None}
    plain = [source.model_copy(update=untaught) for path, source in listed.items() if (DATA / path).exists()]
    assert tested
    assert not tested & {sample.picture for source in plain for part in sources.split(source) for sample in part}


@pytest.mark.parametrize("name", recipe_names())
def test_every_shipped_recipe_builds_its_network(name):
    recipe = load_recipe(name)
    assert any(weight.requires_grad for weight in build_network(recipe, recipe, pretrained=False).parameters())


def test_a_picture_that_is_scored_is_not_trained_on_under_another_name(stripes, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (16, 16, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    write_picture(stripes / "images/3.png", noise)
    write_picture(tmp_path / "test/copy.jpg", noise[:, ::-1].repeat(2, 1))
    recipe = load_recipe("road", {"test": [Source(path=str(tmp_path / "test"), negative=True)]})
    used = MaskSources(recipe, tmp_path).split(Source(path=str(stripes)))
    assert sorted(sample.picture.stem for part in used for sample in part) == list("0124567")


def test_the_paper_recipe_has_the_papers_schedule():
    recipe = load_recipe("road-paper")
    rates = [recipe.optimiser.rate(epoch / 100) for epoch in (0, 3, 4, 29, 30, 69, 70, 99)]
    assert rates == pytest.approx([0.1, 0.1, 0.01, 0.01, 0.001, 0.001, 0.0001, 0.0001])


@pytest.mark.parametrize(("name", "widths"), [("fcn", 64), ("unet", 64), ("half-unet", 32), ("quarter-unet", 16)])
def test_road_networks_have_the_papers_widths(name, widths):
    with torch.device("meta"):
        network = ROAD_NETWORKS[name]()
        assert network(torch.empty(2, 3, 96, 96)).shape == (2, 1, 96, 96)
        assert name != "fcn" or network.dense(network.encoder(torch.empty(2, 3, 96, 96))[-1]).shape == (2, 4096, 3, 3)
    assert network.encoder.widths == [widths * factor for factor in (1, 2, 4, 8, 8)]
    assert sum(isinstance(module, torch.nn.Conv2d) for module in network.encoder.modules()) == 13


def test_the_road_loss_is_half_bce_plus_dice_over_known_pixels():
    masks = torch.tensor([[[255, 0, 128]]])
    expected = 0.5 * np.log(2) + 1 - (2 * 0.5 + 1) / (1 + 1 + 1)
    assert road_loss(torch.tensor([[[[0.0, 0.0, 9.0]]]]), masks).item() == pytest.approx(expected)


@pytest.mark.parametrize("trunk", BACKBONES)
def test_faster_rcnn_takes_every_backbone_at_stride_16_with_15_anchors(trunk):
    with torch.device("meta"):
        network = FasterRcnn(trunk, 1, [32, 64, 128, 256, 512], pretrained=False)
        assert network.neck(network.trunk(torch.empty(2, 3, 600, 600))[-1]).shape[-1] in (36, 37, 38)
    assert network.rpn.anchor_generator.num_anchors_per_location() == [15]


def test_a_road_run_learns_resumes_exactly_and_exports(fieldbot, stripes, tmp_path, monkeypatch):
    test = tmp_path / "test"
    write_picture(test / "images/0.png", np.tri(64, dtype=np.uint8) * 99)
    write_picture(test / "masks/0.png", np.tri(64, dtype=np.uint8) * 255)
    command = ("train", "road", "--data", stripes, "--test", test, *as_options(SMALL | {"stages": "[]"}))
    fieldbot(*command, "--out", tmp_path / "whole")
    with monkeypatch.context() as patch:
        patch.setattr(training, "_write_curves", lambda *_: (_ for _ in ()).throw(OSError("power cut")))
        fieldbot(*command, "--out", tmp_path / "cut", status=2)
    assert "--resume" in fieldbot(*command, "--out", tmp_path / "cut", status=2)
    assert "another seed" in fieldbot(*command, "--out", tmp_path / "cut", "--resume", "--seed", 5, status=2)
    fieldbot(*command, "--out", tmp_path / "cut", "--resume")

    whole, cut = (load_bundle(tmp_path / run / "bundle") for run in ("whole", "cut"))
    assert losses(tmp_path / "whole")[-1] < losses(tmp_path / "whole")[0]
    assert whole.manifest.sha256 == cut.manifest.sha256
    assert str(tmp_path) not in whole.manifest.model_dump_json()
    scores = json.loads(fieldbot("eval", whole.folder, test, "--json"))
    assert scores["mean_iou"] == pytest.approx(whole.manifest.scores["test"]["mean_iou"], abs=1e-4)


def test_a_recipe_runs_its_stages_in_turn_and_the_manifest_says_where_it_came_from(
    fieldbot, stripes, tmp_path, monkeypatch
):
    (tmp_path / "mine.yaml").write_text("extends: road\nstages: [{augmentation: mild, threshold: 0.62}]")
    options = as_options(SMALL | {"epochs": 1})
    command = ("train", tmp_path / "mine.yaml", "--from", "road", "--seed", 4, "--out", tmp_path / "run", *options)
    command += ("--set", f"train=[{{path: {stripes}}}]", "--set", "test=[]")
    with monkeypatch.context() as patch:
        patch.setattr(training, "_put_away", cut_after(training._put_away))
        fieldbot(*command, status=2)
    assert "--resume" in fieldbot(*command, status=2)
    assert fieldbot(*command, "--resume").count("epoch 1:") == 1

    first, last = (load_bundle(tmp_path / folder).manifest for folder in ("run/stage-1/bundle", "run/bundle"))
    assert first.sha256 != last.sha256
    assert last.thresholds.score == 0.62 != first.thresholds.score
    assert (last.origin.recipe, last.origin.seed, last.origin.parent.name) == ("mine", 4, "road")
    assert last.origin.parent.sha256 == load_bundle("road").manifest.sha256
    assert {"epochs", "train"} <= set(last.origin.changed)
    runs_from_checkout = training.__file__.startswith(str(ROOT)) and (ROOT / ".git").exists()
    assert bool(last.origin.commit) == runs_from_checkout


def cut_after(step):
    def cut(*arguments):
        step(*arguments)
        raise OSError("power cut")

    return cut


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[30, 8,", "[null, 8,", "annotations.0.bbox.0"),
        ('"image_id": 2', '"image_id": 99', "annotations.2 names an image"),
        ("film_like", "other", "no label named film; it has bag"),
        ('"0.png"', '"0.png", "width": 50, "height": 96', "0.png is 96x96 when upright, but"),
    ],
)
def test_faulty_labels_are_refused_with_the_cause(fieldbot, squares, old, new, message):
    file = squares / "annotations.json"
    file.write_text(file.read_text().replace(old, new))
    assert message in fieldbot("eval", "film", squares, status=2)


def test_fine_tuning_starts_from_the_bundles_weights_and_keeps_its_credits(stripes, tmp_path):
    recipe = load_recipe("road", {"train": [Source(path=str(stripes))], "start_from": "road"})
    task = make_task(recipe, tmp_path)
    planes = task.probe()
    got = task.deployed().eval()(torch.from_numpy(planes)[None])[0].detach().numpy()
    assert got == pytest.approx(OnnxRuntime(replace(load_bundle("road"), int8=None), 1).forward(planes)[0], abs=1e-4)
    assert task.provenance[:-1] == load_bundle("road").manifest.training_data
    assert task.provenance[-1].name == "set"
    with pytest.raises(InputError, match="not the recipe's network"):
        make_task(recipe.model_copy(update={"network": "half-unet"}), tmp_path)


def test_training_normalises_a_picture_as_the_machine_does():
    pixels = np.random.default_rng(0).integers(0, 256, (8, 12, 3), np.uint8)
    assert normalised(torch.from_numpy(pixels)[None])[0].numpy() == pytest.approx(
        Normalisation().apply(pixels), abs=1e-5
    )


def test_a_road_bundle_gets_an_eight_bit_copy_unless_that_scores_worse(fieldbot, tmp_path, monkeypatch):
    fields = tmp_path / "set"
    for index in range(12):
        for part, pixels in zip(("images", "masks"), road_picture(np.random.default_rng(index), ()), strict=True):
            write_picture(fields / part / f"{index}.png", pixels)
    with monkeypatch.context() as patch:
        patch.setattr(quantising, "MOST_LOSS", -1)
        assert "would fall" in fieldbot("models", "quantise", "road", fields, "--out", tmp_path / "worse", status=2)
    assert not (tmp_path / "worse").exists()
    fieldbot("models", "quantise", "road", fields, "--out", tmp_path / "copy")
    copy, shipped = load_bundle(tmp_path / "copy"), load_bundle("road")
    assert copy.model == shipped.model
    assert copy.int8 not in (None, shipped.int8)
    assert OnnxRuntime(copy, 1).name.endswith("int8")
    assert "would replace" in fieldbot("models", "quantise", copy.folder, fields, "--out", copy.folder, status=2)


def test_a_recipe_takes_the_trunk_of_the_detector_that_it_starts_from(fieldbot, squares, tmp_path):
    options = as_options({"epochs": 1, "crop_px": 64, "input_size": "[96, 96]", "eight_bits": "true"} | QUICK)
    said = fieldbot("train", "film-0.4", "--from", "film", "--data", squares, *options, "--out", tmp_path / "run")
    assert "gets no eight-bit copy" in said
    trunk = load_bundle(tmp_path / "run/bundle").manifest.architecture.trunk
    assert trunk == load_bundle("film").manifest.architecture.trunk != load_recipe("film-0.4").trunk


def test_a_run_resumes_after_the_model_that_it_started_from_has_changed(squares, tmp_path):
    recipe = load_recipe("film", {"train": [Source(path=str(squares))], "test": [], "start_from": "people"})
    (tmp_path / LAST).touch()
    assert make_task(recipe, tmp_path).provenance[-1].name == squares.name


def test_workers_make_the_same_pictures_as_one_process(stripes, tmp_path):
    """In a process of its own: this one has too many threads to be forked."""
    program = """
import pathlib, sys
from fieldbot_learn.training.recipe import Source, load_recipe
from fieldbot_learn.generated.sets import write_generated_sets
recipe = load_recipe("film", {"train": [Source(path=sys.argv[1], generate=3)], "test": []})
for workers in (0, 1):
    write_generated_sets(recipe, pathlib.Path(sys.argv[2], str(workers)), workers)
"""
    subprocess.run([sys.executable, "-c", program, stripes / "images", tmp_path], check=True, timeout=200)
    made = []
    for run in (tmp_path / "0", tmp_path / "1"):
        made.append({file.name: file.read_bytes() for file in run.rglob("*.*")})
    assert made[0] == made[1]
    assert len(made[0]) == 4


def test_a_canopy_picture_shows_one_person_or_none():
    person = np.full((120, 40, 4), 255, np.uint8)
    materials = FieldMaterials([], [[person]], Materials())
    made = [rendered_field(np.random.default_rng(seed), materials, "canopy") for seed in range(8)]
    assert {len(boxes) for _, boxes in made} == {0, 1}
    for pixels, boxes in made:
        assert ((boxes[:, :2] < boxes[:, 2:4]) & (boxes[:, 2:4] <= pixels.shape[1::-1])).all()
    assert {0} <= {class_id for _, boxes in made for class_id in boxes[:, 4]} <= {0, IGNORED}


def test_generated_sets_on_folders_of_one_name_are_kept_apart(tmp_path):
    generated = [source for stage in load_recipe("people").staged() for source in stage.train if source.generate]
    different = {source.model_dump_json(exclude={"share"}) for source in generated}  # Stages may use a set again.
    assert len({source.generated_folder(tmp_path) for source in generated}) == len(different) > 1


def test_masks_of_zeros_and_ones_are_refused(fieldbot, stripes):
    write_picture(stripes / "masks/3.png", np.eye(64, dtype=np.uint8))
    assert "3.png must be grey, with only 255" in fieldbot("eval", "road", stripes, status=2)


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("film", {"trunk": "mobilenetv3_small_050", "crop_px": 96, "mosaic": 0.5}),
        ("film-paper", {"trunk": "squeezenet", "batch_size": 2, "epoch_size": 8}),
        ("film-paper-short", {"trunk": "squeezenet", "fixed_layers": "[]", "crop_px": 64, "epoch_size": 16}),
        ("film-frozen", {"trunk": "resnet34", "epoch_size": 12}),
        ("people-paper", {"trunk": "hrnet_w18_small", "class_map.person": "[bag]", **QUICK}),
        (
            "people-paper-short",
            {"class_map.person": "[bag]", "crop_px": 64, "without": "[local_heads, fusion]", **QUICK},
        ),
        ("excavator-paper", {"input_size": "[300, 300]", "class_map.excavator": "[bag]", **QUICK}),
    ],
)
def test_a_detector_learns_exports_and_is_scored(fieldbot, squares, tmp_path, recipe, changes):
    options = as_options(SMALL | {"input_size": "[96, 96]", "pretrained": "false"} | changes)
    fieldbot("train", recipe, "--data", squares, "--out", tmp_path / "run", *options)
    assert losses(tmp_path / "run")[-1] < losses(tmp_path / "run")[0]

    extras = ["--feature-maps"] if recipe.startswith("film-") else ["--grid"]
    scores = json.loads(
        fieldbot("eval", tmp_path / "run/bundle", squares, "--json", "--out", tmp_path / "eval", *extras)
    )
    assert {"ap", "ap50", "precision_75", "recall_75", "f1_75"} <= set(scores)
    assert (tmp_path / "eval/box_sizes.png").exists()
    if "--grid" in extras:
        assert scores["grid"]["keep 0.3 drop 0.9"].keys() == {"ap50", "f1_75"}
    else:
        assert sorted(file.stem for file in (tmp_path / "eval/feature_maps").iterdir()) == ["conv1", "layer1", "layer3"]


def test_four_steps_train_the_rpn_and_the_detector_in_turn(squares, tmp_path):
    changes = {
        "trunk": "squeezenet",
        "pretrained": False,
        "input_size": (96, 96),
        "anchor_sizes": [32],
        "step_epochs": 1,
    }
    changes |= {"train": [Source(path=str(squares))], "test": [], "class_map.tv": ["bag"]}
    task, learning = make_task(load_recipe("appliance-paper", changes), tmp_path), []
    batch = default_collate([task.example(np.random.default_rng(seed)) for seed in range(2)])
    for done in range(4):
        task.begin_epoch(done)
        task.network.train().zero_grad()
        task.loss(*batch).backward()
        learning.append(
            {name.split(".")[0] for name, weight in task.network.named_parameters() if weight.grad is not None}
        )
    assert learning == [{"trunk", "neck", "rpn"}, {"trunk", "neck", "heads"}, {"rpn"}, {"heads"}]


def test_the_appliance_papers_model_learns_with_mining(fieldbot, squares, tmp_path):
    changes = {
        "input_size": "[96, 96]",
        "pretrained": "false",
        "trunk": "vgg16",
        "frozen_trunk": "true",
        "step_epochs": 2,
    }
    changes |= {"anchor_sizes": "[32]", "epochs": 9, "mining.after_epochs": "[8]", "mining.min_score": 0.001}
    options = as_options(SMALL | QUICK | changes | {"classes": "[fridge]", "epoch_size": 4})
    printed = fieldbot(
        "train", "appliance-paper", "--data", squares, "--map", "bag=fridge", "--out", tmp_path / "run", *options
    )
    first, second, third, *_, last, _ = losses(tmp_path / "run")
    assert second < first
    assert last < third
    assert f"mined {len(np.load(tmp_path / 'run/mined-8.npy'))} hard negatives" in printed


def test_fixed_layers_keep_the_weights_of_the_start_and_fresh_ones_do_not_take_them(squares, tmp_path):
    changes = {"train": [Source(path=str(squares))], "test": [], "start_from": "film"}
    plain = make_task(load_recipe("film", changes), tmp_path).network
    changes |= {"fixed_layers": ["levels.0"], "fresh_layers": ["logits"]}
    changed = make_task(load_recipe("film", changes), tmp_path).network
    pairs = zip(changed.named_parameters(), plain.parameters(), strict=True)
    assert [name for (name, own), its in pairs if not own.equal(its)] == ["logits.weight", "logits.bias"]
    assert {name[:8] for name, own in changed.named_parameters() if not own.requires_grad} == {"levels.0"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fixed_layers": ["head"]}, "no weight's name begins with 'head'"),
        ({"fresh_layers": ["head"]}, "no weight's name begins with 'head'"),
        ({"without": ["bdm"]}, "small has no part bdm"),
    ],
)
def test_a_part_that_the_network_lacks_is_refused(squares, tmp_path, change, message):
    changes = {"train": [Source(path=str(squares))], "test": [], "start_from": "film"}
    with pytest.raises(InputError, match=message):
        make_task(load_recipe("film", changes | change), tmp_path)


def test_an_fcn_from_imagenet_sees_what_that_vgg16_sees(monkeypatch):
    vgg = road.timm_model("vgg16", False).eval()
    for layer in vgg.features:
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.normal_(layer.bias, std=0.1)
    monkeypatch.setattr(road, "timm_model", lambda *_: vgg)
    pictures = torch.randn(2, 3, 32, 32)
    own = road.Fcn(pretrained=True).train().encoder(pictures)[-1]
    assert torch.allclose(own, vgg.features[:-1](pictures), atol=1e-3)


def test_fine_tuning_needs_no_recipe_and_prints_before_and_after(fieldbot, stripes, tmp_path):
    printed = fieldbot("train", "--from", "road", "--data", stripes, "--out", tmp_path / "run", *as_options(SMALL))
    before, after = map(float, next(line for line in printed.splitlines() if line.startswith(" held out")).split()[-2:])
    assert after > before


def test_two_processes_under_torchrun_train_one_model(stripes, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [
        "-m",
        "fieldbot_tools",
        "train",
        "road",
        "--data",
        stripes,
        "--out",
        tmp_path / "run",
        *as_options(SMALL),
    ]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    port = f"--master-port={20000 + os.getpid() % 10000}"
    result = subprocess.run([*launch, port, *command], env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("epoch 3:") == len(load_recipe("road").staged())
    assert result.stdout.count("difference from torch") == 1
    assert losses(tmp_path / "run/stage-1")[-1] < losses(tmp_path / "run/stage-1")[0]
