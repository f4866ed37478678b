"""A study's trials beside a stock PyTorch loop that does the same work on the same cores.

    python benchmarks/training.py [CASE ...] [--rounds 3] [--device cuda]

Both sides train the same network (with the same layers frozen) for the same steps, under the same
policy, on images that are already decoded, and then score 50 images. The stock side is one process
with every core, float32, a DataLoader and torchvision's transforms or Keras' generator. On a GPU,
its DataLoader has eight workers and pinned memory, and every trial lasts 300 steps. The sides
alternate, each is warmed up first, and the figure is the median of the rounds' ratios.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from keras_preprocessing.image import ImageDataGenerator
from PIL import Image
from sets import data_path
from torch import nn
from torch.utils.data import DataLoader, Dataset, RandomSampler
from torchvision.transforms import v2

from augtune.core.options.training import TrainingOptions
from augtune.core.policies import PRESETS
from augtune.core.recipe import Recipe
from augtune.core.recipes import RECIPES
from augtune.learn.networks import starting_network
from augtune.trials.lab import open_lab
from augtune.trials.trial import Trial


@dataclass
class Case:
    recipe: Recipe
    policy: str


OTTONI = RECIPES["ottoni"]
CASES = {
    "default-96": Case(RECIPES["default"].changed(size=96, steps=100), "trivial_augment"),
    "full-96": Case(RECIPES["full"].changed(size=96, steps=50), "trivial_augment"),
    "full-224": Case(RECIPES["full"].changed(size=224, batch=32, steps=6), "trivial_augment"),
    "mobilenet-50": Case(OTTONI.changed(steps=60), "chollet"),
    "cnn8-50": Case(OTTONI.changed(network="cnn8", steps=150), "chollet"),
}
TRAINING, SCORED = 224, 50
GPU_STEPS, GPU_LOADERS = 300, 8
TO_TENSOR = v2.Compose(
    [
        v2.ToImage(),
        v2.ToDtype(torch.float32, scale=True),
        v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


class Pictures(Dataset):
    def __init__(self, pixels, labels, transform):
        self.images, self.labels = list(map(Image.fromarray, pixels)), labels
        self.transform = transform

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.transform(self.images[index]), self.labels[index]


def stock_batches(case, pixels, labels, device):
    if case.policy == "chollet":
        generator = ImageDataGenerator(
            rescale=1 / 255,
            rotation_range=40,
            width_shift_range=0.2,
            height_shift_range=0.2,
            shear_range=0.2,
            zoom_range=0.2,
            horizontal_flip=True,
        )
        flow = generator.flow(pixels, labels, case.recipe.batch)
        return ((torch.from_numpy(x).permute(0, 3, 1, 2), torch.from_numpy(y)) for x, y in flow)
    pictures = Pictures(pixels, labels, v2.Compose([v2.TrivialAugmentWide(), TO_TENSOR]))
    order = RandomSampler(pictures, num_samples=case.recipe.steps * case.recipe.batch)
    feeding = {"num_workers": GPU_LOADERS, "pin_memory": True} if device != "cpu" else {}
    return DataLoader(pictures, case.recipe.batch, sampler=order, **feeding)


def stock_trial(case, dataset, train, scored, device):
    recipe = case.recipe
    network = starting_network(recipe, len(dataset.classes)).body.to(device).train()
    for name, module in network.named_modules():
        if name in recipe.frozen:
            module.requires_grad_(False)
        if recipe.statistics == "frozen" and isinstance(module, nn.BatchNorm2d):
            module.eval()
    kind = torch.optim.Adagrad if recipe.optimizer == "adagrad" else torch.optim.AdamW
    optimizer = kind([p for p in network.parameters() if p.requires_grad], recipe.learning_rate)
    batches = stock_batches(case, dataset.pixels[train], dataset.labels[train], device)
    for images, labels in islice(batches, recipe.steps):
        optimizer.zero_grad()
        logits = network(images.to(device, non_blocking=True))
        nn.functional.cross_entropy(logits, labels.to(device, non_blocking=True)).backward()
        optimizer.step()
    held_out = Pictures(dataset.pixels[scored], dataset.labels[scored], TO_TENSOR)
    with torch.no_grad():
        for images, _ in DataLoader(held_out, recipe.batch):
            network.eval()(images.to(device)).cpu()


def images_a_second(case, trials, work):
    started = time.perf_counter()
    work()
    return trials * case.recipe.steps * case.recipe.batch / (time.perf_counter() - started)


def measure(case, data, rounds, device):
    if device != "cpu":
        case = Case(case.recipe.changed(steps=GPU_STEPS), case.policy)
    with tempfile.TemporaryDirectory() as folder:
        options = TrainingOptions(out=Path(folder), trials=10**6, device=device)
        with open_lab(data, options, study="speed", recipe=case.recipe, usual_steps=0) as lab:
            order = np.random.default_rng(0).permutation(len(lab.dataset.labels))
            train, scored = order[:TRAINING], order[TRAINING : TRAINING + SCORED]
            seeds, workers = count(), lab.pool.workers

            def both(case):
                policy, held_out = PRESETS[case.policy], {"scored": scored}
                trials = [
                    Trial(case.recipe, policy, next(seeds), train, held_out) for _ in range(workers)
                ]
                stock = partial(stock_trial, case, lab.dataset, train, scored, device)
                return (
                    images_a_second(case, 1, stock),
                    images_a_second(case, workers, lambda: lab.runner.run("", trials)),
                )

            both(Case(case.recipe.changed(steps=2), case.policy))
            return [both(case) for _ in range(rounds)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--data", default="vehicles")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    print("| Case | Stock, images a second | augtune | Ratio |")
    for name in arguments.cases:
        rounds = measure(CASES[name], data_path(arguments.data), arguments.rounds, arguments.device)
        stock, ours = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(ours / stock for stock, ours in rounds)
        print(f"| {name} | {stock:.0f} | {ours:.0f} | {ratio:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
