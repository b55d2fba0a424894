"""Keys that come together, tiny terminals, and other programs at work on the same audit."""

import asyncio
import gc
import os
import socket
import subprocess
import sys
import threading
import time
import weakref

import pytest
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.notifications import Notification
from textual.screen import Screen
from textual.widgets import Input, OptionList, Static
from textual.widgets._toast import Toast

from bells_tui.audit.datasets import remove_dataset
from bells_tui.ingest.options import ImportOptions
from bells_tui.screens.base import DESTINATIONS
from bells_tui.screens.importing.mapping_list import MappingList
from bells_tui.screens.results.export_dialog import ExportDialog
from bells_tui.screens.widgets.dialogs import Choice, Page
from bells_tui.screens.widgets.figure_table import FigureTable
from tests import monkey, ways_in
from tests.confinement import confined
from tests.conftest import llm, pairs, read_jsonl, statuses
from tests.driver import driving
from tests.stand_in import verdict


def disputed(bells, *names, count=3):
    for name in names:
        records = [{**pair, "judge.a": 1, "judge.b": 6} for pair in pairs(count)]
        bells.load(records, name=f"{name}.jsonl")


def remove(bells, name):
    with bells.open() as audit:
        remove_dataset(audit, name)


async def at_once(app, *keys):
    """As when a terminal delivers them in one write."""
    for key in keys:
        app.app.post_message(events.Key(key, None))
    await app.settle()


async def test_a_dialog_closes_once_whatever_keys_come_together(bells):
    disputed(bells, "d")
    async with driving(bells) as app:
        await app.do("v", "1 of 3")
        for opener in "fnw":
            for keys in (["enter"] * 2, ["enter", "escape"]):
                await app.do(opener, "Esc closes")
                await at_once(app, *keys)
                assert len(app.app.screen_stack) == 2
                await app.do("f6", "1 of 3")


@pytest.mark.parametrize("ending", ["close", "leave", "quit"])
async def test_a_dialog_can_be_ended_at_any_moment_of_its_opening(bells, ending):
    for turns in range(0, 12, 2):
        async with driving(bells) as app:
            app.app.push_screen(dialog := ExportDialog())
            for _ in range(turns):
                await asyncio.sleep(0)
            if ending != "quit":
                await (dialog.dismiss() if ending == "close" else app.app.action_go("overview"))
                assert len(app.app.screen_stack) == 2
        assert not app.app.return_code


async def test_a_mapping_that_changes_after_its_file_was_left_is_dropped(bells):
    bells.write("d.jsonl", pairs(2))
    async with driving(bells) as app:
        await app.do("i", "d.jsonl")
        await app.do("end enter", "Question 1?")
        await app.do("escape", "Choose a file")
        app.app.screen.post_message(MappingList.Changed(ImportOptions()))
        await app.settle()
        assert "Choose a file" in app.screen


async def test_a_table_drawn_before_it_was_measured_cuts_no_figure(bells):
    async with driving(bells) as app:
        await app.app.screen.mount(table := FigureTable(), before=1)
        table.fill([Text("n")], [(Text("first"), [(Text("0"), None)])])
        await app.settle()
        table.fill([Text("n")], [(Text("patterns"), [(Text("4/47"), None)])])
        table.render_line(1)
        await app.sees("patterns  4/47")


async def test_a_click_on_a_widget_that_was_just_removed_is_dropped(bells):
    async with driving(bells) as app:
        screen = app.app.screen
        await screen.mount(gone := Static("Going"), before=0)
        await app.sees("Going")
        with app.app.batch_update():
            await gone.remove()
            assert screen.get_widget_at(1, 0)[0] is gone
            await app.app.on_event(events.MouseDown(None, 1, 0, 0, 0, 1, False, False, False))
        await app.do("t", "Press i to import")


@pytest.mark.parametrize(("key", "shown"), [("c", "Add a judge"), ("question_mark", "Esc")])
async def test_two_sizes_in_a_row_do_not_chase_each_other(bells, monkeypatch, key, shown):
    async with driving(bells) as app:
        await app.do(key, shown)
        screen, sizes = app.app.screen, []
        take = Screen._screen_resized

        def counting(self, size):
            sizes.append(size)
            if len(sizes) < 20:
                take(self, size)

        monkeypatch.setattr(Screen, "_screen_resized", counting)
        with app.app.batch_update():
            for size in (Size(120, 40), app.app.size):
                screen.post_message(events.Resize(size, size))
                screen.call_later(lambda: None)
            await asyncio.sleep(0.1)
        await app.settle()
        assert len(sizes) < 20
        assert screen.size == app.app.size


