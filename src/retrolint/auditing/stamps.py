"""Each run's stamp, derived from its exchanges, and where the configuration changed between two runs."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from retrolint.auditing.prompts import SAMPLE, prompt_hash, prompt_texts, sample_positions, sent_at, short_hash
from retrolint.store.configurations import INPUT, SEED, as_shown, parameter_values, setups
from retrolint.store.database import Store
from retrolint.store.runs import Run

_VALUES_SHOWN = 3
_VALUE_CHARS = 40
# How far the mean context size must move to count as a change: on the same items, and on other ones.
RESIZED, _RESIZED_UNPAIRED = 0.02, 0.25


class Stamp(Struct, kw_only=True):
    """A field lists each value that the run has, commonest first. It holds no prompt text."""

    model: list[str]
    revision: list[str]
    fingerprint: list[str]
    params: dict[str, list[str]]
    seed: list[str]
    prompt: str | None  # a hash of what all prompts share: instructions, tools and template
    context_chars: int | None  # the mean size of all that the model was given
    extra: dict[str, list[str]]  # from the records' `stamp` and from --stamp, such as `commit`

    def fields(self) -> dict[str, str]:
        """Each known field as a short text."""
        return {name: brief(values) for name, values in self.values().items()}

    def values(self) -> dict[str, list[str]]:
        derived = {"model": self.model, "revision": self.revision, "fingerprint": self.fingerprint, **self.params}
        derived |= {"seed": self.seed, "prompt": [self.prompt] if self.prompt else []}
        derived["context_chars"] = [] if self.context_chars is None else [str(self.context_chars)]
        return {name: values for name, values in derived.items() if values} | self.extra


class Step(Struct):
    """A run in a history."""

    run: Run
    stamp: Stamp
    changed: list[str]  # the fields of the configuration that differ from the run before


def stamp_of(store: Store, run: Run) -> Stamp:
    with store.opened():
        found, extra = setups(store, run.run_id), _extra(store, run)
        [(chars,)] = store.rows("SELECT round(avg(context_chars)) FROM records WHERE run_id = $run", run=run.run_id)
        # What the user states stands in for what the log lacks.
        stated = {name: extra.pop(name, []) for name in ("model", "revision", "seed")}
        return Stamp(
            model=_commonest((setup.model, setup.exchanges) for setup in found) or stated["model"],
            revision=stated["revision"] or _commonest((setup.revision, setup.exchanges) for setup in found),
            fingerprint=_distinct(store, run, "fingerprint"),
            params=parameter_values(found),
            seed=_distinct(store, run, SEED) or stated["seed"],
            prompt=prompt_hash(store, run.run_id, sample_positions(store, run.run_id)),
            context_chars=int(chars) if chars else None,
            extra=extra,
        )


def history(store: Store, runs: list[Run]) -> list[Step]:
    """The runs in the order given. A new seed, commit or fingerprint is not a change of configuration."""
    steps: list[Step] = []
    with store.opened():
        for run in runs:
            step = Step(run, stamp_of(store, run), [])
            if steps:
                step.changed = _changed_settings(steps[-1].stamp, step.stamp) + _changed_input(store, steps[-1], step)
            steps.append(step)
    return steps


def brief(values: list[str]) -> str:
    if len(values) > _VALUES_SHOWN:
        return f"{len(values):,} values"
    return ", ".join(_shortened(value) for value in values)


def _shortened(value: str) -> str:
    """A schema or a grammar is prompt text, and too long for a table. Its hash still shows when it changes."""
    if len(value) > _VALUE_CHARS and (value[0] in "{[" or " " in value):
        return "#" + short_hash(value)
    return value


def _changed_settings(a: Stamp, b: Stamp) -> list[str]:
    """What one of the two logs does not record has not been seen to change."""
    pairs = {"model": (a.model, b.model), "revision": (a.revision, b.revision)}
    changed = [name for name, (before, after) in pairs.items() if before and after and set(before) != set(after)]
    if (a.params or a.model) and (b.params or b.model):
        names = sorted(a.params.keys() | b.params.keys())
        changed += [name for name in names if set(a.params.get(name, ())) != set(b.params.get(name, ()))]
    return changed


def _changed_input(store: Store, a: Step, b: Step) -> list[str]:
    """Judged on the items that both runs have, so that dropping a few items is no change."""
    if a.stamp.context_chars is None or b.stamp.context_chars is None:
        return []
    side = f"""(SELECT if(has_id, id, question_hash) AS item, scope, min({INPUT}) AS input,
                       arg_min(position, {INPUT}) AS position, arg_min(context_chars, {INPUT}) AS chars
                FROM records WHERE run_id = {{}} GROUP BY ALL)"""
    [(differing, before, after, sample)] = store.rows(
        f"""SELECT count_if(a.input != b.input), sum(a.chars), sum(b.chars),
                   min_by([a.position, b.position], hash(a.item, a.scope), {SAMPLE})
            FROM {side.format(a.run.run_id)} AS a JOIN {side.format(b.run.run_id)} AS b
            ON a.item = b.item AND a.scope IS NOT DISTINCT FROM b.scope"""
    )
    prompt = a.stamp.prompt != b.stamp.prompt
    if not sample:
        resized = abs(b.stamp.context_chars / a.stamp.context_chars - 1) > _RESIZED_UNPAIRED
        return ["prompt"] * prompt + ["context_chars"] * resized
    if not differing and not (prompt and _prompts_differ(store, a.run, b.run, sample)):
        return []
    resized = abs(after - before) > RESIZED * before
    return ["prompt"] * prompt + ["context_chars"] * resized or ["inputs"]


def _prompts_differ(store: Store, a: Run, b: Run, pairs: list[list[int]]) -> bool:
    before = sent_at(store, a.run_id, [pair[0] for pair in pairs])
    after = sent_at(store, b.run_id, [pair[1] for pair in pairs])
    return any(prompt_texts(before[first]) != prompt_texts(after[second]) for first, second in pairs)


def _extra(store: Store, run: Run) -> dict[str, list[str]]:
    rows = store.rows(
        """SELECT entry.key, entry.value, count(*) AS uses
           FROM (SELECT unnest(map_entries(stamp::MAP(VARCHAR, VARCHAR))) AS entry FROM records WHERE run_id = $run)
           WHERE entry.value IS NOT NULL GROUP BY 1, 2 ORDER BY 1, uses DESC, 2""",
        run=run.run_id,
    )
    extra: dict[str, list[str]] = {}
    for name, value, _ in rows:
        extra.setdefault(name, []).append(value)
    return extra | {name: [as_shown(value)] for name, value in run.stamp.items() if value is not None}


def _distinct(store: Store, run: Run, expression: str) -> list[str]:
    sql = f"SELECT {expression}, count(*) FROM records WHERE run_id = $run GROUP BY 1 ORDER BY 1"
    return _commonest(store.rows(sql, run=run.run_id))


def _commonest(counted: Iterable[tuple[str | None, int]]) -> list[str]:
    counts: Counter[str] = Counter()
    for value, count in counted:
        if value:
            counts[value] += count
    return [value for value, _ in counts.most_common()]
