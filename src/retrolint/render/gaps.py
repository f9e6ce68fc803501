"""What an audit did not cover. Every report for CI states it, so that none looks clean for lack of looking."""

from dataclasses import dataclass

from retrolint.auditing.audit import Audit
from retrolint.render.wording import counted

_UNANSWERED = {"error": "the call failed", "not-stored": "the log has no answer"}


@dataclass
class Gap:
    """The message may be posted: it leaves out errors' own words, which can quote a payload."""

    run: str | None
    message: str
    fatal: bool  # the command exits with 2


def gaps(audit: Audit) -> list[Gap]:
    """The fatal ones first."""
    found = []
    if unread := audit.workspace.unread:
        entries = counted(unread, "entry", "entries")
        found.append(Gap(None, f"{entries} of the input could not be read. The command's error output says why.", True))
    if audit.checked_nothing:
        found.append(Gap(None, "No rule could check anything.", True))
    for summary in audit.summaries:
        crashed = sorted({failure.partition(":")[0] for failure in summary.failures})
        found += [Gap(summary.name, f"The rule {rule} crashed.", True) for rule in crashed]
        for reason, count in summary.unchecked.items():
            message = f"{counted(count, 'answer was', 'answers were')} not checked against a context: {reason}."
            found.append(Gap(summary.name, message, False))
        for outcome, reason in _UNANSWERED.items():
            if count := summary.outcomes.get(outcome, 0):
                message = f"{counted(count, 'exchange has', 'exchanges have')} no answer to check: {reason}."
                found.append(Gap(summary.name, message, False))
    return sorted(found, key=lambda gap: not gap.fatal)


def why_unchecked(outcome: str, unchecked: str | None) -> str | None:
    """For one exchange. One that abstains or calls a tool leaves nothing out."""
    return unchecked if outcome == "answered" else _UNANSWERED.get(outcome)
