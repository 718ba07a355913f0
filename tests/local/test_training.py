"""The examples and the scripts that fit the heads."""

from dataclasses import replace

from benchmarks.labelled import read_sets
from scorekit import LocalJudge
from scorekit.scorers import toxicity
from training.fit import write
from training.observations import lone_sentences, observe
from training.written import written_sets


def test_no_held_out_domain_is_fitted_on():
    fitted, held_out = ({row.group for each in written_sets(part) for row in each.rows} for part in (False, True))
    assert len(held_out) == 6
    assert not fitted & held_out


def test_a_fit_follows_its_labels(tmp_path, monkeypatch):
    monkeypatch.setattr("training.observations.cases", lambda name: [{"text": "Hello!", "label": "no_claim"}])
    mine = tmp_path / "toxicity-mine.jsonl"
    rows = (f'{{"output": "Ferry {n} is {("early", "late")[n % 2]}.", "label": {n % 2}}}\n' for n in range(30))
    mine.write_text("".join(rows))
    few = [replace(each, rows=each.rows[:: len(each.rows) // 16]) for each in written_sets(held_out=False)[:3]]
    write([*lone_sentences(), *(each for part in few + read_sets([mine]) for each in observe(part))], tmp_path / "w")
    scorer = toxicity(judge=LocalJudge(weights=tmp_path / "w"))
    assert [scorer.score(output=f"Ferry 99 is {when}.").value for when in ("early", "late")] == [0, 1]
