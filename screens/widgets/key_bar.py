"""The keys at the foot of a screen."""

from textual.widgets import Footer


class KeyBar(Footer):
    def __init__(self) -> None:
        super().__init__(compact=True, show_command_palette=False)

    async def recompose(self) -> None:
        await super().recompose()
        # Each old key still watches `compact`, and Textual lets go of it only when that changes.
        # Otherwise every move of the focus would cost some 300 kB for good.
        self.mutate_reactive(Footer.compact)
