"""Sends the app random keys, and lists what crashed it.

Each seed takes a fresh audit, and starts on the next of the app's screens and dialogs.
A freeze ends the run, with the place where each task or thread stands.

python benchmarks/random_keys.py [--keys 100000] [--seed 1] [--cpu-minutes M]
"""

import argparse
import asyncio
import faulthandler
import gc
import os
import shutil
import sys
import traceback
from collections.abc import Coroutine
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests import audits, monkey
from tests.conftest import _bells_in
from tests.ways_in import SCREENS

# Random keys soon leave a dialog, so most sittings are short. The long ones wear the audit down.
_SITTINGS = (100, 100, 100, 100, 100, 1000, 1000)
_MOST_CRASHES = 10
_SECONDS_TO_CALL_IT_STUCK = 30
_AT_REST = ("MessagePump._get_message", "Timer._run")
# A sitting takes under a minute. Only another thread can notice an app that never yields.
_SECONDS_TO_CALL_IT_FROZEN = 300


def cpu_minutes() -> float:
    return sum(os.times()[:4]) / 60


def awaited(task: asyncio.Task) -> list[str]:
    """The calls that a task stands in, outermost first."""
    step, calls = task.get_coro(), []
    while frame := getattr(step, "cr_frame", None) or getattr(step, "gi_frame", None):
        calls.append(f"{frame.f_code.co_qualname}:{frame.f_lineno}")
        step = getattr(step, "cr_await", None) or getattr(step, "gi_yieldfrom", None)
    return calls


async def unless_stuck(romp: Coroutine, tally: monkey.Tally) -> None:
    """Tasks that wait for each other cannot be cancelled, so that ends the whole run."""
    task, acts = asyncio.create_task(romp), -1
    while acts < (acts := tally.events.total()):
        if (await asyncio.wait([task], timeout=_SECONDS_TO_CALL_IT_STUCK))[0]:
            return task.result()
    print("Stuck after:", *list(tally.latest)[-8:], sep="\n  ")
    for each in asyncio.all_tasks():
        if not any(call.startswith(_AT_REST) for call in awaited(each)):
            print(each.get_name(), *awaited(each), sep="\n  ", flush=True)
    os._exit(1)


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
            bells = _bells_in(built, patches)
            audits.full(bells)
            monkey.furnish(bells)
        while tally.keys < options.keys and cpu_minutes() < options.cpu_minutes:
            folder = shutil.copytree(built, Path(scratch, str(seed)))
            print(f"Seed {seed}, after {tally.keys:,} keys", file=sys.stderr)
            faulthandler.dump_traceback_later(_SECONDS_TO_CALL_IT_FROZEN, exit=True)
            keys, start = _SITTINGS[seed % len(_SITTINGS)], SCREENS[seed % len(SCREENS)]
            try:
                asyncio.run(unless_stuck(monkey.romp(folder, seed, keys, tally, start), tally))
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
    return 1 if crashes else 0


if __name__ == "__main__":
    sys.exit(main())
