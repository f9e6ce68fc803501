"""A marker or URL that is not among the sources given."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.citations.claims import claims
from retrolint.checks.citations.given_urls import unknown_urls
from retrolint.checks.citations.markers import Marker
from retrolint.checks.citations.sources import given_texts, references, sources
from retrolint.checks.citations.urls import HostList
from retrolint.model.finding import Finding

_SHOWN = 8  # sources listed in a finding
_MOST = 50  # different markers flagged in one answer
# An answer's own list of references: "[7]: https://...", "[7] Title, https://...".
_DEFINITION = re.compile(r"(?m)^[ \t*-]{0,8}\[\^?(\d{1,3})\][^\n]{0,300}?://")
_AN_INSTRUCTION = re.compile(r"\b(?:cit\w+|e\.g\.|like|such as|example|format)\W[^\n]*\Z")


class DanglingOptions(Options):
    allowed_hosts: list[str]


class Dangling(Check[DanglingOptions]):
    options_type = DanglingOptions

    def __post_init__(self) -> None:
        self._allowed = HostList((host, True) for host in self.options.allowed_hosts)

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        return [*self._markers(analysis), *self._urls(analysis)]

    def _markers(self, analysis: Analysis) -> Iterator[Finding]:
        cited = analysis.part(references)
        if all(reference.sources for reference in cited) or (
            analysis.exchange.hidden and not analysis.exchange.citations
        ):
            return
        given = analysis.part(sources).all
        labels = list(dict.fromkeys(source.label for source in given))
        listing = ", ".join(labels[:_SHOWN]) + (f", and {len(labels) - _SHOWN} more" if len(labels) > _SHOWN else "")
        # A log that has only URLs may list each once, however many numbers the answer gave it.
        numbers = {reference.marker.label for reference in cited}
        is_renumbered = not any(source.text for source in given) and len(numbers) >= max(2, len(given))
        for marker in _unexplained(analysis):
            yield self.finding(
                "This citation points to no source that was given.",
                analysis.answer,
                (marker.start, marker.end),
                severity="note" if is_renumbered else None,
                details=[f"The sources given are {listing}."],
                sources=labels[:_SHOWN],
            )

    def _urls(self, analysis: Analysis) -> Iterator[Finding]:
        for page, span, near in unknown_urls(analysis):
            if not self._allowed.get(page):
                yield self.finding(
                    f"{'This' if span else 'A cited'} URL is not among the sources given.",
                    analysis.answer,
                    span,
                    details=[f"From the same site: {', '.join(near[:3])}" if near else f"No source is on {page.host}."],
                    url=str(page),
                    look_for=near[0] if near else page.host,
                )


def _unexplained(analysis: Analysis) -> list[Marker]:
    """The first use of each marker that resolves to nothing, and that the answer neither defines, denies nor copies."""
    defined = set(_DEFINITION.findall(analysis.answer))
    denied = {marker for claim in analysis.part(claims) if claim.denies_the_source for marker in claim.markers}
    first: dict[str, Marker] = {}
    for marker, targets in analysis.part(references):
        if not targets and marker not in denied and marker.label not in defined:
            first.setdefault(f"{marker.noun} {marker.label}" if marker.noun else f"[{marker.label}]", marker)
    text = "\n".join(given_texts(analysis.exchange)).lower()
    return [marker for written, marker in islice(first.items(), _MOST) if not _is_copied(written.lower(), text)]


def _is_copied(marker: str, text: str) -> bool:
    """Whether it is a source's own footnote or cross-reference, and not just the prompt's example of a marker."""
    places = (found.start() for found in re.finditer(rf"{re.escape(marker)}(?!\d)", text))
    return any(not _AN_INSTRUCTION.search(text, max(0, place - 40), place) for place in places)
