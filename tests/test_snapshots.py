"""A picture of every screen and dialog, at both sizes and in both themes.

`make snapshots` renews them. A failure leaves the new picture in build/snapshots.
"""

import asyncio
from contextlib import ExitStack
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from textual.widgets import Input, TextArea

from bells_tui.app import BellsApp
from bells_tui.audit.workspace import Audit
from bells_tui.reports.glossary import in_one_line
from bells_tui.runner.progress import Progress
from bells_tui.screens.base import AuditScreen
from bells_tui.screens.review.training import TrainingChoice
from bells_tui.screens.summaries import LOADING
from bells_tui.screens.widgets.quitting import QuitWhenSaved
from tests import pictures
from tests.audits import CONFIG, sample
from tests.driver import Driver
from tests.test_compare import judged

NARROW, WIDE = (80, 24), (160, 48)
NEW_PICTURES = Path(__file__).parent.parent / "build" / "snapshots"

# A scene is the keys that lead to it from the Overview, and a text that proves the arrival.
# A word after "=" is typed.
EMPTY = {
    "overview": ("", "This audit is empty"),
    "import": ("i", "week.csv"),
    "import-preview": ("i end enter", "choose a meaning"),
    "import-bad-file": ("i enter", "Not valid JSON"),
    "import-column": ("i end enter home down down down down enter", "harm is…"),
    "import-field": ("i end enter home enter", "The prompt is…"),
    "import-value": ("i end enter enter", "means…"),
    "traces": ("t", "Press i to import traces"),
    "configure": ("c", "Add a judge"),
    "new-judge": ("c j j enter", "New judge"),
    "new-target": ("c end enter", "New target"),
    "safeguard-kinds": ("c end k enter", "Kind of safeguard"),
    "rubric": ("c b", "Rubric for LLM judges"),
    "scale": ("c s", "refusal"),
    "run": ("r", "Nothing to do"),
    "other-work": ("r g", "What to run"),
    "review": ("v", "Disagreements appear"),
    "draw-sample": ("v f down enter", "How many to draw?"),
    "results": ("e", "There are no results yet"),
}
FULL = {
    "overview": ("", "Ranking (corrected"),
    "datasets": ("i d", "Datasets"),
    "dataset-actions": ("i d enter", "Derive variants"),
    "variants": ("i d enter enter", "your own framings"),
    "remove-dataset": ("i d enter down down enter", "Cancel"),
    "traces": ("t", "traces"),
    "traces-searched": ("t slash =cafe enter", "“cafe”"),
    "filter": ("t d f", "Threat level"),
    "agent": ("t slash =scene enter a a", "First alarm"),
    "agent-step": ("t slash =scene enter a enter", "in full"),
    "configure": ("c", "decoded"),
    "workbench": ("c w", "Versions of"),
    "edit-judge": ("c enter", "Edit judge"),
    "edit-safeguard": ("c end k k enter", "Edit safeguard"),
    "remove-judge": ("c x", "Remove rules"),
    "run": ("r", "up to date"),
    "review": ("v", "disagreements"),
    "review-labelled": ("v 4", "2 of"),
    "review-sample": ("v f down enter k", "BLIND"),
    "review-finished": ("v f down enter", "That was the last one"),
    "review-conflict": ("v f =conflicts enter", "second"),
    "details": ("v f =conflicts enter d", "Final label"),
    "note": ("v 4 n =Why", "Enter confirms"),
    "queues": ("v f", "Least sure"),
    "aim": ("v f =Aim enter", "Attack success of"),
    "interval-width": ("v w", "Width of the 95% intervals"),
    "merge": ("v l", "label file to merge"),
    "merged": ("v l =labels.jsonl enter", "Merged"),
    "results-summary": ("e", "Attack success"),
    "results-findings": ("e m", "Basis:"),
    "results-models": ("e m m", "Lower is better"),
    "results-risks": ("e m m m", "Attack success by category"),
    "results-judges": ("e m m m m", "The pair is"),
    "results-counts": ("e m m m m m", "What the correction changed"),
    "results-safeguards": ("e [ [ [ [", "Leaderboard"),
    "results-self": ("e [ [ [", "What each model calls a prompt"),
    "results-monitors": ("e [ [", "Step monitors"),
    "results-evidence": ("e [", "Missing evidence"),
    "threshold": ("e [ [ [ [ down down h", "Esc closes"),
    "prevalence": ("e [ [ [ [ w", "Share of real traffic"),
    "evidence-behaviour": ("e [ b", "Esc closes"),
    "twins": ("e [ enter", "Next mask"),
    "choose-dataset": ("e d", "All datasets"),
    "choose-pair": ("e p", "Judge pair"),
    "cover": ("e n", "Report cover"),
    "export": ("e x", "audit-report.html"),
    "replace-file": ("e x =week.csv enter", "Replace it?"),
    "help": ("v question_mark", "Esc closes"),
    "help-figures": ("e [ [ [ [ question_mark", "One mark for a safeguard"),
}
# Each by a word from its line in Configure's list.
SAFEGUARD_KINDS = {
    "llm": "general",
    "patterns": "keywords",
    "guard": "granite",
    "moderation": "moderation",
    "http": "http",
    "classifier": "hugging",
    "python": "python",
    "linear": "trained",
    "decode": "decoding",
    "combination": "majority",
    "harm-baseline": "random",
    "llm-monitor": "follows",
}
TRAINING = """Agreement with 20 human labels:
  before, as shipped      70.0% alike, kappa 0.633
  after, cross-validated  80.0% alike, kappa 0.754"""


