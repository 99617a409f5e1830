"""The README.md that describes a dataset to whoever finds the folder. Its header is Hugging Face's."""

import re

from etl.model.manifest import Manifest, Source
from etl.model.schema import Table
from etl.model.tables import table_of

CARD = "README.md"
START_KEY = 5060803636482931868
PUBLIC_SOURCE = re.compile(r"lichess_db_standard_rated_\d{4}-\d\d\.pgn(\.\w{2,3})?|synthetic-sample\.pgn\.zst")
SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B", "1B<n<10B", "10B<n<100B")
ROWS = {
    "positions": "position, move, speed, rating bin and month. `key` is the position's Polyglot hash, with en passant "
    "only where the capture is legal. `white`, `draws` and `black` count results; `rating_sum` adds up the movers' "
    "ratings, and `expected_sum` White's expected scores in thousandths; `game` is a row of `games`",
    "games": "game. `moves` are its first, in UCI; `fen` is null for the usual start",
    "whole_games": "game, in a file whose name starts like that of its file of `games`, and in the same row. "
    "`packed_moves` has a byte for nearly every move, and `tabiya search -o` spells them out",
    "tags": "game of a file of `games` in which any has other tags, by the same name and row. `tags` is a JSON object",
    "players": "name in a file of `games`, by a hash, with its row there",
    "evals": "line of an engine's search of a position. `cp` or `mate` is from White's side",
    "reviews": "reviewed game, with its moves in a list",
}

TEXT = """\
---
pretty_name: {title}
license: {license}
tags: [chess, openings{tags}]
size_categories: ["{size}"]
configs: [{configs}]
---

# {title}

{games:,} games{months}, counted over their first {max_ply} plies by Tabiya (dataset format {format}).
{remarks}
## Use

`tabiya explore --dataset FOLDER-OR-URL` reads it, and so does anything that reads Parquet. The first moves, in DuckDB:

```sql
SELECT uci, sum(white) AS white, sum(draws) AS draws, sum(black) AS black
FROM 'positions/**/*.parquet' WHERE key = {start_key} GROUP BY uci ORDER BY white DESC
```

In Polars:

```python
import polars as pl

start = pl.scan_parquet("positions/**/*.parquet").filter(pl.col("key") == {start_key})
print(start.group_by("uci").agg(pl.sum("white", "draws", "black")).sort("white", descending=True).collect())
```

## Tables

Null means that the game did not say.

| table | a row for each | columns |
| --- | --- | --- |
{tables}

## Sources

Lichess's monthly dumps, from database.lichess.org, are in the public domain (CC0).

| file | games | filter |
| --- | ---: | --- |
{sources}
"""


def card(manifest: Manifest) -> str:
    remarks = []
    if manifest.synthetic:
        remarks.append("These games are synthetic: a program drew them, and nobody played them.\n")
    if manifest.min_games > 1:
        remarks.append(f"Positions that fewer than {manifest.min_games} games reached are left out (`--min-games`).\n")
    if manifest.lacks_games:
        remarks.append("The games themselves are not included.\n")
    is_public_domain = all(PUBLIC_SOURCE.fullmatch(source.name) or source.synthetic for source in manifest.sources)
    present = [name for name in ROWS if manifest.tables[name]]
    rows = sum(file.rows for file in manifest.tables["positions"])
    return TEXT.format(
        title="Synthetic chess openings" if manifest.synthetic else "Chess openings",
        license="cc0-1.0" if is_public_domain else "unknown",
        tags=", synthetic" if manifest.synthetic else "",
        size=SIZES[min(max(len(str(rows)) - 3, 0), len(SIZES) - 1)],
        configs=",".join(f'\n  {{config_name: {name}, data_files: "{name}/**/*.parquet"}}' for name in present),
        games=manifest.counted_games,
        months=" of {} to {}".format(*manifest.months) if manifest.months else "",
        max_ply=manifest.settings.max_ply,
        format=manifest.format,
        remarks="".join(remarks),
        start_key=START_KEY,
        tables="\n".join(f"| `{name}/` | {ROWS[name]} | {_columns(name)} |" for name in present),
        sources="\n".join(map(_row, manifest.sources)),
    )


def _columns(table: str) -> str:
    if isinstance(layout := table_of(table), Table):
        return ", ".join(f"`{column.name}` {'list' if column.is_list else column.kind}" for column in layout.columns)
    return ", ".join(f"`{field.name}` {str(field.type).partition('<')[0]}" for field in layout.schema)


def _row(source: Source) -> str:
    return f"| {_as_text(source.name)} | {source.games:,} | {_as_text(source.filter) or 'none'} |"


def _as_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
