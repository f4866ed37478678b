"""The transforms that `--only` and `--exclude` leave to a study."""

from collections.abc import Collection, Iterable

from augtune.core.errors import AugtuneError
from augtune.core.options.training import TransformOptions
from augtune.core.transforms import find_transform


def chosen_transforms(
    options: TransformOptions, usual: Iterable[str], also_named: Collection[str] = ()
) -> list[str]:
    """Those that the user named, or else the `usual` ones, less those excluded."""
    for name in (*options.only, *options.exclude):
        find_transform(name)
    wanted = dict.fromkeys([*options.only, *also_named] or usual)
    if names := [name for name in wanted if name not in options.exclude]:
        return names
    raise AugtuneError("--exclude leaves no transform to study.")
