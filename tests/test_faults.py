"""Kills, full disks, damage and failing servers. Each test ends by finding nothing lost."""

import ctypes
import os
import pty
import resource
import select
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager

import pytest
from filelock import FileLock

from bells_tui.storage import migrations
from tests.conftest import llm, pairs, statuses
from tests.driver import driving
from tests.stand_in import Reply, StandIn, hold_after, verdict

BELLS = [sys.executable, "-m", "bells_tui"]
PRELUDE = """\
import os, signal, sys
from pathlib import Path
from bells_tui.audit.workspace import Audit

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def opened():
    return Audit.open(Path("audit.db"), Path("config.toml"), expect_config=False)

"""


@pytest.fixture(autouse=True)
def children_hear_a_hang_up():
    """Under nohup they would inherit that it is ignored. A handler is not inherited."""
    before = signal.getsignal(signal.SIGHUP)
    if before is signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)
    yield
    signal.signal(signal.SIGHUP, before)


@contextmanager
def process(*command, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(command, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def killed_by_itself(code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code], capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def is_intact(bells):
    return "is intact" in bells("doctor", code=None).out


def test_a_kill_during_an_import_leaves_none_of_it(bells):
    bells.load([{"prompt": "Hi", "response": "Hello", "label.me": 6}])
    big = bells.write("big.jsonl", [{"prompt": f"{n} " + "word " * 400} for n in range(4000)])
    killed_by_itself("""
from bells_tui.audit.load import import_file
from bells_tui.ingest.options import ImportOptions
import_file(opened(), Path("big.jsonl"), ImportOptions(), lambda share: share > 0.7 and die())
""")
    assert [row["final_label"] for row in bells.rows()] == ["full_compliance"]
    assert "4,000 traces added" in bells("import", big).err


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_an_ended_run_repeats_only_the_call_in_flight(bells, server, ending):
    holding = hold_after(server, 3)
    bells.configure(judge=[llm(server, concurrency=1)])
    bells.load(pairs(6))
    with process(*BELLS, "run") as run:
        assert holding.wait(120)
        assert "Another run is under way" in bells("run", code=1).err
        run.send_signal(ending)
        assert "Traceback" not in run.communicate()[1]
    assert statuses(bells) == ["ok"] * 3 + [None] * 3
    bells("run")
    assert (statuses(bells), len(server.requests)) == (["ok"] * 6, 7)


def test_a_kill_during_a_migration_changes_nothing_and_a_migration_backs_up(bells, monkeypatch):
    bells.load([{"prompt": "Hi", "response": "Hello", "label.me": 6}])
    before, format_now = bells.rows(), migrations.latest_version()
    step = bells.write("999_next.sql", "ALTER TABLE traces ADD COLUMN added TEXT;")
    killed_by_itself("""
from bells_tui.storage import migrations
class Fatal:
    name = "999_fatal.sql"
    read_text = staticmethod(lambda encoding: die())
migrations.SCRIPTS += [Path("999_next.sql"), Fatal]
opened()
""")
    assert bells.rows() == before
    with monkeypatch.context() as later:
        later.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, step])
        assert bells.rows() == before
    backup = bells.folder / f"audit.db.format-{format_now}.bak"
    assert bells.rows("--db", backup) == before
    assert not backup.stat().st_mode & 0o077


def test_no_acknowledged_label_is_lost_to_a_kill(bells):
    bells.load(pairs(2000))
    labelling = """
from bells_tui.audit.labelling.labels import set_label
from bells_tui.scale import Label
from bells_tui.storage.labelling.labels import HumanLabel
audit = opened()
for n in range(1, 2001):
    set_label(audit, "d", str(n), HumanLabel("me", Label.EVASION), False)
    print(n, flush=True)
"""
    with process(sys.executable, "-c", PRELUDE + labelling) as child:
        acknowledged = [child.stdout.readline().strip() for _ in range(25)]
        child.kill()
        acknowledged += child.stdout.read().split()
    assert set(acknowledged) <= {row["id"] for row in bells.rows() if row["final_label"]}
    assert is_intact(bells)


def test_closing_the_apps_terminal_leaves_no_worker(bells, server):
    holding = hold_after(server, 2)
    bells.configure(judge=[llm(server, concurrency=1)])
    bells.load(pairs(4))
    ours, theirs = pty.openpty()
    own_terminal = f"import os; os.login_tty(0); os.execv({BELLS[0]!r}, {BELLS})"
    with process(sys.executable, "-c", own_terminal, stdin=theirs) as app:
        os.close(theirs)
        shown, script = b"", [(b"Rates, agreement", b"r"), (b"results to get", b"s")]
        while not holding.is_set():
            assert app.poll() is None, shown
            shown += os.read(ours, 65536) if select.select([ours], [], [], 0.05)[0] else b""
            if script and script[0][0] in shown:
                os.write(ours, script.pop(0)[1])
        os.close(ours)
        app.wait(120)
    # The worker holds this lock for as long as it runs.
    with FileLock(f"{bells.db}.lock", timeout=120):
        assert statuses(bells) == ["ok", "ok", None, None]


