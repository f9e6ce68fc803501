import json

import pytest
from packs import findings

from retrolint.model.exchange import Program, ToolCall

KEPT = [
    ("Write a function to reverse a string", "retto", "Here it is."),
    ("What is the total?", "1234.5", "It comes to $1,234.50."),
    ("What is the mean?", "3.3333333333333335", "About 3.33."),
    ("What is the share?", "0.256", "That is 25.6%."),
    ("How many?", "12", "There are twelve."),
    ("How many?", "0", "There are none."),
    ("How many?", "1234567", "Roughly 1.2 million."),
    ("How many?", "12345", "About 12,000."),
    ("How many buses?", "2.3", "You need 3 buses."),
    ("How long?", "5400", "It takes 1.5 hours."),
    ("What is the change?", "-40", "It is a loss of $40."),
    ("Add 3 and 4", "The sum of 3 and 4 is 7", "7"),
    ("How many sold?", "Total: 72\nSold: 40", "She sold 40."),
    ("Sort [41, 5, 17]", "[5, 17, 41]", "Sorting [41, 5, 17] gives 5, 17 and 41."),
    ("Scale the list", "[100, 200]", "[100,200]"),
    ("How many primes are below 20?", "[2, 3, 5, 7, 11, 13, 17, 19]", "There are 8."),
    ("Is 221 prime?", "False", "No, 221 is 13 × 17."),
    ("Is 223 prime?", "True", "223 is prime."),
    ("Is kayak a palindrome?", "kayak is a palindrome", "Yes, it reads the same both ways."),
    ("Reverse otter", "retto", "Backwards, it is **Retto**."),
    ("What is the date?", "2031-05-05 14:03:11.123", "It is 5 May 2031."),
    ("Plot it", "Saved to plot.png", "Here is your chart."),
    ("What is the mean?", "np.float64(3.5)", "3.5"),
    ("What is 2 to the 70?", "1180591620717411303424", "It is 1,180,591,620,717,411,303,424."),
    ("What is the bill with a tip of 5?", "42", "The meal is 42, and 42 + 5 = 47. The answer is 47."),
]

LOST = [
    ("What is 10 divided by 4?", "2.5", "It is 2.", "2"),
    ("What is the total?", "391", "The total is 381.", "381"),
    ("What is the total?", "391", "The total is 3910.", "3910"),
    ("What is the total?", "391", "Totals are an interesting subject.", None),
    ("What is the mean?", "3.14159", "It is 3.41.", "3.41"),
    ("What is the result?", "-8", "The result is 8.", "8"),
    ("What is the total?", "42", "The program printed 42, but the answer is 48.", "48"),
    ("Double [4, 9]", "[8, 18]", "You get 8 and 19.", "19"),
    ("Sort [41, 5, 17]", "[5, 17, 41]", "Sorted: [5, 41, 17]", None),
    ("Sort these: pear fig lime", "['fig', 'lime', 'pear']", "fig, pear, lime", None),
    ("Describe the data", "mean: 5\nmedian: 4", "The mean is 5 and the median is 7.", "7"),
    ("Is 221 prime?", "False", "Yes, it is prime.", "Yes"),
    ("Is 221 prime?", "False", "221 is prime.", "is prime"),
    ("Is 221 prime?", "False", "I am looking at a map of the coast.", None),
    ("Reverse otter", "retto", "Backwards, it is retot.", None),
    ("Reverse 'good day'", "yad doog", "It is yda doog.", None),
    ("What is the date?", "Monday, May 05, 2031", "Today is May 23, 2029.", "May 23, 2029"),
    ("What is 2 to the 70?", "1180591620717411303424", "It is 1180591620717411303425.", "1180591620717411303425"),
]


def mismatches(question, output, answer):
    return findings("programs/result-mismatch", question=question, answer=answer, programs=[Program("f()", output, 0)])


@pytest.mark.parametrize(("question", "output", "answer"), KEPT)
def test_a_result_in_other_words_passes(question, output, answer):
    assert mismatches(question, output, answer) == []


@pytest.mark.parametrize(("question", "output", "answer", "text"), LOST)
def test_a_changed_or_buried_result_is_flagged(question, output, answer, text):
    assert [finding.text for finding in mismatches(question, output, answer)] == [text]


def test_the_prose_is_held_to_an_output_that_the_answer_shows():
    shown = "```python\nprint(6 * 7)\n```\nOutput:\n```\n42\n```\nSo the answer is {}."
    assert not findings("programs", question="What is 6 times 7?", answer=shown.format(42))
    assert [f.text for f in findings("programs", question="What is 6 times 7?", answer=shown.format(48))] == ["48"]


CRASH = Program("print(1 / 0)", "ZeroDivisionError: division by zero", 1)


@pytest.mark.parametrize(
    ("answer", "flagged"),
    [
        ("✔ Verified. It is 0.", True),
        ("The code ran without errors and gave 0.", True),
        ("I ran the code, and it gives 0.", True),
        ("All tests passed.", True),
        ("I confirmed this by running it.", True),
        ("This could not be verified.", False),
        ("Unverified: it may be 0.", False),
        ("I ran the code, and it raised a ZeroDivisionError.", False),
        ("Make sure the tests pass.", False),
        ("It is undefined.", False),
    ],
)
def test_a_claim_over_a_crash(answer, flagged):
    assert bool(findings("programs/false-badge", answer=answer, programs=[CRASH])) == flagged


@pytest.mark.parametrize(
    ("result", "flagged"),
    [
        ('Traceback (most recent call last):\n  File "a.py"\nNameError: x', True),
        ("ReferenceError: x is not defined", True),
        (json.dumps({"stdout": "", "stderr": "boom", "exit_code": 2}), True),
        (json.dumps({"error": "timeout"}), True),
        ("Exit code: 137", True),
        (json.dumps({"stdout": "Error: 0.02", "exit_code": 0}), False),
        ("Standard error: 0.02", False),
    ],
)
def test_a_tool_result_shows_the_failure(result, flagged):
    calls = [ToolCall("python", "print(x)", result)]
    assert bool(findings("programs/false-badge", answer="✓ verified", earlier_calls=calls)) == flagged


def test_a_mended_attempt_is_no_false_badge():
    assert not findings("programs/false-badge", answer="✓ verified: 1", programs=[CRASH, Program("print(1)", "1", 0)])
