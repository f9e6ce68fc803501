"""The sentences about a `Variance`, the same in every report."""

from retrolint.compare.statistics import ALPHA
from retrolint.compare.variance.result import Agreement, Configuration, Plan, Spread, Variance
from retrolint.render.wording import counted, figure, p_in_prose

# The name and meaning of each field of `Components`, in the order to show them.
COMPONENTS = {
    "item": ("items", "some are harder than others; pairing cancels this"),
    "configuration": ("configuration", "the setup differs; this is not noise"),
    "run_shift": ("run shift", "a whole run moves together; more items do not help"),
    "sampling": ("sampling", "one item comes out differently from run to run"),
    "seed": ("seed", "what fixing the seed removes"),
    "nondeterminism": ("nondeterminism", "what remains with the same seed"),
    "unresolved": ("unresolved", "sampling or configuration; only a repeat can tell"),
}
WITHIN_SAMPLING = ("seed", "nondeterminism")


def headline(result: Variance) -> str:
    """The one sentence to take away."""
    if result.primary is None:
        return answers(result)
    name, spread = result.primary, result.measures[result.primary]
    if spread.noise is None:
        return f"Nothing was repeated under one configuration, so the noise in {name} is unknown."
    several = len(result.configurations) > 1
    if not spread.noise.swing:
        return f"No item's {name} changed between repeats{' of one configuration' * several}."
    noisiest = [one.noise for one in spread.by_configuration].index(spread.noise)
    within = f" of configuration {result.configurations[noisiest].name}" if several else ""
    return f"Two single runs{within} can differ by ±{figure(spread.noise.swing)} in {name} by chance alone (95%)."


def design(result: Variance) -> str:
    setups = len(result.configurations)
    grouped = f"in {setups} configurations" if setups > 1 else "of one configuration"
    runs, items = counted(len(result.runs), "run"), counted(result.items, "item")
    return f"{runs} {grouped}, over {items} paired by {result.paired_by}."


def left_out(result: Variance) -> str | None:
    parts = [
        result.missing and f"{counted(result.missing, 'exchange')} missing from a run",
        result.errors and counted(result.errors, "failed call"),
        result.stray_requests and f"{counted(result.stray_requests, 'request')} unlike the other repeats",
    ]
    return f"Left out, not scored as 0: {', '.join(part for part in parts if part)}." if any(parts) else None


def answers(result: Variance) -> str:
    if not result.answers.items:
        return "No answer is stored for two repeats of an item."
    return _agreeing(result.answers, "got the same answer every time, byte for byte")


def outcomes(result: Variance) -> str | None:
    """Only where an item was answered in one repeat and, say, declined in another."""
    if result.outcomes.unanimous == result.outcomes.items:
        return None
    return _agreeing(result.outcomes, "had the same outcome (answered, abstained, ...) every time")


def flips(name: str, spread: Spread) -> str | None:
    if not spread.repeated_items:
        return None
    steady = spread.repeated_items - spread.flipping_items
    agreed = Agreement(items=spread.repeated_items, unanimous=steady, pairwise=spread.agreement)
    return _agreeing(agreed, f"got the same {name} every time")


def run_shift(spread: Spread) -> str | None:
    p = spread.noise.run_shift_p if spread.noise else None
    if p is None or p > ALPHA:
        return None
    shown = p_in_prose(p)
    return f"Whole runs shift by more than sampling explains ({shown}): look at the server, the grader or the day."


def is_steady(spread: Spread) -> bool:
    """Whether each item always had the same value, which leaves nothing to split."""
    return not (spread.flipping_items or spread.components.configuration or spread.components.unresolved)


def steady(result: Variance) -> str | None:
    names = [name for name, spread in result.measures.items() if name != result.primary and is_steady(spread)]
    return f"No change between repeats in: {', '.join(names)}." if names else None


def settings(configuration: Configuration) -> str:
    return " ".join(f"{name}={value}" for name, value in configuration.settings.items())


def plan_items(plan: Plan) -> str:
    return "no number will do" if plan.items is None else f"{plan.items:,}"


def is_outside(spread: Spread, run: int) -> bool:
    """Whether the run's mean lies outside its noise band."""
    mean, band = spread.per_run[run], spread.bands[run]
    return mean is not None and band is not None and not band[0] <= mean <= band[1]


def percent(share: float | None) -> str:
    """Never rounds a part that exists to nothing, or to the whole."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _agreeing(agreed: Agreement, what: str) -> str:
    sentence = f"{agreed.unanimous:,} of {counted(agreed.items, 'item')} {what}"
    if agreed.unanimous == agreed.items:
        return f"{sentence}."
    return f"{sentence}; two repeats agree {percent(agreed.pairwise)} of the time."
