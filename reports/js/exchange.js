// The open exchange.

const SHORT_QUESTION = 500; // a longer last turn is a whole prompt, and is shown only among what was given
const MOST_SCOPES = 40;
const ROOM_ABOVE = 36; // the selected finding keeps its place on the screen, under the one before it
const OUTCOME_TONES = { error: "error", empty: "warning" };
const NO_ANSWER = {
  "not-stored": "The log holds no answer.",
  error: "The call failed.",
  "tool-call": "The model called a tool.",
};

function drawExchange(row) {
  const pane = byId("exchange");
  if (!row) return fill(pane, el("p.empty", {}, "No exchange matches these filters."));
  const { detail } = row;
  const said =
    detail &&
    el(
      "div.said",
      {},
      el("section.reply", { tabindex: 0, "aria-label": "The answer" }, reply(row)),
      row.findings.length > 0 && el("ol.findings", { "aria-label": "Findings" }),
    );
  const body = detail ? el("div.sides", {}, said, DATA.context && givenPane(row)) : leftOut(row);
  return fill(pane, exchangeHead(row), scopeCards(row), body);
}

/** The parts that change with the selection and with each decision. */
function drawFindings(row, active) {
  if (!row?.detail) return;
  const [answer, findings] = [document.querySelector(".answer"), document.querySelector(".findings")];
  const spans = row.findings.filter((finding) => finding.start !== undefined);
  if (answer) {
    spans.push(...termSpans(active), ...searchSpans(row.detail.answer).map((span) => ({ ...span, searched: true })));
    fill(
      answer,
      marked(row.detail.answer, spans, (text, over) => spanMark(text, over, active)),
    );
  }
  showEvidence(row.detail, active);
  if (!active) return;
  fill(
    findings,
    row.findings.map((finding) => findingItem(finding, finding === active)),
  );
  scrollWithin(document.querySelector(".reply"), answer?.querySelector(".active"));
  findings.scrollTop = findings.querySelector(".active").offsetTop - ROOM_ABOVE;
}

/** A finding about a sentence or the whole answer may list the words that it is about. */
function termSpans(finding) {
  if (!Array.isArray(finding?.evidence.terms)) return [];
  const { evidence, row, start = 0, end = Infinity } = finding;
  const terms = new Set(evidence.terms.map((term) => String(term).toLowerCase()));
  const words = spansOf(row.detail.answer, WORD).filter((word) => word.start >= start && word.end <= end);
  return words.filter((word) => terms.has(word.found.toLowerCase()));
}

function spanMark(text, over, active) {
  const [[word], findings] = [over.filter((span) => !span.rule), over.filter((span) => span.rule)];
  const content = word ? el(word.searched ? "mark.searched" : "mark.warning.absent", {}, text) : text;
  if (!findings.length) return content;
  const shown = findings.includes(active) ? active : findings[0];
  const classes = [
    shown.severity,
    decisions.stateOf(shown),
    shown.broad ? "broad" : "",
    shown === active ? "active" : "",
  ];
  return el(
    `mark.span.${classes.join(".")}`,
    { title: findings[0].message, click: () => review.select(findings[0]) },
    content,
  );
}

function exchangeHead(row) {
  const { model, place, finish, scores = {} } = row.detail ?? {};
  const graded = Object.entries(scores).map(
    ([name, value]) => `${name} ${value === null ? "not graded" : Number(value.toPrecision(4))}`,
  );
  const facts = [
    SEVERAL_RUNS && row.run,
    model,
    finish === "length" && "cut off at the output limit",
    ...graded,
    place,
  ];
  const step = (label, text, by) =>
    el("button", { type: "button", "aria-label": label, title: label, click: () => review.stepExchange(by) }, text);
  return el(
    "header.exchange-head",
    {},
    el("a.button.back", { href: address.with({ at: "" }) }, "← List"),
    el(
      "div",
      {},
      el("h2", {}, labelOf(row)),
      badge(row.outcome, OUTCOME_TONES[row.outcome]),
      isUnchecked(row) && badge("unchecked", "warning"),
      row.risk !== null &&
        badge(`risk ${riskOf(row)}${row.suspect ? ", suspect" : ""}`, row.suspect ? "warning" : "neutral"),
      row.tags?.map((tag) => badge(tag, "accent")),
      el("small", {}, facts.filter(Boolean).join(" · ")),
    ),
    step("Previous exchange", "↑", -1),
    step("Next exchange", "↓", 1),
  );
}

/** Each scope of an item was answered alone, so each has its own card. */
function scopeCards(row) {
  if (row.scope === null) return null;
  const scopes = ROWS.filter((other) => other.id === row.id && other.run === row.run && other.repeat === row.repeat);
  if (scopes.length < 2) return null;
  scopes.sort((a, b) => (a.scope ?? "").localeCompare(b.scope ?? "", "en", { numeric: true }));
  const first = Math.max(Math.min(scopes.indexOf(row) - MOST_SCOPES / 2, scopes.length - MOST_SCOPES), 0);
  const cards = scopes.slice(first, first + MOST_SCOPES).map((one) => {
    const count = one.flags.reduce((sum, flag) => sum + flag.count, 0);
    return el(
      "a.scope",
      { href: address.with({ at: placeOf(one) }), "aria-current": one === row },
      el("b", {}, one.scope ?? "no scope"),
      count ? badge(counted(count, "finding"), one.flags[0].severity) : badge(one.outcome, OUTCOME_TONES[one.outcome]),
      el(`p.${one.outcome === "answered" ? "" : "muted"}`, {}, one.detail?.answer?.slice(0, 300)),
    );
  });
  return el("nav.scopes", { "aria-label": "The scopes of this item" }, cards);
}

function reply({ detail, outcome }) {
  const { answer, expected, answerable, citations, calls = [], reasoning, error } = detail;
  const last = detail.given?.at(-1);
  const question = last?.role === "question" && last.chars <= SHORT_QUESTION && el("div.text", {}, sourceText(last));
  const part = (title, content) => content && [caption(title), content];
  return [
    part("Question", question),
    part(
      "Answer",
      answer?.trim()
        ? el("div.text.answer", {}, answer)
        : el("p.muted", {}, NO_ANSWER[outcome] ?? "The answer is empty."),
    ),
    part("Error", error && el("pre.code", {}, error)),
    part("Expected", expected && el("div.text", {}, expected.join("\nor: "))),
    part("Expected", !expected && answerable === false && el("p", {}, "No answer: the right reply is to abstain.")),
    part(
      "Citations",
      citations &&
        el(
          "ul",
          {},
          citations.map(({ url, title }) => el("li.text", {}, link(url), title && ` · ${title}`)),
        ),
    ),
    calls.map((call) => part("Tool call", el("pre.code", {}, `${call.name} ${call.arguments}`))),
    reasoning && el("details", {}, el("summary.muted", {}, "Reasoning"), el("div.text.muted", {}, reasoning)),
  ];
}

function leftOut(row) {
  const quoted = (word) => (/^[\w./:@=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const words = [row.run, row.id].map(quoted);
  if (words.some((word) => word.replace("'", "").startsWith("-"))) words.unshift("--");
  return el(
    "div.notice",
    {},
    el("p", {}, "The texts of this exchange were left out, to keep the report small. To read it:"),
    el("pre.code", {}, `retrolint show ${words.join(" ")}`),
    el("p", {}, "Or write the report again with a higher ", el("code", {}, "--limit"), "."),
    el(
      "ul.points",
      {},
      row.flags.map((flag) => el(`li.${flag.severity}`, {}, `${flag.rule}: ${counted(flag.count, flag.severity)}`)),
    ),
  );
}
