# ruff: noqa: E501
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tess.sessions.testing import output

RUNS = {
    "pytest": ("FAILED t.py::test_a[x y] - assert 1\n=== 1 failed, 3 passed, 1 error in 0.12s ===", (3, 2), "t.py::test_a[x y]"),
    "unittest": ("FAIL: test_a (t.T.test_a)\nRan 4 tests in 0.001s\n\nFAILED (failures=1)", (3, 1), "test_a"),
    "go": ("--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tapp\t0.002s", None, "TestA"),
    "cargo": ("test m::a ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 0 ignored\ntest result: ok. 1 passed; 0 failed;", (3, 1), "m::a"),
    "jest": ("  ● login › retries\n  ● Console\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 3 passed, 4 total", (3, 1), "login › retries"),
    "vitest": (" FAIL  a.test.ts > retries\n Test Files  1 failed (1)\n      Tests  1 failed | 3 passed (4)", (3, 1), "a.test.ts > retries"),
    "node": ("✖ retries (1.2ms)\nℹ pass 3\nℹ fail 1\n✖ failing tests:\n✖ retries (1.2ms)", (3, 1), "retries"),
    "tap": ("not ok 2 - retries\nnot ok 3 - later # TODO\n# pass 3\n# fail 1", (3, 1), "retries"),
    "rspec": ("4 examples, 1 failure\nrspec ./a_spec.rb:4 # Login retries", (3, 1), "Login retries"),
    "phpunit": ("1) LoginTest::testRetry\nTests: 4, Assertions: 9, Failures: 1.", (3, 1), "LoginTest::testRetry"),
    "maven": ("[ERROR] a.T.retry -- Time elapsed: 0.1 s <<< FAILURE!\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0", (3, 1), "a.T.retry"),
    "dotnet": ("  Failed App.Retry [3 ms]\nFailed!  - Failed:     1, Passed:     3, Skipped:     0", (3, 1), "App.Retry"),
}  # fmt: skip


@pytest.mark.parametrize("runner", RUNS)
def test_counts_and_failing_tests_are_read_through_colours_and_time_stamps(runner):
    text, counts, name = RUNS[runner]
    dressed = "".join(f"2027-01-01T10:00:00.1234567Z \x1b[1m{line}\x1b[0m\r\n" for line in text.split("\n"))
    for lines in map(output.lines_of, (text, dressed)):
        assert (output.counts(lines), output.failing(lines)) == (counts, [name])


@pytest.mark.parametrize(
    "text",
    [
        "Ran 5 tests in 0.001s\n\nOK (skipped=2)",
        "Ran 5 tests in 0.001s\n\nOK (skipped=1, expected failures=1)",
        "5 examples, 0 failures, 2 pending",
        "5 runs, 9 assertions, 0 failures, 0 errors, 2 skips",
        "5 tests, 0 failures, 1 excluded, 1 skipped",
        "[WARNING] Tests run: 5, Failures: 0, Errors: 0, Skipped: 2",
        "Tests: 5, Assertions: 3, Skipped: 1, Incomplete: 1.",
        "=== 3 passed, 2 skipped in 0.1s ===",
    ],
)
def test_a_skipped_test_has_not_passed(text):
    assert output.counts(output.lines_of(text)) == (3, 0)


def test_of_a_long_log_the_failure_and_the_end_are_kept():
    lines = [*(f"ok {number}" for number in range(9000)), "the summary"]
    lines[4000] = "AssertionError: 1 != 3"
    part = output.failing_part(lines)
    assert ("AssertionError" in part, part.endswith("the summary"), "ok 2000" in part) == (True, True, False)


@given(
    st.lists(
        st.text() | st.sampled_from(["##[error]x", "##[group]Run y", "Error", "9" * 5000 + " passed in 1s"]),
        max_size=400,
    )
)
def test_any_output_gives_a_bounded_part(text):
    lines = output.lines_of("\n".join(text))
    output.counts(lines), output.failing(lines)
    assert len(output.failing_part(lines).split("\n")) <= 2 * output.MAX_LINES