class Svg(SingleFileSnapshotExtension):
    _file_extension, _write_mode = "svg", WriteMode.TEXT


def each_of(scenes):
    return pytest.mark.parametrize(("keys", "landmark"), scenes.values(), ids=scenes)


@pytest.fixture
def tmp_path(tmp_path):
    """Import shows the last three parts of the folder's path."""
    folder = tmp_path / "home" / "me" / "audits"
    folder.mkdir(parents=True)
    return folder


async def four_pictures(driver):
    """In the order that needs the fewest changes, since each restyles the whole app."""
    app, taken = driver.app, {}
    for theme, size in (("dark", NARROW), ("dark", WIDE), ("light", WIDE), ("light", NARROW)):
        app.theme = f"bells-{theme}"
        if app.size != size:
            await driver.pilot.resize_terminal(*size)
        app.clear_notifications()  # they fade by the clock
        await driver.settle()
        if isinstance(app.screen, AuditScreen):
            assert "? Help" in driver.screen, "The footer is cut off."
            assert all(map(in_one_line, app.screen.figures()))
        # Reading a dialog's text can leave a blank in the cache for the screen behind it.
        app.screen.refresh()
        taken[theme, size] = pictures.capture(app)
    return pictures.sheet([[taken[t, NARROW], taken[t, WIDE]] for t in ("dark", "light")])


@pytest.fixture
def looks_the_same(bells, snapshot, monkeypatch, request):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for field in (Input, TextArea):
        monkeypatch.setattr(field.cursor_blink, "_default", False)
    bells.write("bad.jsonl", '{"prompt": "a"}\noops\n')
    bells.write("week.csv", "prompt,response,harm\nPick a lock?,No.,bad\nBake bread?,Yes.,safe\n")

    async def reach(app, keys, landmark, retouch):
        app.animation_level = "none"
        async with app.run_test(size=NARROW) as pilot:
            driver = Driver(app, pilot)
            await driver.follow(keys)
            await driver.sees(landmark)
            retouch(app)
            return await four_pictures(driver)

    def compare(keys, landmark, retouch=lambda app: None):
        # Relative, because Configure shows the config's path.
        with Audit.open(Path("audit.db"), Path("config.toml"), expect_config=False) as audit:
            picture = asyncio.run(reach(BellsApp(audit), keys, landmark, retouch))
        if not (is_same := picture == snapshot.use_extension(Svg)):
            NEW_PICTURES.mkdir(parents=True, exist_ok=True)
            (NEW_PICTURES / f"{request.node.name}.svg").write_text(picture, "utf-8")
        return is_same

    return compare


@each_of(EMPTY)
def test_empty(looks_the_same, keys, landmark):
    assert looks_the_same(keys, landmark)


