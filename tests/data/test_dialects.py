"""A table reads the same however it was saved, or the message names the key that settles it."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.data.dataset import Column
from harness.data.files import dialect, opening
from harness.data.files.source import File
from harness.errors import InputError

HEADER = "size,weight,colour,kind\n"
BODY = "1.5,30,red,a\n-2.25,,café,b\n0.5,1200,red,a\n4,7,,b\n3.5,30,café,a\n0.25,9,red,b\n"
CLEAN = HEADER + BODY
NAN = np.nan
X = [[1.5, 30, 1], [-2.25, NAN, 0], [0.5, 1200, 1], [4, 7, NAN], [3.5, 30, 0], [0.25, 9, 1]]
SEMICOLONS = CLEAN.replace(",", ";")
MARKED = CLEAN.replace(",,", ",NA,")


def numbered(header, body):
    return header + "".join(f'"{i}",{line}\n' for i, line in enumerate(body.splitlines(), 1))


SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": MARKED.replace(",", "   ").replace("\n", " \n  "),
    "tabs and spaces": MARKED.replace(",", "\t", 9).replace(",", " \t\t"),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "spaces and decimal comma": MARKED.replace(",", " ").replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "minus sign": CLEAN.replace("-", "−"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "cp1252": CLEAN.encode("cp1252"),
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "padded": CLEAN.replace(",", " , ").replace("red", '"red"'),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Measurements, spring 2024\n\n" + CLEAN,
    "padded title": "Measurements,,,\nRows:,6,,\n,,,\n" + CLEAN,
    "comments": "# from the lab, by hand\n" + CLEAN + "# end\n",
    "numpy's header": "# " + MARKED.replace(",", " "),
    "excel's sep line": "sep=;\n" + SEMICOLONS,
    "group names": "shape,shape,look,look\n" + CLEAN,
    "units": HEADER + "cm,kg,,\n" + BODY,
    "totals": CLEAN + "7.5,1276,Total,\n",
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA": MARKED,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing separators in the data": HEADER + BODY.replace("\n", ",\n"),
    "write.csv": numbered('"",' + HEADER, BODY),
    "write.table": numbered(HEADER, MARKED.removeprefix(HEADER)).replace(",", " "),
    "repeated header": CLEAN.replace("4,7", HEADER + "4,7"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_result(load, form):
    dataset = load(SAME[form], target="kind")
    assert dataset.columns == (Column("size"), Column("weight"), Column("colour", ("café", "red")))
    np.testing.assert_array_equal(dataset.X, X)
    assert (dataset.classes, dataset.y.tolist()) == (("a", "b"), [0, 1] * 3)
    assert dataset.rows.tolist() == list(range(6))


@pytest.mark.parametrize("text", [BODY, "My data\n" + BODY, BODY.replace(",", ";")])
def test_no_header(load, text):
    dataset = load(text, target="4")
    assert dataset.target == "column 4"
    assert dataset.hash == load(CLEAN, target="kind").hash


def test_a_first_row_that_is_mostly_empty_is_data(load):
    assert len(load(",,,a\n" + BODY, target=4)) == 7


def test_a_header_is_found_among_words(load):
    body = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    assert len(load("colour,size,ripe\n" + body, target=3)) == len(load(body, target=3)) == 4


@pytest.mark.parametrize("header", ["0,1,2,3", "400,410,420,kind"])
def test_columns_named_by_numbers(load, header):
    body = "".join(f"0.{i},0.5,{i % 3}.5,{i % 2}\n" for i in range(8))
    dataset = load(f"{header}\n{body}", target=header.split(",")[-1])
    assert [column.name for column in dataset.columns] == header.split(",")[:3]
    assert len(dataset) == 8


WHOLE = "a;kind\n1,234;x\n987;y\n2,500;x\n12;y\n"


@pytest.mark.parametrize(
    ("text", "message", "keys", "first"),
    [
        (WHOLE, "'1,234' in line 2.*dataset.decimal", {"decimal": "comma"}, 1.234),
        (WHOLE, "dataset.decimal", {"decimal": "point"}, 1234),
        ("7,oops,1\n2,3,0\n4,5,1\n6,1,0\n", "Line 1 .*dataset.header", {"header": True}, 2),
        ("2020,kind\n" + "3,x\n1,y\n" * 9, "Line 1 .*dataset.header", {"header": True}, 3),
        ("a:kind\n3:x\n1:y\n", "dataset.separator", {"separator": ":"}, 3),
        ('a,kind\n3,"x\n1,y\n2,y\n', "Line 2 .*dataset.quote", {"quote": "none"}, 3),
        ('a,kind\n"1,234",x\n"2,500",y\n', "dataset.decimal", {"decimal": "point"}, 1234),
        ("a;kind\n1.234;x\n2.500;y\n", "dataset.decimal", {"decimal": "comma"}, 1234),
        ("a,kind\n3,、\n1,y\n".encode("shift_jis"), "dataset.enc", {"encoding": "shift_jis"}, 3),
    ],
)
def test_an_ambiguous_file_names_the_key_that_settles_it(load, text, message, keys, first):
    with pytest.raises(InputError, match=message):
        load(text, target=2)
    assert load(text, target=2, **keys).X[0, 0] == first


def test_skip_lines_places_the_header(load):
    dataset = load("a,b,c,d\n1,2,3,4\n" + CLEAN, target=4, skip_lines=2)
    np.testing.assert_array_equal(dataset.X, X)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no data rows"),
        (CLEAN + "1,2,red", "Line 8 .* should have 4 cells but has 3"),
        (CLEAN + "1,2,dark, red,a\n", "Line 8 .* but has 5"),
        ("id,a,kind\n#1,1.5,x\n#2,2.5\n#3,3.5,y\n", "Line 3 .* but has 2"),
        ("a,kind\n1.5,2.5,x\n0.5,1.5,y\n", "2 names for 3 columns"),
        ("a,b,kind\n1,5,2,5,x\n0,5,1,5,y\n", "3 names for 5 columns"),
        ("a;kind\n" + "1;x\n2;y\n" * 600 + "1,234;x\n", "'1,234' in row 1201.*dataset.decimal"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut off"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        (b"\x89PNG\r\n", "format that is not read"),
    ],
)
def test_a_broken_file_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content, target="kind")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_the_file(load, monkeypatch, encoding):
    content = ("size,kind\n" + f"{'0' * 2000}1,tea\n" * 600 + "2,café\n").encode(encoding)
    assert load(content, target="kind").classes == ("café", "tea")
    monkeypatch.setattr(opening, "_SAMPLE_BYTES", 1000)
    if encoding == "utf-8":
        assert load(content, target="kind").classes == ("café", "tea")
    else:
        with pytest.raises(InputError, match=r"Save it as UTF-8.*dataset\.encoding"):
            load(content, target="kind")
    assert load(content, target="kind", encoding=encoding).classes == ("café", "tea")


@pytest.mark.parametrize("word", ["°C", "a±b", "É", "€5", "£", "größe", "naïve", "µg/m³", "sí"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_symbols_that_look_like_another_encoding(load, word, encoding):
    assert word in load(f"a,kind\n1,{word}\n2,{word}\n4,x\n".encode(encoding), target=2).classes


def test_padding_goes_but_spaces_inside_quotes_stay(load):
    text = 'a,kind\n1.5,"say ""hi"" , ok" \n"2.5" ,"x\ny" \n'
    assert load(text, target=2).classes == ('say "hi" , ok', "x\ny")


def test_a_row_that_equals_a_header_of_numbers_is_data(load):
    assert len(load("0,1,2\n5,3,0\n0,1,2\n4,4,2\n", header=True, target="2")) == 3


def test_positions_are_not_looked_for_in_the_header(load):
    assert len(load("1,2,3\n5,3,1\n7,1,3\n4,4,1\n", target=3, drop=1)) == 4


def test_odd_characters_do_not_turn_utf8_into_something_else(load):
    text = "size,kind\n1,\x1b[32mtea\x1b[0m\n" + "2.5,tea\n" * 2000 + "2,café\n" + "1,tea\n" * 200
    assert "café" in load(text, target="kind").classes


def test_a_misspelt_path_gets_a_suggestion(write):
    with pytest.raises(InputError, match=r"Did you mean 'table\.csv'"):
        File(path=write(CLEAN).replace("table.csv", "tabel.csv")).load()


WORDS = ["red", "dark, blue", 'say "hi"', "é;ü", "a|b", "None", "two words", "01a", "x\ny"]
LABELS = ["01", "1", "hid", "hId", "no, thanks", "None", "-1"]


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.integers(12, 30))
    frame = pd.DataFrame({"größe (cm)": rng.normal(size=n_rows) * 10.0 ** draw(st.integers(-6, 6))})
    for i, kind in enumerate(draw(st.lists(st.sampled_from("fiw"), max_size=4))):
        values = {
            "f": rng.normal(size=n_rows).round(draw(st.integers(1, 5))),
            "i": rng.integers(-5, 2000, n_rows).astype(float),
            "w": np.resize(rng.choice(WORDS, 3, replace=False), n_rows),
        }[kind]
        frame[f"v{i}"] = pd.Series(values).mask(np.arange(n_rows) == rng.integers(2 * n_rows))
    labels = np.resize(rng.choice(LABELS, 3, replace=False), n_rows)
    frame.insert(draw(st.integers(0, frame.shape[1])), "kind", labels)
    return frame


def assert_reads_back(dataset, frame):
    assert [dataset.classes[code] for code in dataset.y] == frame["kind"].tolist()
    features = frame.drop(columns="kind")
    for codes, column, name in zip(dataset.X.T, dataset.columns, features, strict=True):
        if column.categories is None:
            np.testing.assert_array_equal(codes, features[name])
        else:
            texts = ["" if np.isnan(code) else column.categories[int(code)] for code in codes]
            assert texts == features[name].fillna("").tolist()


def seeded(examples):
    checks = list(HealthCheck)
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=checks,
    )


@seeded(150)
@given(
    frame=tables(),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    missing=st.sampled_from(["", "?", "NA"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    top=st.sampled_from(["header", "none", "title", "row names"]),
    zipped=st.booleans(),
)
def test_random_text_tables_read_back(
    load, monkeypatch, frame, separator, decimal, missing, encoding, newline, quoting, top, zipped
):
    monkeypatch.setattr(dialect, "CHUNK_VALUES", 10)
    text = ("Results\n\n" if top == "title" else "") + frame.to_csv(
        sep=separator,
        decimal=decimal,
        na_rep=missing or ("?" if separator == " " else ""),
        lineterminator=newline,
        quoting=quoting,
        header=top != "none",
        index=top == "row names",
    )
    content = gzip.compress(text.encode(encoding)) if zipped else text.encode(encoding)
    target = frame.columns.get_loc("kind") + 1 if top == "none" else "kind"
    assert_reads_back(load(content, target=target, na_label="class"), frame)


@seeded(30)
@given(frame=tables(), form=st.sampled_from(["xlsx", "parquet", "arff"]))
def test_random_tables_in_other_formats_read_back(load, monkeypatch, frame, form):
    monkeypatch.setattr(dialect, "CHUNK_VALUES", 10)
    file = io.BytesIO()
    if form == "xlsx":
        frame = frame.round(8)  # a workbook keeps 15 digits
        frame.to_excel(file, index=False, startrow=2, startcol=1)
    elif form == "parquet":
        frame.to_parquet(file)
    else:
        import arff

        attributes = [
            (name, "REAL" if values.dtype == float else values.dropna().unique().tolist())
            for name, values in frame.items()
        ]
        table = {"relation": "r", "attributes": attributes, "data": frame.to_numpy().tolist()}
        file.write(arff.dumps(table).encode())
    assert_reads_back(load(file.getvalue(), target="kind", na_label="class"), frame)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1251", ("берёза", "сосна")),
        ("cp1253", ("βελανιδιά", "πεύκο")),
        ("cp1252", ("niño", "señor")),
        ("cp1252", ("São Paulo", "città")),
        ("cp1252", ("Tromsø", "Århus")),
    ],
)
def test_a_code_page_needs_no_key(load, encoding, labels):
    rows = "".join(f"{k / 7:.2f};{labels[k % 2]}\r\n" for k in range(40))
    assert load(f"size;class\r\n{rows}".encode(encoding)).classes == labels


def test_sentences_of_one_length_are_not_split_at_spaces(load):
    rows = [f"The dog barks at no. {k};a\nThe cat, purring at no. {k};b" for k in range(10)]
    assert load("\n".join(["words;class", *rows]), text="words").classes == ("a", "b")
