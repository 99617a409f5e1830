"""How a position's games spread over the months, and over the rating bins."""

from etl.model.bins import RATING_BINS, month_of_number
from etl.model.filter import Filter
from explorer_local.tables.counts import NO_GAMES, Counts, Rows


def by_month(rows: Rows, keep: Filter) -> dict[str, Counts]:
    """Counts the games of every month from the first that has any to the last."""
    months = Counts.of_each(rows.passing(keep).held.sums_by_month())
    span = range(min(months), max(months) + 1) if months else ()
    return {month_of_number(number): months.get(number, NO_GAMES) for number in span}


def by_rating(rows: Rows, keep: Filter) -> dict[int, Counts]:
    """Counts the games of every bin that has any. The filter's condition on ratings is ignored."""
    bins = Counts.of_each(rows.passing(Filter(keep.speeds, None, keep.since, keep.until)).held.sums_by_bin())
    return {RATING_BINS[at]: counts for at, counts in bins.items()}