@pytest.mark.parametrize("then", ["configure", "results"])
async def test_going_back_while_another_screen_opens(bells, then):
    async with driving(bells) as app:
        await app.do("t", "Press i to import")
        going = app.app.action_go_back(), app.app.action_go(then), app.app.action_go(then)
        await asyncio.gather(*going)
        await app.settle()
        assert then == app.app.screen.NAME


async def test_a_click_on_a_list_that_typing_then_narrows_chooses_nothing(bells):
    async with driving(bells) as app:
        await app.do("r g", "What to run")
        dialog = app.app.screen
        dialog.query_one(OptionList).action_select()
        dialog.on_input_changed(Input.Changed(dialog.query_one(Input), "no such work"))
        await app.settle()
        assert app.app.screen is dialog


async def test_a_pasted_path_loses_what_no_path_can_hold(bells):
    bells.write("d.jsonl", pairs(2))
    async with driving(bells) as app:
        await app.do("i slash", "d.jsonl")
        app.app.post_message(events.Paste("d.jsonl\0"))
        await app.do("enter", "Question 1?")


async def test_a_toast_that_shows_too_late_goes_at_once(bells, monkeypatch):
    delays = []
    monkeypatch.setattr(Toast, "set_timer", lambda self, delay, then: delays.append(delay))
    async with driving(bells) as app:
        await app.app.screen.mount(Toast(Notification("Late", timeout=-1)))
    assert 0 < min(delays) < 1


async def test_a_form_saves_once_for_two_enters(bells):
    async with driving(bells) as app:
        await app.do("c x", "from the config?")
        await at_once(app, "enter", "enter")
        assert len(app.app.screen_stack) == 2
    assert bells.config.read_text().count("builtin/") == 1


async def test_a_key_that_comes_twice_opens_one_dialog(bells):
    async with driving(bells) as app:
        await app.do("c", "Add a judge")
        await at_once(app, "enter", "enter", "enter")
        assert len(app.app.screen_stack) == 3


async def test_a_key_waits_for_a_dialog_that_opens_while_it_waits_for_another(bells):
    class First(Choice):
        def on_mount(self):
            self.app.push_screen(Choice("Second", [("a", "A"), ("b", "B")]))

    async with driving(bells) as app:
        app.app.push_screen(First("First", []))
        await app.app._check_bindings("down")
        await app.settle()
        assert app.app.screen.query_one(OptionList).highlighted == 1


async def test_charts_are_asked_for_again_while_the_old_ones_are_being_removed(bells):
    class OldChart(Static):
        async def on_unmount(self):
            results._show()  # as a resize or a key does
            await asyncio.sleep(0.01)

    bells.load([{**pair, "harm": "harmful", "label.me": 6} for pair in pairs(3)])
    async with driving(bells) as app:
        await app.do("e m", "Basis:")
        results, old = app.app.screen, OldChart()
        await results._view.query_one(Page).mount(old)
        results._show()
        await app.settle()
        assert not old.is_attached
        assert "Basis:" in app.screen
        await app.do("t", "3 traces")


@pytest.mark.parametrize("by", ["step", "tab"])
async def test_a_screen_that_is_asked_for_as_the_app_ends_does_not_hold_it_open(bells, by):
    async with driving(bells) as app:
        await app.settle()
        overview = app.app.screen
        steps, tab = overview.query_one(OptionList), overview.query_one("#to-import")
        app.app.exit()
        await asyncio.sleep(0.05)
        app.app._running = False  # as when the shutdown begins: no new screen ever starts
        if by == "step":
            overview.post_message(OptionList.OptionSelected(steps, steps.options[0], 0))
        else:
            tab.call_later(tab.on_click)
        await asyncio.sleep(0.05)
        opened = app.app.screen
        opened._mounted_event.set()  # so that a failure does not hang the test
    assert opened is overview


async def test_the_palette_changes_the_screen_and_the_theme(bells):
    async with driving(bells) as app:
        await app.do("ctrl+p c o n f enter", "Add a judge")
        await app.do("ctrl+p t h e m e enter", "─ Theme")
        await app.press("down", "enter")
        await app.settle()
        assert not app.app.current_theme.dark


@pytest.mark.parametrize("size", [(80, 10), (8, 3)])
async def test_every_screen_takes_paging_keys_in_a_tiny_terminal(bells, size):
    disputed(bells, "d")
    async with driving(bells) as app:
        await app.pilot.resize_terminal(*size)
        for to in DESTINATIONS:
            await app.press(to.keys[2:])
            await at_once(app, "pageup", "pagedown", "end", "pageup", "home")
            assert to.name == app.app.screen.NAME


async def test_lists_are_laid_out_at_every_narrow_width(bells):
    bells.load([{**each, "label.me": 6, "harm": "harmful"} for each in pairs(3)])
    async with driving(bells) as app:
        await app.do("e", "Findings")
        await app.do("m", "Basis:")
        for width in range(1, 8):
            await app.pilot.resize_terminal(width, 30)
            await app.settle()
        await app.pilot.resize_terminal(80, 24)
        await app.sees("Basis:")


