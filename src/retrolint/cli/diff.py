"""`diff`."""

from typing import Any

import click

import retrolint
from retrolint.cli.options import source_options
from retrolint.cli.output import Output, output_options
from retrolint.cli.session import log, progress_bar
from retrolint.render import formats


@click.command()
@click.argument("a")
@click.argument("b")
@output_options("Diff", limit="flipped items and pairs", context=True)
@click.option("--measure", metavar="NAME", help="Rest the verdict on this measure. Default: the harness's own grade.")
@click.option(
    "--fail-on",
    "gates",
    multiple=True,
    type=click.Choice(["regression", "drift"]),
    help="Exit with 1 if the outcome got worse beyond noise, or on any verdict of drift.",
)
@click.option("--volatile", multiple=True, metavar="PATTERN", help="Disregard this request text, such as a clock.")
@click.option("--show", metavar="ID", help="Show this item's pairs in full, instead of the verdict.")
@click.option("--scope", metavar="NAME", help="With --show: only this scope of the item.")
@source_options
def diff(
    a: str,
    b: str,
    output: Output,
    measure: str | None,
    gates: tuple[Any, ...],
    show: str | None,
    scope: str | None,
    **options: Any,
) -> bool:
    """Compare two runs: config drift, or just noise?

    A and B are each a SOURCE. A folder, or a quoted glob of stored runs, makes a side of several repeats.

    \b
    Examples:
      retrolint diff may.jsonl july.jsonl -o diff.html
      retrolint diff 'main-*' candidate.jsonl --fail-on regression
      retrolint diff may july --show q07
    """
    if show is not None:
        _check_show(output, gates)
        output.emit(retrolint.show_pair(a, b, show, scope, progress=progress_bar, **options))
        return False
    if scope is not None:
        raise click.UsageError("--scope goes with --show ID.")
    result = retrolint.diff(a, b, measure=measure, progress=progress_bar, **options)
    output.emit(result)
    if not result.requests.paired:
        log.error("Nothing was paired. If the logs have ids or questions, point to them with --map.")
        return False
    failed = [gate for gate in gates if result.fails(gate)]
    for gate in failed:
        unjudged = result.untested and (gate == "regression" or result.verdict == "unknown")
        log.warning("--fail-on %s: %s", gate, "failed, as there is no measure to judge by." if unjudged else "failed.")
    return bool(failed)


def _check_show(output: Output, gates: tuple[str, ...]) -> None:
    if gates:
        raise click.UsageError("--show gives no verdict, so it cannot go with --fail-on.")
    if output.format not in formats.WRITERS["Pairs"]:
        raise click.UsageError(f"With --show, --format is one of: {', '.join(formats.WRITERS['Pairs'])}.")
    for path in output.files:
        formats.format_of(path, "Pairs")
