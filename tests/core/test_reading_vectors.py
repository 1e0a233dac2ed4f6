import bz2
import gzip
import io
import lzma
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from taxofit import Embeddings, TaxofitError, read_embeddings
from taxofit.vectors.writing import binary_chunks, text_chunks

ROWS = [[0.5, -1.25, 2.0], [1.5, 0.25, -0.75], [-3.0, 0.125, 1.0]]
WORDS = ["oak", "elm", "ash"]


def text(words=WORDS, rows=ROWS, gap=" ", end="\n"):
    return "".join(gap.join([word, *map(str, row)]) + end for word, row in zip(words, rows, strict=False))


def binary(words=WORDS, end=b"\n"):
    encoded = (word if isinstance(word, bytes) else word.encode() for word in words)
    return b"3 3\n" + b"".join(w + b" " + struct.pack("<3f", *row) + end for w, row in zip(encoded, ROWS, strict=True))


def npz(**contents):
    np.savez(stream := io.BytesIO(), **contents)
    return stream.getvalue()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


SAME_TABLE = {
    "glove": text(),
    "header": "3 3\n" + text(),
    "mark and CRLF": "\ufeff" + text(end="\r\n"),
    "CR only": text(end="\r"),
    "no last line break": text().rstrip(),
    "trailing spaces": "3 3\n" + text(end=" \n"),
    "empty rows": "\n" + text(end="\n\n"),
    "tabs": text(gap="\t"),
    "aligned": text(gap="   "),
    "title": "Trees, exported 2026\n\n" + text(),
    "title above header": "# my vectors\n3 3\n" + text(),
    "pandas": ",0,1,2\n" + text(gap=","),
    "named columns": "word;x;y;z\n" + text(gap=";").replace(".", ","),
    "quoted": text([f'"{word}"' for word in WORDS], gap=","),
    "all quoted": '"' + text(gap='","', end='"\n"')[:-1],
    "concept prefix": text([f"/c/en/{word}" for word in WORDS]),
    "duplicate": "4 3\n" + text() + "oak 9.0 9.0 9.0\n",
    "header one too many": "4 3\n" + text(),
    "binary": binary(),
    "binary without breaks": gzip.compress(binary(end=b""), mtime=0),
    "gzip": gzip.compress(text().encode(), mtime=0),
    "bzip2": bz2.compress(text().encode()),
    "xz": lzma.compress(text().encode()),
    "zip": zipped({"notes.txt": "Made in 2026.", "__MACOSX/._v.txt": b"\0\5", "README": "1 2", "v.txt": text()}),
    "npz": npz(tokens=np.array(WORDS), matrix=np.array(ROWS, np.float16)),
}


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_each_way_of_saving_gives_the_same_table(write, kind):
    embeddings = read_embeddings(write("no-telling.dat", SAME_TABLE[kind]))

    assert (embeddings.words, embeddings.vectors.tolist(), embeddings.vectors.dtype) == (WORDS, ROWS, np.float32)