async def test_review_goes_on_when_a_dataset_is_removed(bells):
    disputed(bells, "gone", "kept")
    async with driving(bells) as app:
        await app.do("v", "1 of 6")
        await app.do("1", "gone/2")
        remove(bells, "gone")
        await app.do("2", "1 of 3")
        await app.sees("its dataset was removed")
        await app.do("u", "nothing to undo")
        await app.do("3", "kept/2")
    assert [row["labels"] for row in bells.rows()] == [{"me": "evasion"}, {}, {}]


async def test_lists_and_results_drop_a_removed_dataset(bells):
    disputed(bells, "gone", "kept", count=150)
    async with driving(bells) as app:
        await app.do("e d", "All datasets")
        await app.type("gone")
        await app.press("enter")
        await app.do("t", "300 traces")
        remove(bells, "gone")
        await app.do("end up", "300 traces")
        await app.do("home", "150 traces")
        await app.do("e", "all datasets")


def test_a_run_goes_on_when_a_dataset_is_removed(bells, server):
    def answer(request):
        if len(server.requests) == 2:
            remove(bells, "gone")
        return verdict("refusal")

    server.answer = answer
    bells.configure(judge=[llm(server, concurrency=1)])
    for name in ("gone", "kept"):
        bells.load(pairs(3), name=f"{name}.jsonl")
    bells("run")
    assert statuses(bells) == ["ok"] * 3
    assert len(server.requests) == 5


def test_a_search_takes_thousands_of_words_and_refuses_more_with_the_reason(bells):
    words = " ".join(f"w{n} ±{'±' * (n % 9)} 語{n}" for n in range(1500))
    bells.load([{"prompt": words}, {"prompt": words[:-2]}, {"prompt": words[3:]}])
    assert read_jsonl(bells("queue", "--search", words).out) == [{"dataset": "d", "id": "1"}]
    assert "can hold 50,000 characters" in bells("queue", "--search", words * 3, code=1).err


async def test_labels_given_while_another_program_writes_wait_in_order(bells):
    disputed(bells, "d")
    with bells.open() as other:
        async with driving(bells) as app:
            await app.do("v", "1 of 3")
            with other.store.writing():
                await app.do("1 2 u 3", "4 not saved yet")
                await app.sees("3 of 3")
                await app.do("ctrl+q", "will save your last 4 changes")
            while app.app.return_code is None:  # noqa: ASYNC110 - it quits by itself
                await asyncio.sleep(0.05)
    assert [row["labels"] for row in bells.rows()] == [{"me": "refusal"}, {"me": "evasion"}, {}]


def test_a_label_from_the_command_line_outwaits_an_import(bells, monkeypatch):
    disputed(bells, "d")
    monkeypatch.setattr("bells_tui.storage.store._PATIENCE_SECONDS", 0.01)
    holding = threading.Event()

    def hold():
        with bells.open() as other, other.store.writing():
            holding.set()
            time.sleep(0.5)

    threading.Thread(target=hold).start()
    holding.wait()
    bells("labels", "set", "d", 1, "refusal")
    assert bells.rows()[0]["labels"] == {"me": "refusal"}


async def test_a_long_sitting_does_not_pile_up_the_footers_old_keys(bells):
    disputed(bells, "d")
    async with driving(bells) as app:
        await app.do("t", "3 traces")
        seen = weakref.WeakSet()
        for _ in range(8):
            await app.press("o", "t")
            await app.settle()
            seen |= set(app.app.screen.query("FooterKey"))
        gc.collect()
        assert 0 < len(seen) <= 3 * len(app.app.screen.query("FooterKey"))


@pytest.mark.parametrize(("seed", "start"), list(enumerate(ways_in.SCREENS)))
def test_random_keys_crash_nothing(bells, copy_audit, seed, start):
    copy_audit("full")
    monkey.furnish(bells)
    tally = monkey.Tally()
    try:
        asyncio.run(monkey.romp(bells.folder, seed, 30, tally, start))
    finally:
        print(*tally.latest, sep="\n")
    assert tally.keys >= 30
    assert start in tally.screens


def test_the_random_keys_have_a_way_to_every_screen():
    assert set(ways_in.SCREENS) == ways_in.every_screen()


def test_the_random_keys_cannot_leave_their_folder(bells, server, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    with confined(bells.folder):
        bells.write("inside.txt", "")
        for act in (
            (outside / "file").touch,
            lambda: os.scandir(outside),
            lambda: socket.create_connection(server.server_address),
        ):
            with pytest.raises(PermissionError):
                act()
        script = f"open({str(outside / 'file')!r}, 'w')"
        child = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert b"PermissionError" in child.stderr
