"""Whose library it is. Only that player's games make its cards due."""

from collections.abc import Collection

from explorer_local.tables.names import one_line, parse_names, split_site
from scoring.library.store import Library

TABLE = "owner_names"
"""The table is created with its first row, so a library without an owner has none."""


def get_owner(library: Library) -> list[str]:
    """Return the names of the owner's accounts. Until they are set, they are those whose games built a repertoire."""
    with library.reading() as database:
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (TABLE,)).fetchone():
            return [name for (name,) in database.execute(f"SELECT name FROM {TABLE} ORDER BY rowid")]
        rows = database.execute(
            "SELECT DISTINCT name.value FROM entries, json_each(header, '$.basis.own.names') AS name "
            "WHERE json_extract(header, '$.is_deleted') IS NOT 1 ORDER BY 1"
        )
        return [name for (name,) in rows]


def set_owner(library: Library, names: Collection[str]) -> None:
    with library.writing() as database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {TABLE} (name TEXT PRIMARY KEY)")
        database.execute(f"DELETE FROM {TABLE}")
        database.executemany(f"INSERT OR IGNORE INTO {TABLE} VALUES (?)", ((one_line(name),) for name in names))


def is_other_player(owner_names: Collection[str], names: Collection[str]) -> bool:
    """Whether there is an owner, and none of `names` is one of that player's accounts."""
    owner = parse_names(tuple(owner_names))
    accounts = map(split_site, names)
    return bool(owner_names) and not any(
        owner.matches(name, site) if site else owner.matches_on_any_site(name) for site, name in accounts
    )
