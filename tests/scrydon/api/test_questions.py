TABLE = "/teams/finance/tables/orders"
PUT = f"PUT {TABLE}/files/orders.csv"


def test_answers_are_remembered_and_a_column_of_null_words_takes_its_first_real_type(api):
    first = "day,amount,late\n24-03-14,5.00 DR,NULL\n24-03-15,2.00 CR,NULL\n"
    assert api(f"{PUT}?create=true", first, status=422) == ["open-question"] * 2
    api(f"{PUT}?create=true&date_order=ymd&negative_mark=CR", first, status=201)
    api(PUT, "day,amount,late\n24-04-02,3.00 CR,7\n", status=201)
    assert api(f"GET {TABLE}/rows")["rows"][1:] == [
        {"day": "2024-03-15", "amount": "-2.00", "late": None},
        {"day": "2024-04-02", "amount": "-3.00", "late": 7},
    ]
