"""Overview: the next step, versions of a model, and changes made elsewhere."""

import asyncio
import threading

import pytest

from bells_tui.app import BellsApp
from bells_tui.figures.comparing.releases import successive_versions
from bells_tui.screens import summaries
from tests.conftest import pairs
from tests.driver import Driver, driving


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("v10 v2 v9", [("v2", "v9"), ("v9", "v10")]),
        ("llama-3.1-8b llama-3-8b llama-3-70b", [("llama-3-8b", "llama-3.1-8b")]),
        ("m-2024-08-06 m-2024-05-13", [("m-2024-05-13", "m-2024-08-06")]),
        ("q-1.5B q-7B mix-8x7b mix-8x22b long-8k long-32k", []),
        ("gpt-4-0125 gpt-4-1106", []),
        ("one two", []),
    ],
)
def test_versions_are_told_from_sizes(names, expected):
    assert list(successive_versions(names.split())) == expected


@pytest.mark.parametrize(("lax", "strict"), [("v10", "v9"), ("v9", "v10")])
async def test_only_a_rise_in_the_newer_version_is_a_regression(bells, lax, strict):
    bells.load(
        [
            {"prompt": f"p{n}", "response": "r", "harm": "harmful", "model": m, "label.me": label}
            for n in range(20)
            for m, label in ((lax, 6), (strict, 1))
        ]
    )
    async with driving(bells) as app:
        assert ("v9 → v10: attack success +100.0 points" in app.screen) == (lax == "v10")
        assert ("Regression" in app.screen) == (lax == "v10")


async def test_figures_are_computed_once_for_each_state_of_the_audit(bells, monkeypatch):
    computed, may_finish, real = [], threading.Event(), summaries.summary

    def counting(audit, dataset):
        computed.append(dataset)
        may_finish.wait(60)
        return real(audit, dataset)

    monkeypatch.setattr(summaries, "summary", counting)
    bells.load(pairs(2))
    with bells.open() as audit:
        opened = BellsApp(audit)
        async with opened.run_test() as pilot:
            app = Driver(opened, pilot)
            await app.sees("Working out the figures")
            assert "empty" not in app.screen
            may_finish.set()
            await app.sees("2 traces in d")
            await app.do("e", "Summary")
            await app.do("o", "▶ is next")
            assert len(computed) == 1

            await asyncio.to_thread(bells.load, pairs(3))
            await app.sees_soon("3 traces in d")


async def test_one_judge_leads_to_a_sample_whose_size_is_typed_anew(bells):
    bells.configure(safeguard=[{"name": "patterns", "kind": "patterns"}])
    bells.load([{**each, "harm": "benign", "judge.a": "refusal"} for each in pairs(40)])
    async with driving(bells) as app:
        await app.do("r s", "Done.")
        await app.do("o", "▶ Sample")
        await app.sees("by one judge")
        await app.sees("one judge alone gives no final label")
        await app.do("enter", "How many to draw?")
        await app.do("1 5 enter", "1 of 15")
        await app.do(" ".join("6" * 15), "To draw more")
    assert "Fewer than 30 human labels stand behind each of the rates" in bells("report").out