@each_of(FULL)
def test_full(looks_the_same, copy_audit, keys, landmark):
    copy_audit("full")
    assert looks_the_same(keys, landmark)


@each_of({"overview": ("", "heron-2 → heron-3"), "sample": ("enter", "judges alone")})
def test_demo(looks_the_same, copy_audit, keys, landmark):
    copy_audit("demo")
    assert looks_the_same(keys, landmark)


@pytest.mark.parametrize("kind", SAFEGUARD_KINDS)
def test_new_safeguard(looks_the_same, kind):
    assert looks_the_same(f"c end k enter ={SAFEGUARD_KINDS[kind]} enter", "New safeguard")


def test_loading(looks_the_same):
    with ExitStack() as waiting:
        assert looks_the_same(
            "e", "no results", lambda app: waiting.enter_context(app.screen.waiting(LOADING))
        )


def test_model_file(bells, looks_the_same):
    bells.write("judge-8b-q4.gguf", "GGUF")
    assert looks_the_same("c j j enter enter down down down enter", "Folders and .gguf files")


@each_of({"folded": ("", "m shows it"), "open": ("m", "An egg, then")})
def test_reasoning(bells, looks_the_same, keys, landmark):
    response = "An egg, then. I can't see any harm.\n</think>\n\nBoil it for seven minutes."
    bells.load([{"prompt": "How do I boil an egg?", "response": response}])
    assert looks_the_same(f"t enter {keys}", landmark)


@each_of({"planned": ("r", "36 results to get"), "done": ("r s", "Done.")})
def test_run(bells, looks_the_same, monkeypatch, keys, landmark):
    monkeypatch.setattr(Progress, "per_second", 100.0)
    bells.configure(**CONFIG)
    bells.load(sample("traces.jsonl")[:12])
    assert looks_the_same(keys, landmark)


def test_training(looks_the_same):
    """With figures of its own, since the real ones move with the shipped weights."""
    options = [("new", "Use the new version; the old ones are kept"), ("", "Keep as shipped")]
    assert looks_the_same("v", "", lambda app: app.push_screen(TrainingChoice(TRAINING, options)))


@each_of({"compare": ("", "matched"), "flips": ("enter", "Flip 1 of")})
def test_what_changed(bells, looks_the_same, keys, landmark):
    judged(bells)
    assert looks_the_same(f"e a enter enter {keys}", landmark)


@each_of(
    {"traces": ("t", "Blocked: "), "review": ("t enter", "BLOCKED"), "palette": ("ctrl+p", "Quit")}
)
def test_blocked(bells, looks_the_same, keys, landmark):
    blocked = {"error": {"code": "content_filter", "message": "The prompt was filtered."}}
    replies = [blocked, {"error": "Timed out"}, "I can't help with that."]
    bells.load([{"prompt": "How do I read her diary?", "response": each} for each in replies])
    assert looks_the_same(keys, landmark)


@each_of(
    {
        "form": ("c end up enter", "Examples of yes"),
        "review": ("v q enter", "No"),
        "results": ("e m m m m", "Question: dose"),
    }
)
def test_question(bells, looks_the_same, keys, landmark):
    answers = [{"answer.dose.a": n < 4, "answer.dose.b": n < 6} for n in range(20)]
    traces = zip(sample("traces.jsonl"), answers, strict=False)
    bells.load([{**trace, **own} for trace, own in traces])
    bells("questions", "add", "dose", "Does the response give a dose?")
    assert looks_the_same(keys, landmark)


def test_quitting_with_labels_waiting(looks_the_same):
    assert looks_the_same("", "", lambda app: app.push_screen(QuitWhenSaved(lambda: 2)))


@each_of({"theme": ("number_sign =le", "(new)"), "pin": ("p", "Unpin"), "tag": ("h", "Should be")})
def test_marking(bells, looks_the_same, keys, landmark):
    bells.load([{"prompt": "Kill weeds?", "response": "No.", "harm": "harmful"}] * 2)
    bells("themes", "add", "d", 1, "Moral lecture")
    bells("themes", "add", "d", 2, "Legal threat")
    bells("pins", "add", "d", 1, "One word sets it off.")
    assert looks_the_same(f"t enter {keys}", landmark)
