"""A table finds its cells again in the next file."""

MARCH = "Item,Count\nPen,4\nInk,5\n\nDay,Sold\n2024-03-04,5\n2024-03-05,7\n"
APRIL = "Item,Count\nPen,4\nInk,5\nPad,1\nCup,2\n\nDay,Sold\n2024-04-04,1\n2024-04-05,2\n2024-04-06,3\n"


def test_a_range_follows_its_table_down_and_to_its_new_end(load, rows):
    load(MARCH, read={"range": "A5:B7", "leave_out_rows": ("7",)})
    assert [sold for _, sold in rows(load(APRIL).table)] == [5, 1, 2, 3]


def test_only_the_cells_that_were_loaded_count_as_already_loaded(load, refused, rows):
    twins = "Item,Count\nPen,4\nInk,5\n\nCount,Item\n1,Pad\n2,Cup\n"
    load(twins, read={"range": "A1:B3"})
    assert refused(load, twins, read={"range": "A1:B"}) == ["already-loaded"]
    assert len(rows(load(twins, read={"range": "A5:B7"}).table)) == 4
