"""Whether `tune` beats TrivialAugment on images that it has never seen.

    python benchmarks/accuracy.py [SET ...] [--splits 0 1] [--seeds 3] [--budget 10m]

`tune` gets 50 images a class, and everything is scored on the other groups' images. Fixed
policies are trained with tune's own final recipe. One split of one set takes about 15 minutes on
two cores. All work is kept under benchmarks/out, so the script resumes. With no SET, all six run;
develop on the first four only.
"""

import argparse
import json
import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats
from sets import OUT, SETS, data_path
from sklearn.metrics import balanced_accuracy_score

import augtune
from augtune.core.options.data import DataOptions
from augtune.core.options.training import TrainingOptions
from augtune.core.policies import PRESETS
from augtune.data.catalog import read_catalog
from augtune.data.dataset import load_dataset
from augtune.data.splits import hold_out_per_class
from augtune.trials.lab import open_lab
from augtune.trials.trial import TEST, Trial

BASELINE = "trivial_augment"
FIXED = ("none", BASELINE, "autoaugment_imagenet", "rbc_2", "chollet")
MORE_SEEDS = ("policy", BASELINE)
"""The closest comparison; the other policies get one seed."""
PER_CLASS = 50


def divide(name, split):
    """A table of about 50 images a class, in whole groups, and a table of the rest."""
    dataset = load_dataset(read_catalog(data_path(name), DataOptions(classes=SETS[name])), size=32)
    table = pd.DataFrame(
        {
            "path": [str(record.image.resolve()) for record in dataset.records],
            "label": np.array(dataset.classes)[dataset.labels],
            "group": dataset.groups,
        }
    )
    given = hold_out_per_class(dataset.labels, dataset.groups, PER_CLASS, split)
    return table[given], table[~given]


def tuned_and_scored(given, unseen, folder, options):
    """The run's results, and its model's accuracy on the unseen images."""
    tuned, score = augtune.tune(given, out=folder / "tune", **options), folder / "unseen.json"
    if tuned.trials.trained or not score.exists():
        found = augtune.predict(
            tuned.folder, unseen, out=folder / "predictions.csv", device=options["device"]
        )
        score.write_text(json.dumps(found.model.accuracy))
    return tuned, json.loads(score.read_text())


def policies_alone(given, unseen, folder, tuned, seeds, device):
    """Each policy's mean accuracy with tune's final recipe: one network, one look at an image."""
    policies = {"policy": tuned.policy} | {name: PRESETS[name] for name in FIXED}
    both = pd.concat([given.assign(split="train"), unseen.assign(split="test")])
    options = TrainingOptions(out=folder / "fixed", trials=10**6, device=device)
    with open_lab(both, options, study="accuracy", recipe=tuned.recipe, usual_steps=0) as lab:
        held_out = lab.dataset.held_out
        train, test = np.flatnonzero(~held_out), np.flatnonzero(held_out)
        cells = [
            (name, seed)
            for seed in range(seeds)
            for name in policies
            if seed == 0 or name in MORE_SEEDS
        ]
        trials = [Trial(lab.recipe, policies[name], s, train, {TEST: test}) for name, s in cells]
        scores = [
            100 * balanced_accuracy_score(lab.dataset.labels[test], outcome.on(TEST).argmax(axis=1))
            for outcome in lab.runner.run("Fixed policies", trials)
        ]
    return pd.Series(scores).groupby([name for name, _ in cells], sort=False).mean().to_dict()


def one_run(name, split, seeds, options):
    given, unseen = divide(name, split)
    folder = OUT / "accuracy" / "-".join(map(str, [name, split, *options.values()]))
    tuned, model = tuned_and_scored(given, unseen, folder, options)
    return policies_alone(given, unseen, folder, tuned, seeds, options["device"]) | {
        "model": model,
        "promised": tuned.model.accuracy,
        "covered": tuned.model.low <= model <= tuned.model.high,
        "chose": tuned.policy.name,
    }


def paired(differences):
    if len(differences) < 2:
        return f"{differences.mean():+.1f}"
    low, high = stats.ttest_1samp(differences, 0).confidence_interval()
    return f"{differences.mean():+.1f} ({low:+.1f} to {high:+.1f})"


def summarise(table):
    """A set's splits share images, so the intervals are over sets."""
    by_set = table.drop(columns="chose").astype(float).groupby(level=0, sort=False).mean()
    by_set["policy less best fixed"] = by_set["policy"] - by_set[list(FIXED)].max(axis=1)
    print(table.round(1).to_string(), by_set.round(1).to_string(), sep="\n\n")
    for column in ("policy", "model"):
        print(f"{column} less {BASELINE}: {paired(by_set[column] - by_set[BASELINE])}")
    for column in (BASELINE, "model"):
        print(f"{column} less none: {paired(by_set[column] - by_set['none'])}")
    print(f"promised less delivered: {paired(by_set['promised'] - by_set['model'])}")
    print(f"interval held the accuracy in {table['covered'].sum()} of {len(table)} runs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--splits", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--budget", default="10m")
    parser.add_argument("--trials", type=int, help="In place of a budget.")
    parser.add_argument("--device", default="auto")
    given = parser.parse_args()
    allowance = {"trials": given.trials} if given.trials else {"budget": given.budget}
    rows = {}
    for split, name in product(given.splits, given.sets):
        rows[name, split] = one_run(name, split, given.seeds, allowance | {"device": given.device})
        print(name, split, rows[name, split], file=sys.stderr, flush=True)
    summarise(pd.DataFrame(rows.values(), index=pd.MultiIndex.from_tuples(rows)))


if __name__ == "__main__":
    main()