@pytest.mark.parametrize(
    "words",
    [
        ["Apple", "apple", "US"],
        ["1990", "3.5", "-1"],
        ["null", "nan", "NA"],
        ['"', "#", "inf"],
        [",", ";", "</s>"],
        ["lol", "\x85", "\xa0"],
        ["green tea", "- - -", "apollo 11"],
        ["en_gift", "de_gift", "en_poison"],
        ["c++", "mg/dl", ".."],
    ],
)
def test_words_are_kept_as_written(write, words):
    embeddings = read_embeddings(write("v.txt", text(words)))

    assert (embeddings.words, embeddings.vectors.tolist()) == (words, ROWS)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (SAME_TABLE["duplicate"], "duplicate words, dropped in favour of their first row: 1"),
        (SAME_TABLE["header one too many"], "promises 4 rows"),
        (SAME_TABLE["concept prefix"], "/c/en/"),
        (text(rows=[[0.0] * 3, *ROWS[1:]]), "all-zero"),
        (binary(["дом", "окно".encode()[:-1], "стол"]), "such as 'окн\ufffd'"),
    ],
)
def test_what_was_mended_is_noted(write, content, note):
    assert note in "".join(read_embeddings(write("v", content)).notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("3 3\n", "empty"),
        ("5 3\n" + text(), "truncated"),
        (text()[:-6], "line 3.*truncated"),
        (binary()[:-6], "truncated"),
        (SAME_TABLE["gzip"][:-12], "truncated"),
        ("3 3\n" + text().replace("0.25", "nan"), "line 3.*NaN"),
        (text().replace("0.25", "1e99"), "line 2"),
        (text().replace("0.25", "x"), "line 2"),
        (text().replace(" 0.125", ""), "line 3: found 2 numbers"),
        (text().replace("0.125", "0.125 0.5"), "line 3: found more"),
        ("3 4\n" + text(), "line 2"),
        (text(["0.1", "0.2", "0.3"]), "no words"),
        (text(gap=",").replace("1.5", "about,1.5"), "line 2"),
        (text(gap=",").replace("\n", ",checked\n"), "text after its numbers"),
        ("Dear reader,\nhello.\n", "line 1"),
        (text().encode("utf-16"), "UTF-16"),
        ("<!DOCTYPE html><html></html>", "HTML"),
        (b"\x80\x04\x95", "pickle"),
        (npz(words=np.array(WORDS, object), vectors=ROWS), "pickle"),
        (npz(words=np.array(WORDS[:2]), vectors=ROWS), "2 words but 3 vectors"),
        (zipped({"a.txt": text(), "b.txt": text()}), "a.txt, b.txt"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(write, content, message):
    with pytest.raises(TaxofitError, match=f"mine.vec.*{message}"):
        read_embeddings(write("mine.vec", content))


def test_an_error_deep_in_a_file_names_its_line(write):
    lines = [f"w{row} 0.5 0.25 0.125\n" for row in range(200_000)]
    lines[150_000] = "bad 0.5 0.25\n"

    with pytest.raises(TaxofitError, match="line 150001:"):
        read_embeddings(write("v.txt", "".join(lines)))


@pytest.mark.parametrize("content", [text() + "broken 1\n", binary()[:-3], SAME_TABLE["npz"]])
def test_max_words_keeps_the_first_rows_and_ignores_the_rest(write, content):
    assert read_embeddings(write("v", content), max_words=2).vectors.tolist() == ROWS[:2]


@pytest.mark.parametrize(
    ("header", "chunks", "pack"),
    [(b"9000 100\n", binary_chunks, bytes), (b"9000 100\n", binary_chunks, gzip.compress), (b"", text_chunks, bytes)],
)
def test_a_table_of_several_blocks_comes_back_whole(write, header, chunks, pack):
    words = [f"w{row}" for row in range(9000)]
    vectors = np.random.default_rng(0).integers(-9, 9, (9000, 100)).astype(np.float32) / 8
    embeddings = read_embeddings(write("v", pack(header + b"".join(chunks([(words, vectors)])))))

    assert embeddings.words == words
    assert np.array_equal(embeddings.vectors, vectors)


def test_a_whole_block_of_empty_lines_is_skipped(write):
    content = text() + "\n" * 2**21 + text(["yew"])

    assert read_embeddings(write("v", content)).words == [*WORDS, "yew"]


def test_a_zip_member_can_be_chosen(write):
    path = write("v.zip", zipped({"a.txt": text(), "b.txt": text(["x", "y"])}))

    assert read_embeddings(path, member="b.txt").words == ["x", "y"]
    with pytest.raises(TaxofitError, match="no member"):
        read_embeddings(path, member="c.txt")


@pytest.mark.parametrize(
    ("setting", "value"), [("MAX_WORDS", 2), ("MAX_DIMENSIONS", 2), ("MAX_LINE_BYTES", 9), ("MAX_UNPACKED_BYTES", 40)]
)
def test_a_limit_is_named_when_it_is_passed(write, monkeypatch, setting, value):
    monkeypatch.setenv(f"TAXOFIT_{setting}", str(value))

    with pytest.raises(TaxofitError, match=f"TAXOFIT_{setting}"):
        read_embeddings(write("v.txt", text()))


def test_a_header_that_lies_allocates_nothing(write):
    path = write("v.bin", b"9000000" + binary()[1:])
    tracemalloc.start()
    with pytest.raises(TaxofitError, match="truncated"):
        read_embeddings(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 9_000_000 * 3 * 4 / 10


def test_arrays_are_checked_as_files_are():
    with pytest.raises(TaxofitError, match="row 2"):
        Embeddings(["a", "b"], np.array([[1, 2], [np.inf, 0]]))


any_word = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"], exclude_characters=" _/\ufeff"), min_size=1)
any_number = st.floats(-(2.0**20), 2.0**20, width=32)


@given(st.lists(any_word, min_size=1, max_size=6, unique=True), st.integers(4, 9), st.booleans(), st.data())
def test_writing_then_reading_gives_the_same_table(tmp_path, words, dimensions, as_binary, data):
    vectors = data.draw(arrays(np.float32, (len(words), dimensions), elements=any_number))
    body = b"".join((binary_chunks if as_binary else text_chunks)([(words, vectors)]))
    (tmp_path / "v").write_bytes(b"%d %d\n" % vectors.shape + body)
    embeddings = read_embeddings(tmp_path / "v")

    assert embeddings.words == words
    assert np.array_equal(embeddings.vectors, vectors)


@settings(max_examples=600)
@given(st.sampled_from(sorted(SAME_TABLE)), st.integers(0, 600), st.integers(0, 8), st.binary(max_size=6))
def test_damaged_bytes_give_a_sound_table_or_a_taxofit_error(write, kind, place, lost, noise):
    content = write("v", SAME_TABLE[kind]).read_bytes()
    place %= len(content)
    with suppress(TaxofitError):
        embeddings = read_embeddings(write("v", content[:place] + noise + content[place + lost :]))
        assert np.isfinite(embeddings.vectors).all()
        assert len(set(embeddings.words)) == len(embeddings.vectors)
