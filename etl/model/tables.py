"""The table that a dataset's file belongs to."""

from typing import TYPE_CHECKING

from etl.model.schema import EVALS, GAMES, PLAYERS, POSITIONS, TAGS, WHOLE_GAMES, Table

if TYPE_CHECKING:
    from etl.model.review_schema import NestedTable


def table_of(path: str) -> Table | NestedTable:
    if (name := path.partition("/")[0]) == "reviews":
        from etl.model.review_schema import REVIEWS  # pyarrow is slow to import.

        return REVIEWS
    return {table.name: table for table in (GAMES, WHOLE_GAMES, TAGS, PLAYERS, POSITIONS, EVALS)}[name]
