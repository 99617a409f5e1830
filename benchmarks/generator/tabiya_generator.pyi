class Model:
    """How a dataset's players choose their moves, and how their games end."""

    def __init__(self, games: list[tuple[str, str]]) -> None:
        """From each game's UCI moves and result."""

    def pgn(self, seed: int, first: int, count: int, total: int, month: str, short: bool) -> bytes:
        """Games `first` to `first + count` of a month of `total`. Each depends on the seed and its number alone."""