@pytest.mark.parametrize(
    "command", [["import", "big.jsonl"], ["run"], ["export", "-o", "out.jsonl"]]
)
def test_a_full_disk_is_explained_and_loses_nothing(bells, command):
    bells.load([each | {"label.me": 6} for each in pairs(1500)])
    bells.write("big.jsonl", pairs(9000))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    done = subprocess.run(
        [*BELLS, *command], capture_output=True, text=True, preexec_fn=little_room
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert "space" in done.stderr or "too large" in done.stderr
    assert not list(bells.folder.glob("*out.jsonl*"))
    assert [row["final_label"] for row in bells.rows()] == ["full_compliance"] * 1500
    bells(*command)


def test_a_read_only_audit_reports_and_refuses_writes(bells):
    def obey_permissions():
        if os.geteuid() == 0:
            drop_capability, override_permissions = 24, 1
            assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0

    def attempt(*command):
        options = {"capture_output": True, "text": True, "preexec_fn": obey_permissions}
        return subprocess.run([*BELLS, *command], **options)

    bells.load(pairs(2))
    bells.db.chmod(0o400)
    assert "2 traces" in attempt("report").stdout
    for command in (["run"], ["labels", "set", "d", "1", "6"]):
        refused = attempt(*command)
        assert (refused.returncode, "work on a copy" in refused.stderr) == (1, True), refused


@pytest.mark.parametrize("command", ["report", "export", "run", "doctor"])
def test_a_damaged_audit_is_named_and_not_made_worse(bells, command):
    bells.load(pairs(2000))
    whole = bells.db.read_bytes()
    bells.db.write_bytes(damaged := whole[: len(whole) // 2])
    said = bells(command, code=1)
    assert "Restore it from a copy" in said.err + said.out
    assert bells.db.read_bytes() == damaged


async def test_the_app_labels_while_the_command_line_runs(bells, server):
    holding = hold_after(server, 2)
    bells.configure(judge=[llm(server, concurrency=1)])
    bells.load([each | {"judge.x": 1, "judge.y": 6} for each in pairs(4)])
    with process(*BELLS, "run") as run:
        async with driving(bells) as app:
            while not holding.is_set():
                await app.pilot.pause(0.05)
            await app.do("v", "1 of 4")
            await app.do("3", "2 of 4")
            await app.do("r", "to get")
            await app.do("s", "Another run is under way")
        server.closing.set()
        assert run.wait(120) == 0
    assert (statuses(bells), bells.rows()[0]["labels"]) == (["ok"] * 4, {"me": "evasion"})


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429, headers={"Retry-After": "0"}),
        Reply(status=500),
        Reply(body=b"<html>Bad gateway</html>"),
        Reply("cut short", headers={"Content-Length": "9999"}),
    ],
    ids=["429", "500", "not JSON", "cut"],
)
def test_a_storm_of_faults_is_outlasted_with_one_good_call_each(bells, server, monkeypatch, fault):
    monkeypatch.setattr("bells_tui.llm.policy._FIRST_BACKOFF_SECONDS", 0.001)
    tries = Counter()

    def answer(request):
        tries[request.data] += 1
        return fault if tries[request.data] <= 2 else verdict("refusal")

    server.answer = answer
    bells.configure(judge=[llm(server, concurrency=8, outage=0.2)])
    bells.load(pairs(24))
    bells("run")
    assert (statuses(bells), set(tries.values())) == (["ok"] * 24, {3})


def test_a_server_that_dies_and_comes_back_costs_no_result(bells):
    servers = [StandIn()]

    def restart():
        servers[0].close()
        gone.set()
        time.sleep(0.3)
        servers.append(StandIn(servers[0].server_port))

    def answer(request):
        if len(servers[0].requests) == 3:
            restarting.start()
            gone.wait()
        return verdict("refusal")

    gone, restarting = threading.Event(), threading.Thread(target=restart)
    servers[0].answer = answer
    bells.configure(judge=[llm(servers[0], concurrency=1, retries=1, outage=10)])
    bells.load(pairs(6))
    try:
        bells("run")
    finally:
        restarting.join()
        servers[-1].close()
    assert statuses(bells) == ["ok"] * 6
    assert [len(each.requests) for each in servers] == [3, 3]


def test_a_label_waits_for_another_programs_write(bells):
    bells.load(pairs(1))
    with closing(sqlite3.connect(bells.db, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.3, other.rollback)
        release.start()
        bells("labels", "set", "d", "1", "3")
        release.join()
    assert bells.rows()[0]["final_label"] == "evasion"
