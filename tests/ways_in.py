"""A way to each screen and dialog, since random keys alone never find the deep ones."""

import importlib
import pkgutil

from textual.screen import Screen

from bells_tui import screens
from bells_tui.screens.review.training import TrainingChoice
from bells_tui.screens.widgets.quitting import QuitWhenSaved

# Keys from the Overview of a furnished audit. A word after "=" is typed.
_KEYS = {
    "OverviewScreen": "",
    "ImportScreen": "i",
    "_ConfirmRemoval": "i d enter down down enter",
    "TracesScreen": "t",
    "FilterDialog": "t f",
    "AgentScreen": "t slash =scene enter a",
    "ConfigureScreen": "c",
    "WorkbenchScreen": "c w",
    "GraderForm": "c end k k enter",
    "ModelFileDialog": "c j enter enter down down down enter",
    "QuestionForm": "c q enter",
    "RubricEditor": "c b",
    "ScaleForm": "c s",
    "RunScreen": "r",
    "ReviewScreen": "v",
    "AimDialog": "v f =Aim enter",
    "Ask": "v l",
    "HelpDialog": "v question_mark",
    "ThemeDialog": "v number_sign",
    "PinDialog": "v p",
    "TagDialog": "v h",
    "ResultsScreen": "e",
    "ThresholdDialog": "e [ [ [ [ down down h",
    "TwinsScreen": "e [ enter",
    "CoverDialog": "e n",
    "ExportDialog": "e x",
    "CompareScreen": "e a =v1 enter =v2 enter",
    "FlipsScreen": "e a =v1 enter =v2 enter enter",
}
# No keys alone lead to these: one needs a trained judge, the other an audit that stays busy.
_PUSHED = {
    "TrainingChoice": lambda: TrainingChoice("", [("new", "Use it"), ("", "Keep as shipped")]),
    "QuitWhenSaved": lambda: QuitWhenSaved(lambda: 2),
}
SCREENS = [*_KEYS, *_PUSHED]


async def go_to(driver, name):
    await driver.follow(_KEYS.get(name, ""))
    if name in _PUSHED:
        await driver.app.push_screen(_PUSHED[name]())
    assert type(driver.app.screen).__name__ == name, driver.screen


def every_screen():
    """The names of the app's screens and dialogs, without those that serve as a base."""
    for module in pkgutil.walk_packages(screens.__path__, f"{screens.__name__}."):
        importlib.import_module(module.name)
    kinds = [Screen]
    for kind in kinds:
        kinds += kind.__subclasses__()
    ours = [kind for kind in kinds if kind.__module__.startswith(screens.__name__)]
    bases = {base for kind in ours for base in kind.__bases__}
    return {kind.__name__ for kind in ours if kind not in bases}
