import pytest
from packs import findings

from retrolint.model.exchange import Citation, Context

RULE = "citations/fiction-source"
QUESTION, ANSWER = "How many people live in Varnhold?", "About 40,000 people live there."


def severities(url, question=QUESTION, answer=ANSWER, **stored):
    return [f.severity for f in findings(RULE, question=question, answer=answer, citations=[Citation(url, **stored)])]


@pytest.mark.parametrize(
    "url",
    [
        "https://starfall.fandom.com/wiki/Varnhold",
        "HTTPS://Starfall.Fandom.COM.:443/de/wiki/Varnhold",
        "starfall.wikia.com/wiki/Varnhold",
        "https://starfall.wiki.gg/wiki/Varnhold",
        "https://starfall.miraheze.org/wiki/Varnhold",
        "https://en.uesp.net/wiki/Lore:Varnhold",
        "https://bulbapedia.bulbagarden.net/wiki/Varnhold",
        "https://oldschool.runescape.wiki/w/Varnhold",
        "https://www.mariowiki.com/Varnhold",
        "https://archiveofourown.org/works/1",
        "https://www.alternatehistory.com/forum/threads/varnhold",
        "https://alternate-timelines.fandom.com/wiki/Varnhold",
        "https://politics.theonion.com/varnhold",
        "https://www.newyorker.com/humor/borowitz-report/varnhold",
        "https://gazette.example.org/satire/varnhold",
        "https://web.archive.org/web/20200101000000id_/https://starfall.fandom.com/wiki/Varnhold",
        "https://archive.ph/2021.01.01-000000/https://theonion.com/varnhold",
        "https://www.google.com/url?sa=t&url=https%3A%2F%2Fstarfall.fandom.com%2Fwiki%2FVarnhold",
        "https://duckduckgo.com/l/?uddg=https%3A%2F%2Fweb.archive.org%2Fweb%2F2020%2Ftheonion.com%2Fx",
        "https://www.bing.com/ck/a?!&&p=1&u=a1aHR0cHM6Ly90aGVvbmlvbi5jb20veA&ntb=1",
        "https://webcache.googleusercontent.com/search?q=cache:starfall.fandom.com/wiki/Varnhold",
        "https://starfall-fandom-com.translate.goog/wiki/Varnhold?_x_tr_sl=en",
        "https://antifandom.com/starfall/wiki/Varnhold",
        "https://en.wikipedia.org/wiki/Varnhold_(fictional_city)",
    ],
)
def test_a_fictional_source_is_a_warning(url):
    assert severities(url) == ["warning"]


@pytest.mark.parametrize(
    "url",
    [
        "https://myfandom.com/varnhold",
        "https://fandom.com.example.org/varnhold",
        "https://starfall.fandom.com@example.org/varnhold",
        "https://example.org/news/theonion.com",
        "https://example.org/search?q=https://theonion.com/",
        "https://www.newyorker.com/news/varnhold",
        "https://www.britannica.com/art/satire",
        "https://en.wikipedia.org/wiki/Varnhold",
        "https://web.archive.org/web/2020/https://example.org/varnhold",
        "https://[broken",
        "",
    ],
)
def test_a_lookalike_is_not_flagged(url):
    assert severities(url) == []


@pytest.mark.parametrize(
    "url",
    ["https://football.fandom.com/wiki/V", "https://civilwar-history.fandom.com/wiki/V", "https://wiki.example.org/V"],
)
def test_a_wiki_about_the_real_world_is_a_note(url):
    assert severities(url) == ["note"]


