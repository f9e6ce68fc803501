"""Compares the text that a question asks about with the strings that a program works on."""

import re

from retrolint.checks.programs.comparison import Input, Sides, Supplied, plain
from retrolint.checks.programs.literals import Literals, Role
from retrolint.checks.programs.question import Question
from retrolint.text.folding import key
from retrolint.text.languages import language_of

_FILE_OR_PATTERN = re.compile(r"://|^[\w./~-]+\.[a-z]{2,7}$|^\w+/\w+$|\\[a-zA-Z]|%[a-zA-Z]|^[\^\[(].*[$\]+*)]$")
# "The letters in the capital of France" describes its input, and the program has to supply it.
_DESCRIBED = re.compile(
    r"(?i)\b(?:in|of|reverse|spell) (?:the|its|his|her|their|my|your) "
    r"(?!(?:word|string|text|phrase|sentence|letters?|following|list|words|characters?|vowels?)\b|name (?!of))"
)


def compare_texts(question: Question, program: Literals, supplied: Supplied, operations: re.Pattern[str]) -> Sides:
    """Quoted text is an input. Failing that, a question about letters or words has it among its other words."""
    strings = [string for string in program.strings if len(str(string.value)) > 1]
    spelled = [plain(str(string.value)) for string in strings]
    inputs = {
        string.text: words
        for string, words in zip(strings, spelled, strict=True)
        if string.role is Role.INPUT and re.search(r"[^\W\d_]", words) and not _FILE_OR_PATTERN.search(str(string.value))
        and (string.variable or not string.in_function)
    }  # fmt: skip
    if question.quoted:
        return _compare_quoted(question, inputs, spelled, supplied)
    asked = plain(question.asked)
    if not (question.letters or operations.search(question.asked)) or _DESCRIBED.search(question.asked):
        in_place = {string.text for string in strings if not string.variable}  # a variable may hold a ticker or a city
        return Sides(
            [],
            [Input(text, words in asked or supplied.has(words)) for text, words in inputs.items() if text in in_place],
        )
    stop_words = language_of(question.text).stop_words
    subject = [
        word
        for word in plain(operations.sub(" ", question.asked)).split()
        if key(word) not in stop_words and len(word) > 1 and not word.isdigit()
    ]
    # A string may also hold the subject among other words, if it holds all of it.
    ours = [
        Input(text, words in asked or words.replace(" ", "") == "".join(subject) or supplied.has(words))
        for text, words in inputs.items()
    ]
    is_used = any(words in asked and not set(words.split()).isdisjoint(subject) for words in spelled)
    return Sides([Input(" ".join(subject), is_used)] if subject else [], ours)


def _compare_quoted(question: Question, inputs: dict[str, str], spelled: list[str], supplied: Supplied) -> Sides:
    whole = {words.replace(" ", "") for words in spelled}
    sides, rest = Sides(), plain(question.text)
    for quote in filter(lambda quote: plain(quote).strip(), question.quoted):
        words = plain(quote)
        is_used = (
            words.replace(" ", "") in whole
            or whole.issuperset(words.split())
            or any(words in one for one in spelled if one not in inputs.values())
        )
        sides.question.append(Input(quote, is_used))
        if not is_used:
            rest = rest.replace(words, " ")  # "hello" is not explained by a question about "hello world"
    quotes = {plain(quote).replace(" ", "") for quote in question.quoted}
    sides.program = [
        Input(text, words in rest or words.replace(" ", "") in quotes or supplied.has(words))
        for text, words in inputs.items()
    ]
    return sides


def compare_letters(question: Question, program: Literals) -> Sides:
    if not question.letters:
        return Sides()
    letters = {
        string.text: str(string.value).lower()
        for string in program.strings
        if len(set(str(string.value).lower())) == 1 and str(string.value).isalpha()
    }
    return Sides(
        [Input(letter, letter in letters.values()) for letter in dict.fromkeys(question.letters)],
        [Input(text, letter in question.letters) for text, letter in letters.items()],
    )
