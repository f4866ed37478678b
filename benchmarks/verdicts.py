"""Whether a short `sweep` reaches the verdicts of Tan et al.'s protocol, on the same images.

    python benchmarks/verdicts.py [SET] [--budget 10m] [--size 64] [--epochs 14] [--only NAME,...]

`--size` and `--epochs` scale the protocol down, which as published takes a laptop half a day. The
short sweep keeps its defaults. Runs are kept in benchmarks/out/verdicts, and resume.
"""

import argparse

import pandas as pd
from sets import OUT, data_path

import augtune

SPLIT = {"per_class": 50, "val_per_class": 15}


def effects(results):
    return pd.DataFrame(map(dict, results.effects)).set_index(["transform", "setting"])


def in_brief(of_transform):
    """The verdicts that any setting got, with the weakest setting that got each."""
    found = of_transform[of_transform.verdict != "unclear"].reset_index()
    weakest = found.groupby("verdict").setting.min()
    return ", ".join(f"{verdict} at {setting:g}" for verdict, setting in weakest.items()) or "-"


def compare(protocol, short):
    both = protocol.merge(short, on=["transform", "setting"], suffixes=("", "_short"))
    sides = {"protocol": protocol, "short": short}
    briefs = {name: side.groupby("transform").apply(in_brief) for name, side in sides.items()}
    print(pd.DataFrame(briefs).to_string())
    print(f"\nOn the {len(both)} settings that both trained:")
    print(pd.crosstab(both.verdict.rename("protocol"), both.verdict_short.rename("short")))
    print(f"Correlation of the gains: {both.gain.corr(both.gain_short):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="vehicles")
    parser.add_argument("--budget", default="10m")
    parser.add_argument("--size", type=int)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--only", default=())
    given = parser.parse_args()
    folder, data = OUT / "verdicts" / given.set, data_path(given.set)
    # The protocol's own seed, so that both sides get the same split.
    shared = SPLIT | {"only": given.only, "seed": 350}
    scale = {"size": given.size, "epochs": given.epochs}
    protocol = augtune.sweep(data, out=folder / "protocol", protocol="paper", **scale, **shared)
    short = augtune.sweep(data, out=folder / "short", budget=given.budget, **shared)
    compare(effects(protocol), effects(short))


if __name__ == "__main__":
    main()
