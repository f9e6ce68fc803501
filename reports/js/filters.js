// Which exchanges and findings the reader has asked for.

const distinct = (values) =>
  [...new Set(values)].filter((value) => value != null).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
const KINDS = DATA.rows.flags.values.flat();
const isUnchecked = (row) => row.outcome === "answered" && row.unchecked !== null;

const ROW_FILTERS = {
  run: (row, value) => row.run === value,
  outcome: (row, value) =>
    value === "unchecked" ? isUnchecked(row) : value === "suspect" ? row.suspect : row.outcome === value,
  scope: (row, value) => row.scope === value,
  tag: (row, value) => row.tags?.includes(value),
};
// One finding must pass all of these.
const FINDING_FILTERS = {
  rule: (finding, value) => finding.rule === value,
  severity: (finding, value) => finding.severity === value,
  term: (finding, value) => finding.term === value,
  review: (finding, value) => decisions.stateOf(finding) === value,
};
const CHOICES = {
  run: SEVERAL_RUNS ? distinct(DATA.rows.run.values) : [],
  rule: distinct(KINDS.map((kind) => kind.rule)),
  severity: SEVERITIES.filter((severity) => KINDS.some((kind) => kind.severity === severity)),
  outcome: [
    ...distinct(DATA.rows.outcome.values),
    ...["suspect", "unchecked"].filter((value) => ROWS.some((row) => ROW_FILTERS.outcome(row, value))),
  ],
  scope: distinct(DATA.rows.scope.values).slice(0, 1000),
  tag: distinct(DATA.rows.tags.values.flat()).slice(0, 1000),
  review: KINDS.length ? ["open", "confirmed", "dismissed"] : [],
  term: [],
};
const FILTER_NAMES = [...Object.keys(CHOICES), "q"];

/** A test that passes what every filter of the table in the URL passes. Null if none is set. */
function testFor(filters) {
  const set = Object.entries(filters).filter(([name]) => address.get(name));
  const tests = set.map(([name, test]) => [test, address.get(name)]);
  return tests.length ? (item) => tests.every(([test, value]) => test(item, value)) : null;
}

/** A pattern for each word or quoted phrase in the search box. */
function searched() {
  return (address.get("q").match(/"[^"]+"|[^\s"]+/g) ?? []).map((word) => literally(word.replaceAll('"', "")));
}

function searchSpans(text) {
  const sources = searched().filter((source) => source.length > 1);
  return sources.length ? spansOf(text, new RegExp(sources.join("|"), "gi")).slice(0, 200) : [];
}

function matchingRows() {
  const [rowTest, findingTest] = [testFor(ROW_FILTERS), testFor(FINDING_FILTERS)];
  const patterns = searched().map((source) => new RegExp(source, "i"));
  return ROWS.filter(
    (row) =>
      (!rowTest || rowTest(row)) &&
      (!findingTest || row.flags.some(findingTest)) &&
      patterns.every((pattern) => textsOf(row).some((text) => text && pattern.test(text))),
  );
}

function textsOf({ id, scope, tags, detail, findings }) {
  const names = [id, scope, ...(tags ?? [])];
  if (!detail) return names;
  const given = (detail.given ?? []).flatMap(piecesOf).map((piece) => piece.text);
  return [...names, detail.answer, detail.model, detail.error, ...findings.map((finding) => finding.message), ...given];
}

function drawFilters() {
  const focused = document.activeElement?.name;
  const selects = Object.entries(CHOICES).map(([name, choices]) => {
    const value = address.get(name);
    const values = !value || choices.includes(value) ? choices : [...choices, value];
    const label = name[0].toUpperCase() + name.slice(1);
    const select = el(
      `select.${value ? "set" : ""}`,
      { name, "aria-label": label, change: () => review.filter({ [name]: select.value }) },
      el("option", { value: "" }, value ? `Any ${name}` : label),
      values.map((choice) => el("option", { value: choice }, choice)),
    );
    select.value = value;
    return values.length > 0 && select;
  });
  const clear = el("a.button", { href: "#view=exchanges" }, "Clear");
  fill(byId("filters"), selects, FILTER_NAMES.some((name) => address.get(name)) && clear);
  selects.find((select) => select && select.name === focused)?.focus();
  if (byId("search").value !== address.get("q")) byId("search").value = address.get("q");
}
