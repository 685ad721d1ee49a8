"""A slice of ``python -m benchmarks.changes``."""

from tests.matching import scenes


def test_no_generated_change_leads_to_a_wrong_result_and_harmless_ones_replay(stage):
    results = [result for seed in range(40) for result in scenes.run(stage, seed)]
    assert [line for _, verdict, line in results if verdict == "wrong"] == []
    harmless = [(verdict, line) for case, verdict, line in results if case.harmless]
    refused = [line for verdict, line in harmless if verdict == "refused"]
    assert len(refused) <= 0.02 * len(harmless), refused
