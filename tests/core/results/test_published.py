import numpy as np
import pytest

from annotator_app.core.errors import InputError
from annotator_app.core.formats.sources import open_source
from annotator_app.core.results.published import read_families
from tests.support.results import FRAMES, HEADER, ROWS, families_zip

CLEAN = "\n".join([HEADER, *ROWS])


@pytest.fixture
def read(tmp_path):
    def read(table=None):
        (tmp_path / "upload.zip").write_bytes(families_zip(table))
        with open_source([tmp_path / "upload.zip"]) as source:
            return read_families(source)

    return read


def rates(families):
    return {
        family.name.lower(): {"": family.minimal.rate}
        | {cut: child.rate for cut, child in family.children.items()}
        for family in families
    }


def test_families_come_with_their_cuts_rates_and_native_pixels(read):
    families = read()
    assert rates(families) == {
        "rowing1": {"": 0.8, "TL": 0.3, "scale": 0.1, "drop1": 0.1},
        "mopping": {"": 0.6, "BR": 0.2, "TR": None, "drop0": 0.3},
    }
    assert np.abs(families[0].minimal.frames.astype(int) - FRAMES).max() <= 1


@pytest.mark.parametrize(
    "table",
    [
        "My families\n\n" + CLEAN.replace(",", ";").replace(";80", ";80,0 %"),
        CLEAN.upper().replace("\n", "\r\n\r\n"),
        "\n".join([HEADER, *reversed(ROWS)]).replace("TR,", "TR,NaN"),
    ],
)
def test_a_table_as_people_save_it_reads_the_same(read, table):
    assert rates(read(table)) == rates(read())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b.gif,spatial,17", "../b.gif,spatial,17", "line 3: the picture '../b.gif' is not among"),
        ("b.gif,spatial,17", "families.csv,spatial,17", "line 3: .* not a complete GIF or PNG"),
        ("TL,30", "TL,130", "line 3: human_rate is a percentage"),
        ("TL,30", "left,30", "line 3: a spatial reduction is one of"),
        ("scl", "TL", "line 4: Rowing1 has the reduction TL twice"),
        ("minimal,20", "minimal,200", "line 2: .* less than its side_px"),
        ("Mopping,a.gif", "Rowing1,a.gif", "line 6: Rowing1 already has a minimal video"),
        ("Mopping,c.png", "Moping,c.png", "line 9: Moping has no row with the role minimal"),
        (CLEAN, f"{HEADER}\nRowing,a.gif,minimal,20,,0.8", "Give percentages: 71, not 0.71"),
    ],
)
def test_a_fault_is_named_with_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN.replace(old, new))
