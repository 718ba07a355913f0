import scorekit

PUBLIC = """
Cascade Evidence Grade Item LLMJudge Label LocalJudge Prompt Run Score Scorekit ScorekitError Scorer Skip Step ToolCall
Usage UsageError annotate check compare create_scorer from_metric save_baseline scorer verdict_scorer
"""


def test_the_public_names_are_these_and_each_loads():
    assert scorekit.__all__ == PUBLIC.split()
    assert [getattr(scorekit, name).__name__ for name in scorekit.__all__] == scorekit.__all__
