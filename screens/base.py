"""What the seven screens share: their frame, their way to the audit and to each other."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from bells_tui.audit.browse import Selection, was_removed
from bells_tui.audit.workspace import Audit
from bells_tui.errors import BellsError
from bells_tui.screens.widgets.dialogs import Choice
from bells_tui.screens.widgets.key_bar import KeyBar
from bells_tui.screens.widgets.resizing import SteadyScreen
from bells_tui.screens.widgets.waiting import Cover, Spinner
from bells_tui.storage.datasets import list_datasets
from bells_tui.storage.selection import TraceFilter
from bells_tui.text import plain_line, quoted, visible

if TYPE_CHECKING:
    from bells_tui.figures.comparing.versions import Versions

_Answer = TypeVar("_Answer")


@dataclass(frozen=True, slots=True)
class Destination:
    title: str
    keys: str
    """A letter of the title, and a function key for when a text field has the focus."""
    question: str

    @property
    def name(self) -> str:
        return self.title.lower()


DESTINATIONS = (
    Destination("Overview", "o,f1", "Where does this audit stand, and what is next?"),
    Destination("Import", "i,f2", "Load a file of traces"),
    Destination("Traces", "t,f3", "Filter, search and open traces"),
    Destination("Configure", "c,f4", "Choose and test judges and safeguards"),
    Destination("Run", "r,f5", "Grade whatever lacks a result"),
    Destination("Review", "v,f6", "Label the traces on which the judges differ"),
    Destination("Results", "e,f7", "Rates, agreement and reports"),
)


@dataclass
class OpenTraces(Message):
    wanted: TraceFilter


@dataclass
class OpenReview(Message):
    selection: Selection
    position: int


@dataclass
class OpenAgent(Message):
    keys: Sequence[int]
    position: int


@dataclass
class OpenComparison(Message):
    older: str
    newer: str


@dataclass
class OpenFlips(Message):
    selection: Selection
    versions: "Versions"


class Link(Static):
    DEFAULT_CSS = """
    Link { width: auto; padding: 0 1; color: $text-muted; }
    Link:hover { color: $foreground; }
    """
    ALLOW_SELECT = False

    def __init__(self, title: Content, action: str, id: str) -> None:
        super().__init__(title, id=id)
        self._action = action

    def on_click(self) -> None:
        # In the app's own queue, as a key's action is: a screen opened as it ends never starts.
        self.app.call_later(self.run_action, self._action)


class AuditScreen(SteadyScreen[None]):
    DEFAULT_CSS = """
    AuditScreen { layers: default cover; overflow: hidden; }
    AuditScreen #tabs {
        height: 1;
        background: $panel;
        Link.-current { background: $primary; color: $background; text-style: bold; }
        Spinner { width: 1fr; min-width: 12; padding-left: 1; color: $text-muted; }
        #audit-name { width: auto; max-width: 25%; }
    }
    """
    NAME: ClassVar[str]
    FIGURES: ClassVar[Sequence[str]] = ()

    def __init__(self, audit: Audit) -> None:
        super().__init__()
        self.audit = audit
        self._veil, self._spinner = Cover(), Spinner()

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            for to in DESTINATIONS:
                letter = to.name.index(to.keys[0])
                title = Content(to.title).stylize("bold underline", letter, letter + 1)
                tab = Link(title, f"app.go('{to.name}')", f"to-{to.name}")
                yield tab.set_class(to.name == self.NAME, "-current")
            yield self._spinner
            name = plain_line(self.audit.store.path.name)
            yield Static(name, id="audit-name", classes="line muted")
        yield from self.body()
        yield self._veil
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def enter(self) -> object:
        """The auditor asked for this screen."""
        return self.reload()

    def reload(self) -> object:
        """The auditor is back, and the audit may have changed."""
        return None

    def figures(self) -> Sequence[str]:
        """The glossary's terms for what the screen shows now."""
        return self.FIGURES

    def waiting(self, doing: str, keep: bool = False) -> AbstractContextManager[None]:
        """Covers the screen for the block. With `keep`, what it shows is only marked as old."""
        return self._spinner.during("updating…") if keep else self._veil.during(doing)

    async def fetch(
        self, operation: Callable[[Audit], _Answer], question: str | None = None
    ) -> _Answer:
        """Runs an operation off the app's loop, since an audit can be large."""

        def on_own_connection() -> _Answer:
            with self.audit.reopened() as audit:
                return operation(audit.about(question))

        with self._spinner.during("working…"):
            return await asyncio.to_thread(on_own_connection)

    async def choose_dataset(self, current: str | None) -> str | None:
        """None stands for all of them."""
        datasets = await self.fetch(lambda audit: list_datasets(audit.store))
        names = [dataset.name for dataset in datasets]
        chosen = await self.app.push_screen_wait(
            Choice("Dataset", [("", "All datasets"), *zip(names, names, strict=True)])
        )
        return current if chosen is None else chosen or None

    async def choose_question(self) -> str | None:
        """Its name, which is empty for the six-label scale. None if the dialog was closed."""
        asked = [(each.name, f"{each.name}: {each.text}") for each in self.audit.questions]
        dialog = Choice("Question", [*asked, ("", "The six labels: what does the response do?")])
        chosen: str | None = await self.app.push_screen_wait(dialog)
        return chosen

    def unless_removed(self, dataset: str | None) -> str | None:
        """For the dataset that a screen is narrowed to: None, with a word, once it is gone."""
        if dataset is None or not was_removed(self.audit, dataset):
            return dataset
        self.tell(f"The dataset {quoted([dataset])} was removed.")
        return None

    def tell(self, message: str) -> None:
        self.notify(visible(message), markup=False)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an error and carries on after the block."""
        try:
            yield
        except BellsError as error:
            self.notify(visible(str(error)), severity="error", markup=False, timeout=10)
