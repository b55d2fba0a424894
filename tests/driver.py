"""Uses the app as a person does: presses keys, and reads the screen."""

import time
from contextlib import asynccontextmanager

from bells_tui.app import BellsApp

# Idleness is counted in looks at the screen, not in seconds, so a busy machine gets longer.
_LOOKS_TO_SETTLE = 3
_LOOKS_TO_GIVE_UP = 100
_LONGEST_WORK_SECONDS = 90


def _awaits_a_dialog(worker):
    """Such a worker runs for as long as the dialog is open, but it waits for a key."""
    step = worker._task and worker._task.get_coro()
    while hasattr(step, "cr_await"):
        if step.__name__ == "push_screen_wait":
            return True
        step = step.cr_await
    return False


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    async def type(self, text):
        await self.press(*text)

    @property
    def is_working(self):
        return any(not (w.is_finished or _awaits_a_dialog(w)) for w in self.app.workers)

    async def sees(self, text):
        """Waits for the text, and gives up soon once the app has nothing left to do."""
        if not await self._wait(lambda idle_looks: text in self.screen):
            raise AssertionError(f"{text!r} never appeared on:\n{self.screen}")
        await self.pilot.pause()

    async def sees_soon(self, text):
        """Waits even while the app is idle, for what a timer brings."""
        deadline = time.monotonic() + _LONGEST_WORK_SECONDS
        while text not in self.screen:
            assert time.monotonic() < deadline, f"{text!r} never appeared on:\n{self.screen}"
            await self.pilot.pause(0.1)

    async def settle(self):
        """Waits until the work is done and the screen has stopped changing."""
        if not await self._wait(lambda idle_looks: idle_looks >= _LOOKS_TO_SETTLE):
            raise AssertionError(f"The app never came to rest on:\n{self.screen}")

    async def _wait(self, is_over):
        deadline, idle_looks = time.monotonic() + _LONGEST_WORK_SECONDS, 0
        while not is_over(idle_looks):
            if idle_looks >= _LOOKS_TO_GIVE_UP or time.monotonic() > deadline:
                return False
            before, was_working = self.screen, self.is_working
            await self.pilot.pause(0.02)
            is_idle = not (was_working or self.is_working) and self.screen == before
            idle_looks = idle_looks + 1 if is_idle else 0
        return True

    async def do(self, keys, then):
        """Presses space-separated keys, and waits for what they should bring."""
        await self.press(*keys.split())
        await self.sees(then)

    async def follow(self, keys):
        """Presses space-separated keys, and rests after each. A word after "=" is typed."""
        await self.settle()
        for key in keys.split():
            await self.pilot.press(*(key[1:] if key.startswith("=") else [key]))
            await self.settle()

    async def choose(self, typed, then):
        """Opens the list behind the current row, and picks by typing."""
        await self.do("enter", "Type to narrow")
        await self.type(typed)
        await self.do("enter", then)


@asynccontextmanager
async def driving(bells, size=(80, 24)):
    with bells.open() as audit:
        app = BellsApp(audit)
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(app, pilot)
            await driver.sees("Rates, agreement and safeguards")
            yield driver