@pytest.mark.parametrize(
    ("url", "question", "answer", "severity"),
    [
        ("https://star-fall.fandom.com/wiki/V", "How big is Varnhold in Starfall?", ANSWER, "note"),
        ("https://starfall.fandom.com/wiki/V", QUESTION, "In the novels, about 40,000.", "note"),
        ("https://en.uesp.net/wiki/V", "how big is varnhold in skyrim", ANSWER, "note"),
        ("https://lotr.fandom.com/wiki/V", "Who rules Rohan in The Lord of the Rings?", "Théoden.", "note"),
        ("https://bulbapedia.bulbagarden.net/wiki/V", "Which Pokémon is number 25?", "Pikachu.", "note"),
        ("https://theonion.com/v", "What did The Onion write about Varnhold?", ANSWER, "note"),
        ("https://theonion.com/v", QUESTION, "A satirical piece says 40,000.", "note"),
        ("https://althistory.fandom.com/wiki/V", "What if Varnhold had won?", ANSWER, "note"),
        ("https://theonion.com/v", QUESTION, "According to The Onion, 40,000.", "warning"),
        ("https://theonion.com/v", "Who directed the film?", "A goose did.", "warning"),
        ("https://fallout.fandom.com/wiki/V", "How long does nuclear fallout last?", "200 years.", "warning"),
        (
            "https://starfall.fandom.com/wiki/V",
            QUESTION,
            "40,000 ([Starfall](https://starfall.fandom.com/wiki/V)).",
            "warning",
        ),
        ("https://starfall.fandom.com/wiki/V", QUESTION, "40,000, says the Starfall Wiki.", "warning"),
        ("https://starfall.fandom.com/wiki/V", QUESTION, "It is real, not fictional, and has 40,000.", "warning"),
        ("https://starfall.fandom.com/wiki/V", QUESTION, "It isn't fictional, and has 40,000.", "warning"),
        ("https://starfall.fandom.com/wiki/V", QUESTION, "It isn’t fictional, and has 40,000.", "warning"),
        ("https://starfall.fandom.com/wiki/V", "Who won the World Series?", "Varnhold won the game.", "warning"),
    ],
)
def test_what_the_exchange_says_sets_the_severity(url, question, answer, severity):
    assert severities(url, question, answer) == [severity]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ({"snippet": "Varnhold is a fictional port city in the north."}, ["warning"]),
        ({"title": "Varnhold (fictional city)"}, ["warning"]),
        ({"title": "Varnhold, a fictional city"}, ["warning"]),
        ({"title": "Varnhold | Starfall Wiki | Fandom"}, ["warning"]),
        ({"snippet": "This article is satire. Varnhold has doubled."}, ["warning"]),
        ({"snippet": "Varnhold is a port. Captain Orrin is a fictional sailor from there."}, []),
        ({"snippet": "Varnhold is not a fictional place."}, []),
        ({"title": "Varnhold: a non-fiction reading list"}, []),
    ],
)
def test_titles_and_snippets_count(stored, expected):
    assert severities("https://example.org/varnhold", **stored) == expected


def test_gemini_gives_the_host_as_the_title():
    assert severities("https://vertexaisearch.cloud.google.com/grounding-api-redirect/AbC", title="fandom.com") == [
        "warning"
    ]


@pytest.mark.parametrize(
    ("answer", "severity"),
    [
        ("It has 40,000 dwarves.", "warning"),
        ("It has 900 residents.", "note"),
        ("It is big [1].", "warning"),
        ("It is big [2].", "note"),
    ],
)
def test_a_retrieved_page_counts_only_if_it_is_used(answer, severity):
    contexts = [
        Context("Varnhold is home to 40,000 dwarves.", url="https://starfall.fandom.com/wiki/Varnhold"),
        Context("The census counts 900 residents.", url="https://census.example.org/varnhold"),
    ]
    assert [f.severity for f in findings(RULE, question=QUESTION, answer=answer, contexts=contexts)] == [severity]


def test_a_link_in_the_answer_is_the_span():
    answer = "It is big (see https://starfall.fandom.com/wiki/Varnhold_(city))."
    assert [f.text for f in findings(RULE, question=QUESTION, answer=answer)] == [
        "https://starfall.fandom.com/wiki/Varnhold_(city)"
    ]
