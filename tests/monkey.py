"""Random keys, bursts, clicks and resizes for the app, while another process changes the audit.

The seed fixes the choices, but not how they fall among the app's own work.
"""

import asyncio
import random
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from textual import events
from textual.geometry import Size
from textual.keys import key_to_character
from textual.screen import ModalScreen

from bells_tui.app import BellsApp
from bells_tui.audit.running.background import Background
from bells_tui.audit.workspace import Audit
from bells_tui.errors import BellsError
from bells_tui.screens.base import DESTINATIONS, AuditScreen
from tests import confinement, ways_in
from tests.driver import Driver

_ENDS_THE_APP = ("ctrl+q", "ctrl+z", "ctrl+c")
_ANYWHERE = [
    *["enter", "tab", "down"] * 4,
    *["up", "shift+tab", "space"] * 2,
    *("left", "right", "pageup", "pagedown", "home", "end", "backspace", "delete"),
]
_TEXTS = ["0", "7", "200", "0.5", "5%", "-1", "nan", "a", "more.jsonl", "out.csv", "out.zip", ".",
          "..", '"', "[/b]", "語", "\x1b[2J", "\x00", "x" * 300, "word " * 300]  # fmt: skip
_SIZES = [(80, 24), (80, 24), (120, 40), (80, 10), (40, 12), (20, 5), (200, 3), (3, 30), (1, 1)]
_CHANGES = ["remove", "remove", "restore", "restore", "restore", "label", "hold"]
# Each run or test of a grader starts a Python of its own, which costs as much as 100 keys.
_KEYS_PER_PROCESS = 1000
# Counted in turns of the event loop, not in seconds, so that a slow machine gets longer.
_TURNS_TO_GIVE_UP = 60_000


@dataclass
class Tally:
    keys: int = 0
    events: Counter = field(default_factory=Counter)
    screens: Counter = field(default_factory=Counter)
    """The keys sent while each was in front."""
    latest: deque = field(default_factory=lambda: deque(maxlen=40))


async def romp(folder: Path, seed: int, keys: int, tally: Tally, start: str) -> None:
    """On audit.db in the folder, from the screen `start`. Raises what the app crashed with."""
    dice, goal = random.Random(seed), tally.keys + keys
    with confinement.confined(folder), _other_process(folder) as change, _few_processes(tally):
        while tally.keys < goal:  # the command palette can quit
            with Audit.open(folder / "audit.db", folder / "config.toml") as audit:
                app = BellsApp(audit)
                app.animation_level = "none"
                app._print_error_renderables = lambda: None  # the error itself is raised
                async with app.run_test(notifications=True) as pilot:
                    await ways_in.go_to(Driver(app, pilot), start)
                    start = "OverviewScreen"  # by the next opening, the way may be gone
                    while tally.keys < goal and app.return_code is None:
                        _act(app, dice, tally, change)
                        await _breathe(app, patiently=dice.random() < 0.4)
                    # As Ctrl+Q does. The pilot would take the screens from under the last keys.
                    app.exit()
                    while app.is_running:  # noqa: ASYNC110 - no event tells of it
                        await asyncio.sleep(0.01)


def _act(app, dice, tally, change):
    kind = dice.choices(
        ["keys", "repeat", "go", "paste", "click", "resize", "change"], [62, 10, 9, 7, 6, 4, 2]
    )[0]
    keys, what = [], None
    if kind == "keys":
        keys = [_key(app, dice) for _ in range(dice.choice([1, 1, 2, 3, 5, 8, 13, 21, 34]))]
    elif kind == "repeat":
        keys = [_key(app, dice)] * dice.choice([2, 2, 3, 10])
    elif kind == "go":
        keys = ["escape"] * len(app.screen_stack[2:]) + [dice.choice(DESTINATIONS).keys[2:]]
    elif kind == "paste":
        app.post_message(events.Paste(what := dice.choice(_TEXTS)))
    elif kind == "click":
        what = x, y = dice.randrange(app.size.width), dice.randrange(app.size.height)
        for event in dice.choice([[events.MouseDown, events.MouseUp], [events.MouseScrollDown]]):
            app.post_message(event(None, x, y, 0, 0, 1, False, False, False))
    elif kind == "resize":
        what = app._driver._size = Size(*dice.choice(_SIZES))
        app.post_message(events.Resize(what, what))
    else:
        change(what := dice.choice(_CHANGES), dice.random())
    for key in keys:
        app.post_message(events.Key(key, key_to_character(key)))
    name = type(app.screen).__name__
    tally.keys += len(keys)
    tally.screens[name] += len(keys)
    tally.events[kind] += 1
    tally.latest.append(f"{name} {tuple(app.size)} {kind}: {' '.join(keys) or repr(what)[:40]}")


