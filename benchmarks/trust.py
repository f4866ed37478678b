"""How far `predict` can be trusted: review flags, cover and small defects.

python benchmarks/trust.py novelty cover defects quick

Models come from short runs of `train`, or with `--budget` from `tune`, which adds DINOv2.
Runs are kept in benchmarks/out/trust, and resume.
"""

import argparse
import time

import numpy as np
import pandas as pd
from sets import OUT, data_path
from walls import PHOTO, write_annotated, write_survey

import augtune
from augtune.core.options.data import DataOptions
from augtune.core.reference import Reference
from augtune.data.catalog import read_catalog
from augtune.data.dataset import load_dataset
from augtune.data.splits import assign_folds
from augtune.prediction.decisions import UNFAMILIAR
from augtune.stats.cover import CoverEstimator

HERE = OUT / "trust"
LEFT_OUT = {
    "seabed-voc": ("scallop", "background"),
    "plankton": ("appendicularian_s_shape", "hydromedusae_solmaris", "trichodesmium_bowtie"),
}
SURVEYS = 200


def trained(name, data, options, **more):
    out = HERE / f"{name}-{'tune' if options.budget else 'train'}"
    if options.budget:
        augtune.tune(data, out=out, budget=options.budget, **more)
    else:
        policy = "horizontal_flip,vertical_flip,translate=0.15"
        augtune.train(data, out=out, policy=policy, size=64, epochs=8, trials=3, workers=1, **more)
    return out


def predicted(run, data, **options):
    result = augtune.predict(run, data, out=HERE / "predictions.csv", **options)
    return pd.read_csv(result.out, keep_default_na=False)


def searched(run, photos, **options):
    started = time.perf_counter()
    table = predicted(run, photos, tiles=True, **options).set_index("frame")
    return table, time.perf_counter() - started


def halves(name, **reading):
    """Tables of two halves of a set that share no group, without and with its left-out classes."""
    options = DataOptions(min_images=2, **reading)
    dataset = load_dataset(read_catalog(data_path(name), options), size=16)
    rows = [
        {"path": record.frame, "label": record.label, "group": group}
        | dict(zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=False))
        for record, group in zip(dataset.records, dataset.groups, strict=True)
        for corners in [record.region.corners if record.region else ()]
    ]
    table = pd.DataFrame(rows)
    known = ~table.label.isin(LEFT_OUT.get(name, ()))
    training = known & (assign_folds(dataset.labels, dataset.groups, 2, seed=0) == 0)
    return table[training], table[~training]


def novelty(options):
    for name, left_out in LEFT_OUT.items():
        training, new = halves(name, background=int("background" in left_out))
        table = predicted(trained(name, training, options, per_class=100), new)
        kind = table.given_label.where(table.given_label.isin(left_out), "ordinary")
        for label, rows in table.groupby(kind):
            flagged, sure = rows.review.str.contains(UNFAMILIAR), rows.confidence > 0.9
            print(
                f"{name}, {label}: {flagged.mean():.0%} of {len(rows)} flagged; "
                f"{sure.mean():.0%} above 0.9 confidence, {(sure & ~flagged).mean():.0%} unflagged"
            )


def cover(options):
    """Surveys are drawn from the unseen half, with shares from a Dirichlet distribution."""
    training, new = halves("benthic-algae")
    run, rng = trained("benthic-algae", training, options), np.random.default_rng(0)
    table, scored = predicted(run, new), Reference.load(run / "model").scored
    classes = sorted(set(table.given_label))
    probabilities = table[classes].to_numpy()
    pools = [np.flatnonzero(table.given_label == name) for name in classes]
    print(f"benthic-algae: {(table.label == table.given_label).mean():.1%} right")
    for points, evenness in ((50, 0.5), (200, 0.5), (2000, 0.5), (2000, 5)):
        results = []
        for _ in range(SURVEYS):
            mix = rng.dirichlet([evenness] * len(classes))
            counts = rng.multinomial(points, mix)
            drawn = probabilities[np.concatenate(list(map(rng.choice, pools, counts)))]
            found = CoverEstimator(scored, drawn).of(np.zeros(points, int), np.arange(points))
            value, low, high = (each[0] for each in found)
            counted = 100 * np.bincount(drawn.argmax(axis=1), minlength=len(classes)) / points
            errors = [np.abs(each - 100 * counts / points).mean() for each in (counted, value)]
            held = (low <= 100 * mix) & (100 * mix <= high)
            results.append([*errors, errors[1] < errors[0], held.mean(), (high - low).mean()])
        print(
            "{} points, Dirichlet {}: error {:.2f} counted and {:.2f} corrected, closer in {:.0%}; "
            "intervals hold {:.0%} and are {:.1f} wide".format(
                points, evenness, *np.mean(results, 0)
            )
        )


def walls_run(options):
    if not (boxes := HERE / "walls" / "boxes.csv").exists():
        write_annotated(boxes.parent, 40, (1200, 900), seed=0)
    return trained("walls", boxes, options, background=10)


def defects(options):
    folder = HERE / f"survey-{options.photos}"
    cracks, run = write_survey(folder, options.photos, PHOTO, seed=1), walls_run(options)
    table, seconds = searched(run, folder, quick=not options.full, overlays=HERE / "overlays")
    cracked, sound = table.loc[list(cracks)], table.drop(list(cracks))
    x, y = np.transpose(list(cracks.values()))
    placed = (cracked.left <= x) & (x <= cracked.right) & (cracked.top <= y) & (y <= cracked.bottom)
    print(
        f"{table.tiles.iloc[0]:,} tiles and {seconds / len(table):.0f} s a photo. "
        f"Of {len(cracked)} with a crack, "
        f"{(placed & (cracked.label == 'crack')).sum()} found and placed (least probability "
        f"{cracked.crack.min():.2f}). Of {len(sound)} without, {(sound.label == 'crack').sum()} "
        f"false alarms (greatest {sound.crack.max():.2f})."
    )


def quick(options):
    """What `--quick` loses on real frames, where the rarer animal is sought. Needs --budget."""
    training, new = halves("seabed-voc")
    run = trained("seabed-tiles", training, options, background=3, per_class=100)
    frames = sorted(set(new.path) - set(training.path))
    frames = frames[:: len(frames) // options.photos][: options.photos]
    (full, slow), (brief, fast) = (
        searched(run, frames, worst="holothurian", quick=each) for each in (False, True)
    )
    print(
        f"{full.tiles.sum():,} tiles of {len(full)} frames in {slow:.0f} s, or {fast:.0f} s with "
        f"--quick, which finds {brief.tiles_found.sum()} of the {full.tiles_found.sum()} tiles "
        f"and {(brief.tiles_found > 0).sum()} of the {(full.tiles_found > 0).sum()} frames."
    )


if __name__ == "__main__":
    measurements = {each.__name__: each for each in (novelty, cover, defects, quick)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurements", nargs="+", choices=measurements)
    parser.add_argument("--budget", help="Use tune with this budget for each model.")
    parser.add_argument("--photos", type=int, default=12)
    parser.add_argument("--full", action="store_true", help="Search for defects without --quick.")
    given = parser.parse_args()
    HERE.mkdir(parents=True, exist_ok=True)
    for chosen in given.measurements:
        measurements[chosen](given)
