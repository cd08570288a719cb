import pytest

from annotator_app.core.errors import InputError
from annotator_app.core.spreadsheet import csv_chunks, read_table


def test_formulas_stay_text_and_numbers_stay_numbers():
    text = "".join(csv_chunks(["a"], [["=1+1"], [" @x"], [-2], ["a,b"]]))
    assert text.splitlines() == ["a", "'=1+1", "' @x", "-2", '"a,b"']


@pytest.mark.parametrize(
    "text",
    [
        "video,side_px\nan é,5\n",
        "\ufeffVideo;Side px\r\n;\r\nan é ; 5\r\n",
        "My table\n\nVIDEO\tside-px\t\nan é\t5\t\n\n",
        'sep=,\r"video", "side_px"\r"an é", "5"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    [(_, row)] = read_table(text.encode(), "t.csv", ["video", "side_px"])
    assert (row["video"], row["side_px"]) == ("an é", "5")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"a,b\n1,2,3\n", "t.csv, line 2: more cells"),
        (b"a,b\n\xe9,2\n", "t.csv, line 2: not UTF-8"),
        (b"a,b,A\n", "column a appears twice"),
        (b"x,y\n", "no header row has the columns a, b"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(data, words):
    with pytest.raises(InputError, match=words):
        read_table(data, "t.csv", ["a", "b"])
