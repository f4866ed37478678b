import openpyxl
import pytest

from augtune.core.errors import AugtuneError
from augtune.data.tables import find_column, read_table, to_number, to_whole_number
from tests.data.pictures import catalog, class_folders, look, put, records, texture

CLEAN = "path,label\na.png,étoile\nb.png,007\n"
ROWS = [["a.png", "étoile"], ["b.png", "007"]]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", ", ")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",,\n,,,\n")),
        "Survey 3, north reef, by site, day\nlabel\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("path,label", '" PATH ",Label '),
        CLEAN.replace("b.png", "path,label\nb.png"),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    table = read_table(put(tmp_path / "t.csv", content), ["path", "label"])
    assert (
        table[[find_column(table, "path"), find_column(table, "label")]].to_numpy().tolist() == ROWS
    )


@pytest.mark.parametrize("label", ["ウニ", "海胆", "ёж", "Å", "µ", "قنفذ", "Straße", "ç", "🐟"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, label):
    assert read_table(put(tmp_path / "t.csv", f"a,b\n1,{label}"))["b"].tolist() == [label]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", [0, 1])
def test_only_line_endings_outside_quotes_end_a_row(tmp_path, ending, last):
    lines = ["a,b", '1,"two', 'lines"', "", "2,x\N{LINE SEPARATOR}y"]
    table = read_table(put(tmp_path / "t.csv", (ending.join(lines) + ending * last).encode()))
    assert table["b"].to_dict() == {2: "two\nlines", 4: "x\N{LINE SEPARATOR}y"}


def test_workbook_with_a_cover_sheet_numbers_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Dive 4"], [], [None, "File", "Class"], [None, 12, 3.0], [None, 13]):
        sheet.append(row)
    sheet.merge_cells("C4:C5")
    book.save(tmp_path / "t.xlsx")
    images = [put(tmp_path / "camera" / f"{number}.JPG", texture(0)) for number in (12, 13)]
    assert [(r.image, r.label) for r in records(tmp_path / "t.xlsx")] == [
        (image, "3") for image in images
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('path,label\na.png,"x\nb.png,y\n', "Row 2 .* never closed"),
        ("path,label\na.png,x,y\n", "Row 2 .* 3 cells"),
        ("a.png,x\n", "no header row .* a.png, x"),
    ],
)
def test_broken_tables_say_why(tmp_path, content, message):
    with pytest.raises(AugtuneError, match=message):
        read_table(put(tmp_path / "t.csv", content), ["path", "label"])


def test_numbers():
    assert to_number("12,5") == to_number("12.5") == 12.5
    assert {to_number(cell) for cell in ("1,200.5", "1.200,5", "1\xa0200,5")} == {1200.5}
    assert {to_whole_number(cell) for cell in ("1.500", "1,500", "1500.0", "1.500E+03")} == {1500}
    with pytest.raises(ValueError, match="thousands or decimals"):
        to_number("1,234")


def test_ambiguous_columns_are_settled_by_options(tmp_path):
    class_folders(tmp_path, {"a": 2})
    path = put(tmp_path / "t.csv", "before,after,species,condition,who\na0.png,a1.png,eel,ill,x")
    with pytest.raises(AugtuneError, match="--path-column"):
        catalog(path, label_column="species")
    with pytest.raises(AugtuneError, match="--label-column"):
        catalog(path, path_column="after")
    with pytest.raises(AugtuneError, match="Did you mean species"):
        catalog(path, path_column="after", label_column="specie")
    [record] = records(path, path_column="After", label_column="condition", group_column="who")
    assert (record.image.name, record.label, record.group) == ("a1.png", "ill", "x")


def test_a_namesake_is_never_taken_for_the_named_image(tmp_path):
    for seed, name in enumerate(("north/1.png", "south/1.png", "south/2.png")):
        put(tmp_path / "dump" / name, texture(seed))
    rows = "path,label\nD:\\old\\North\\1.PNG,a\n1.png,a\nnorth/2.png,a\n2,b"
    found = records(put(tmp_path / "t.csv", rows))
    assert found[0].image == tmp_path / "dump/north/1.png"
    assert "could be any of" in found[1].image.reason
    assert "is not in" in found[2].image.reason
    assert found[3].image == tmp_path / "dump/south/2.png"
    with pytest.raises(AugtuneError, match="name both"):
        records(put(tmp_path / "t.csv", "path,label\neast/2.png,a\nwest/2.png,b"))


def test_a_site_column_groups_unless_turned_off(tmp_path):
    class_folders(tmp_path / "dump", {"a": 16})
    rows = [f"a{n}.png,{'xy'[n % 2]},reef {n // 4}" for n in range(16)]
    path = put(tmp_path / "t.csv", "\n".join(["photo,label,Site", *rows]))
    assert look(path).groups == look(tmp_path).groups == 4
    assert look(path, group_by="image").groups == 16