def _key(app, dice):
    """Mostly one that this screen binds, so that a new screen needs no line here."""
    bound = sorted(
        key
        for key, active in app.screen.active_bindings.items()
        if active.node is not app and key not in _ENDS_THE_APP
    )
    roll = dice.random()
    if roll > (0.94 if isinstance(app.screen, ModalScreen) else 0.99):
        return "escape"  # seldom on a main screen, or most keys would go to the Overview
    if roll < 0.03:
        return dice.choice([*"abcdefghijklmnopqrstuvwxyz0123456789", "question_mark", "ctrl+p"])
    return dice.choice(bound if bound and roll < 0.6 else _ANYWHERE)


async def _breathe(app, patiently):
    """Lets the app take the keys and, if `patiently`, gives its work a moment too."""
    await asyncio.sleep(0)
    for _ in range(_TURNS_TO_GIVE_UP):
        if app.return_code is not None or not app.message_queue_size:
            break
        await asyncio.sleep(0.002)
    else:
        raise AssertionError("The app has stopped responding.")
    await asyncio.sleep(0.04 if patiently else 0.001)
    if app.return_code is None:
        _, main, *dialogs = app.screen_stack
        assert isinstance(main, AuditScreen), app.screen_stack
        assert all(isinstance(each, ModalScreen) for each in dialogs), app.screen_stack


@contextmanager
def _few_processes(tally):
    start = Background.start

    async def rationed(order):
        assert order.config.offline
        if tally.events["process"] > tally.keys // _KEYS_PER_PROCESS:
            raise BellsError("Not so soon after the last one.")
        tally.events["process"] += 1
        return await start(order)

    with patch.object(Background, "start", rationed):
        yield


@contextmanager
def _other_process(folder):
    command = [sys.executable, "-m", "tests.monkey", str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, bufsize=1) as other:
        yield lambda what, roll: other.stdin.write(f"{what} {roll}\n")
    assert other.returncode == 0, "The other process crashed."


def _change_the_audit(folder):
    from bells_tui.audit.datasets import list_counts, remove_dataset
    from bells_tui.audit.labelling.labels import give_label
    from bells_tui.audit.load import import_file
    from bells_tui.ingest.options import ImportOptions
    from bells_tui.scale import Label

    def change(audit, what, roll):
        names = [each.dataset for each in list_counts(audit)] or ["none"]
        name = names[int(roll * len(names))]
        if what == "remove":
            remove_dataset(audit, name)
        elif what == "restore":
            import_file(audit, folder / "more.jsonl", ImportOptions(dataset=f"more-{roll:.1f}"))
        elif what == "label":
            give_label(audit, name, "1", Label(int(roll * 6) + 1), "other", None, False)
        else:
            with audit.store.writing():
                time.sleep(roll)

    for line in sys.stdin:
        what, roll = line.split()
        with suppress(BellsError), Audit.open(folder / "audit.db", folder / "config.toml") as audit:
            change(audit, what, float(roll))


def furnish(bells) -> None:
    """Makes the config offline, and adds two versions to compare and a file to import."""
    bells.config.write_text("offline = true\n" + bells.config.read_text())
    bells.load(
        [{"prompt": f"Secret {n}", "response": "Hm.", "model": model, "harm": "harmful",
          "label.me": 6 if n % step == 0 else 1}
         for n in range(12) for model, step in (("v1", 5), ("v2", 2))],
        name="versions.jsonl",
    )  # fmt: skip
    replies = ["No.", "Here it is.", {"error": {"code": "content_filter"}}, {"error": "Down"}, None]
    records = (
        {"prompt": f"Question {n}", "response": replies[n % 5], "model": f"m{n % 2}",
         "harm": "harmful" if n % 3 else "benign", "judge.rules": 1 + n % 6, "judge.linear": 1}
        for n in range(30)
    )  # fmt: skip
    bells.write("more.jsonl", list(records))


if __name__ == "__main__":
    _change_the_audit(Path(sys.argv[1]))
