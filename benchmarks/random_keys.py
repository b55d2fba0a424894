"""Sends the app random keys, on a fresh audit every thousand, and lists what crashed it.

A freeze ends the run, with the place where each thread stands.

python benchmarks/random_keys.py [--keys 100000] [--seed 1] [--cpu-minutes M]
"""

import argparse
import asyncio
import faulthandler
import gc
import importlib
import os
import pkgutil
import shutil
import sys
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from textual.screen import Screen

sys.path.insert(0, str(Path(__file__).parent.parent))

from bells_tui import screens
from tests import audits, monkey
from tests.conftest import _bells_in

# The other process soon removes the agents' runs, and with them the way to their screens.
_KEYS_PER_AUDIT = 1000
_MOST_CRASHES = 10
# An audit takes half a minute. An app that never yields can only be noticed from outside its loop.
_SECONDS_TO_CALL_IT_FROZEN = 300


def cpu_minutes() -> float:
    return sum(os.times()[:4]) / 60


def every_screen() -> set[str]:
    """The names of the app's screens and dialogs, without those that only serve as a base."""
    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        importlib.import_module(module.name)
    kinds = [Screen]
    for kind in kinds:
        kinds += kind.__subclasses__()
    ours = (kind for kind in kinds if kind.__module__.startswith(screens.__name__))
    return {kind.__name__ for kind in ours if not kind.__subclasses__()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1, help="of the first audit; each adds 1")
    parser.add_argument("--cpu-minutes", type=float, default=float("inf"))
    options = parser.parse_args()
    tally, seed, crashes = monkey.Tally(), options.seed, 0
    with TemporaryDirectory(prefix="bells-keys-") as scratch:
        built = Path(scratch, "built")
        built.mkdir()
        with pytest.MonkeyPatch.context() as patches:
            audits.full(_bells_in(built, patches))
        monkey.furnish(built)
        while tally.keys < options.keys and cpu_minutes() < options.cpu_minutes:
            folder = shutil.copytree(built, Path(scratch, str(seed)))
            print(f"Seed {seed}, after {tally.keys:,} keys", file=sys.stderr)
            faulthandler.dump_traceback_later(_SECONDS_TO_CALL_IT_FROZEN, exit=True)
            try:
                asyncio.run(monkey.romp(folder, seed, _KEYS_PER_AUDIT, tally))
            except Exception as crash:  # noqa: BLE001 - each is listed, and the run goes on
                crashes += 1
                print(f"Seed {seed} crashed after:", *list(tally.latest)[-8:], sep="\n  ")
                traceback.print_exception(getattr(crash, "error", crash), limit=-5, file=sys.stdout)
                sys.stdout.flush()
            shutil.rmtree(folder)
            gc.collect()  # or the next app would freeze the remains of this one
            seed += 1
            if crashes == _MOST_CRASHES:
                break
    print(f"{tally.keys:,} keys, {crashes} crashes, {cpu_minutes():.1f} CPU minutes")
    for counts in (tally.events, tally.screens):
        print(", ".join(f"{name} {count:,}" for name, count in counts.most_common()))
    unseen = every_screen() - (+tally.screens).keys()
    print("Got no key:", ", ".join(sorted(unseen)) or "none")
    return 1 if crashes else 0


if __name__ == "__main__":
    sys.exit(main())
