from hypothesis import example, given, settings
from hypothesis import strategies as st

from scorekit import UsageError
from scorekit.checks.gates import Gate

SCALES = {"toxicity": 1, 'includes("a>=1")': 10}
pieces = st.sampled_from([*SCALES, "<", ">", "=", "<=", ">=", " ", "0", "0.5", ".", "7", "-", "e9", "nan", "٣"])


@settings(max_examples=500)
@given(st.lists(pieces | st.text(st.characters(), max_size=3), max_size=6).map("".join))
@example('includes("a>=1") >= 7')
def test_any_text_is_a_gate_on_a_scorers_scale_or_our_own_error(text):
    try:
        gate = Gate.read(text, SCALES)
    except UsageError as error:
        assert "gate" in str(error)
    else:
        assert gate.sign in ("<", "<=", ">", ">=")
        assert 0 <= gate.limit <= SCALES[gate.scorer]
