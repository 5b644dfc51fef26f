"""Reports that were laid out for print: scattered headers, stray marks, spare rows and subtotals of any style."""

import pytest

import ingest
from ingest import blocks
from tests.ingest.formats.text_tables import read, saved
from tests.ingest.test_totals import outcome

HOMES = "Flats,F,410,120,200,90\nHouses,H,655,15,240,400\nBoats,B,12,9,2,1\nHuts,U,31,20,8,3\n"
SCATTERED = "Homes by size,,,,,\n,,,,,\nKind,,All,Floor area,,\n,,,small,middle,\n,,,,,\n,,,,,large\n,,1),,,\n,,,,,\n"


@pytest.mark.parametrize("heading", ["", "North,Nord,,,,\n"])
def test_a_header_whose_lines_only_together_name_the_numbers_is_joined(tmp_path, heading):
    table = read(tmp_path, SCATTERED + heading + HOMES)
    assert table.headers == ["Kind", "", "All 1)", "Floor area small", "Floor area middle", "Floor area large"]
    assert len(table.rows) == 4 + bool(heading)


@pytest.mark.parametrize(
    "text",
    [
        ",,Homes by size,,,\n,,,Spring count,,\n,,,,,\n" + HOMES,
        "Shop,North,,,\nClerk,,Ann,,\n,,,,\n" + "Ink,12,40,a,b\nPens,7,15,c,d\n" * 2,
    ],
)
def test_titles_over_a_few_columns_are_no_header(tmp_path, text):
    table = read(tmp_path, text)
    assert (table.headers[0], len(table.rows)) == ("t__c0", 4)


def test_a_first_row_that_lacks_its_first_values_is_data(tmp_path):
    text = "Name,Town,Phone,,Note\n,,unknown,old,call back\nAda,Oslo,555-1,new,ok\nBo,Rome,555-2,new,fine\n"
    assert len(read(tmp_path, text + "Cy,Bern,555-3,new,ok\n").rows) == 4


def test_the_upper_line_of_a_header_names_the_columns_that_the_lower_leaves_out(tmp_path):
    rows = "Reading,Pass rate,71%,74%*,77% (est.),80%*\nWriting,Mean mark,52 (61%),55 (63%),57 (64%),60 (66%)\n"
    table = read(tmp_path, "Aim,Measure,Start,Target,,\n,,2021-22,2022-23,2023-24,2024-25\n" + rows * 2)
    assert table.headers == ["Aim", "Measure", "Start 2021-22", "Target 2022-23", "Target 2023-24", "Target 2024-25"]
    assert len(table.rows) == 4


@pytest.mark.parametrize(
    "note",
    [
        "1)\u3000空き家を含む。,,1) Empty homes are counted.,,,",
        "（2）不包括临时住房。,,,,,",
        "資料：住宅調査,,,,,",
        "※速報値です,,,,,",
        "a) Empty homes count,,a) Logements vides compris,,a) Mit leeren Wohnungen,",
    ],
)
def test_footnotes_without_spaces_or_in_several_languages_are_notes(tmp_path, note):
    table = read(tmp_path, f"Kind,Key,All,S,M,L\n{HOMES},,,,,\n{note}\n")
    assert (len(table.rows), table.notices["notes-skipped"]) == (4, 1)


SCHOOLS = "School,Pupils,\nMill,120,{}\nQuay,85,\nHill,240,\nPark,66,\n"


def test_a_stray_mark_in_the_margin_makes_no_column(tmp_path):
    table = read(tmp_path, SCHOOLS.format('","'))
    assert (table.headers, table.rows[0]) == (["School", "Pupils"], ["Mill", "120"])
    assert table.notices["stray-marks-skipped"] == 1
    assert ingest.read(saved(tmp_path, SCHOOLS.format(".")).path, keep=("margins",)).iloc[0, 2] == "."


@pytest.mark.parametrize("flag", ["*", "x", "?", "7"])
def test_a_mark_that_may_flag_its_row_is_kept(tmp_path, flag):
    assert read(tmp_path, SCHOOLS.format(flag)).rows[0] == ["Mill", "120", flag]


