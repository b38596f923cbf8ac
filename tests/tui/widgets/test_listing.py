from dataclasses import dataclass

from driving import NOW
from memtui.tui.widgets.listing import GONE, Heading, Listing


@dataclass
class Row:
    id: int


def test_only_rows_near_those_asked_for_are_read():
    asked = []
    listing = Listing(lambda ids: asked.extend(ids) or map(Row, ids))
    listing.add_ids(range(10_000))
    assert (listing[5000], listing[5001], listing[-1]) == (Row(5000), Row(5001), Row(9999))
    assert len(asked) == len({*asked}) < 100


def test_a_row_that_another_process_removed_is_blank():
    listing = Listing(lambda ids: [Row(1)])
    listing.add_ids([1, 2])
    assert [*listing] == [Row(1), GONE]


def test_each_local_day_gets_one_heading():
    midnight = NOW - 15 * 3600
    listing = Listing(lambda ids: map(Row, ids))
    listing.add_by_day([(1, NOW), (2, midnight), (3, midnight - 1)])
    assert listing.keys == [None, 1, 2, None, 3]
    assert isinstance(listing[3], Heading) and listing[0] != listing[3]
