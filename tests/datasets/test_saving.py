import csv
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scorekit.core.errors import UsageError
from scorekit.experiments.datasets import append_case, escape_cell, read_cases

NEW = {"input": "東京?", "expected": "a|b; c,\nd", "context": ["e|f;\ng", "h"]}
TEXTS = st.text(st.sampled_from("|;,\n\r\t\"'=+-@[]{}#: a7é\\\x85\u2028") | st.characters(codec="utf-8"), min_size=1)


def read(path):
    return [case.fields for case in read_cases(path, has_target=True)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "json", "yaml"])
@settings(derandomize=True, deadline=None, max_examples=25)
@given(text=TEXTS.filter(str.strip))
@example(text="a|b; c,\r\nd ")
@example(text='["a", "b"]')
@example(text="'=1+1")
@example(text="007")
def test_saved_text_reads_back_identical(tmp_path_factory, suffix, text):
    path = tmp_path_factory.mktemp("saved") / f"golden.{suffix}"
    cases = [{"input": text}, {"input": "q", "expected": text, "context": [text], "metadata": {"n": text}}]
    for case in [*cases, *cases]:
        append_case(path, case)
    assert read(path) == [*cases, *cases]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Title\r\nQuestion;Answer;Topic\r\nCafé?;Oui;food".encode("cp1252")),
        ("a.csv", "question\nWell, why?\n".encode("utf-16")),
        ("a.jsonl", b'{"question": "q"}'),
        ("a.json", b'[\n  {"question": "q"}\n]'),
        ("a.json", b'{"name": "golden", "cases": [{"question": "q"}]}'),
        ("a.json", b'{"question": "q"}'),
        ("a.yaml", "name: Café é é\ncases:\n  - question: 007  # kept\nowner: me\n".encode()),
        ("a.yaml", b"- question: |\r\n    q\r\n"),
        ("a.yaml", b"[{question: q}]"),
        ("a.yaml", b"question: q\nreference: r\n"),
    ],
)
def test_an_existing_file_keeps_its_cases(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content)
    before = read(path)
    append_case(path, NEW)
    assert read(path) == [*before, NEW]


@pytest.mark.parametrize(("name", "content"), [("a.json", '{"cases": []}'), ("a.yaml", "cases: []"), ("a.yaml", "[]")])
def test_an_empty_list_takes_its_first_case(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    append_case(tmp_path / name, NEW)
    assert read(tmp_path / name) == [NEW]


def test_a_row_is_added_in_the_files_own_style(tmp_path):
    path, old = tmp_path / "a.csv", "Title\r\nTopic;Answer;Question\r\nfood;Oui;Café?\r\n".encode("cp1252")
    path.write_bytes(old)
    path.chmod(0o640)
    append_case(path, {"input": "Thé", "expected": "Non", "metadata": {"Topic": "drink"}})
    assert path.read_bytes() == old + "drink;Non;Thé\r\n".encode("cp1252")
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_no_cell_is_a_formula(tmp_path, text):
    append_case(tmp_path / "a.csv", {"input": text})
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == [escape_cell(text)] == ["'" + text]


def test_numbers_and_words_are_not_escaped():
    assert [escape_cell(text) for text in ("-0.5", "a=b", "")] == ["-0.5", "a=b", ""]


@pytest.mark.parametrize(("content", "message"), [('{"id": 1, "input": "q"}', "is taken"), ("{oops", "line 1")])
def test_a_refused_case_changes_nothing(tmp_path, content, message):
    (tmp_path / "a.jsonl").write_text(content)
    with pytest.raises(UsageError, match=message):
        append_case(tmp_path / "a.jsonl", {"id": "1", "input": "new"})
    assert (tmp_path / "a.jsonl").read_text() == content


def test_saves_at_the_same_time_are_all_kept(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: append_case(tmp_path / "a.json", {"input": number}), range(12)))
    assert sorted(case["input"] for case in json.loads((tmp_path / "a.json").read_text())) == list(range(12))