def test_a_margin_with_a_stray_mark_keeps_its_later_values(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 4_000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4_000)
    rows = ingest.read(saved(tmp_path, SCHOOLS.format(".") + "Lane,31,\n" * 1500 + "Moor,12,closed\n").path)
    assert (len(rows), rows.iloc[:, 2].dropna().to_list()) == (1505, ["closed"])


ORDER = "Item,Units,Price,Cost\nInk,2,10.5,21\nPens,3,4.25,12.75\nPads,5,2,10\nTape,1,3,3\nGlue,2,4,8\n"


def test_spare_rows_of_zeros_next_to_a_total_are_empty_rows(tmp_path):
    path = saved(tmp_path, ORDER + ",,,0\n,,,0.00\n,,,\nTotal,,,54.75\n").path
    findings = ingest.infer(path)
    assert (findings.rows, [total.is_grand for total in findings.outline.totals]) == (5, [True])
    assert len(ingest.read(path, keep=("empty-rows",))) == 8


@pytest.mark.parametrize("rows", [",,,0\n", ",0,0,0\nTotal,,,54.75\n", "Clips,,,0\nTotal,,,54.75\n"])
def test_other_rows_of_zeros_are_data(tmp_path, rows):
    assert len(ingest.read(saved(tmp_path, ORDER + rows).path)) == 6


FACULTIES = (
    "Subject,Day,Evening\nLaw,412,37\nTax,158,64\nLEGAL,{},101\nMusic,233,19\nDance,71,45\nFilm,119,82\nARTS,423,146\n"
    "Botany,305,28\nGeology,96,113\nIT,240,56\nSCIENCE,641,197\nFrench,187,73\nWelsh,44,162\nLANGUAGES,231,235\n"
)


def test_capitals_set_subtotals_apart_and_one_that_does_not_add_up_is_asked_about(tmp_path):
    assert outcome(tmp_path, FACULTIES.format(570) + "Guests,17,8\nStaff,29,5\n") == ([4, 8, 12, 15], [])
    assert outcome(tmp_path, FACULTIES.replace(",101", ",110").format(590)) == ([8, 12, 15], [4])


CALLS = (
    "Cause,2023,2024\nFlood,37,52\nFire,1583,1467\nHomes,912,745\nCars,433,491\nFields,238,231\nAnimals,64,71\n"
    "Rescue,2746,2918\nRoad,1825,1990\nWater,307,356\nLifts,614,572\nOther,129,88\nTotal calls,{}\n"
)


def test_a_total_that_passes_over_doubtful_subtotals_proves_them(tmp_path):
    assert outcome(tmp_path, CALLS.format("4559,4596")) == ([3, 8, 13], [])
    assert outcome(tmp_path, CALLS.replace("Flood,37,52\n", "").format("4522,4544")) == ([2, 7, 12], [])


def test_a_total_that_does_not_add_up_beside_doubtful_subtotals_is_asked_about_too(tmp_path):
    assert outcome(tmp_path, CALLS.format("4659,4796")) == ([], [3, 8, 13])


def test_a_labelled_total_may_sum_only_the_last_rows_above_it(tmp_path):
    text = (
        "Asset,2023,2024\nCash,5120,6233\nDebtors,2875,3019\nTimber,1412,1688\nChairs,2931,2457\n"
        "Total stock,4343,4145\nPrepaid,310,295\nTotal assets,12648,13692\n"
    )
    assert outcome(tmp_path, text) == ([6, 8], [])
    costs = "Line,Amount\nSales,91234\nWages,30127\nRent,12480\nPower,3391\nTotal costs,45998\nInterest,812\n"
    assert outcome(tmp_path, costs) == ([6], [])
    assert outcome(tmp_path, "Firm,Sites\nShell,90\nBP,24\nEni,13\nTotal Energies,37\nOMV,8\n") == ([], [])
