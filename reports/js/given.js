// What the model was given, with the nearest evidence marked.

const ROLES = {
  document: "Passage",
  system: "System prompt",
  user: "Earlier user turn",
  tools: "Tool definitions",
  tool: "Tool result",
  assistant: "The model's earlier turn",
  "tool-call": "The model's tool call",
  question: "Last user turn",
};
const STEM = 5; // letters that two words must share
const MOST_ECHOES = 6; // a commoner word locates nothing

/** Where a finding's nearest evidence is: its source, the piece of that source, and the span in the piece. */
function evidenceOf(finding) {
  if (!finding?.evidence.nearest) return null;
  const [index, start, end] = finding.evidence.nearest;
  const source = finding.row.detail.given?.at(index);
  const piece = source && piecesOf(source).findLast((one) => one.start <= start);
  if (!piece) return null;
  const units = unitsOf(piece.text);
  return { source, piece, span: { start: units(start - piece.start), end: units(end - piece.start) } };
}

function givenPane(row) {
  const { detail } = row;
  let passages = 0;
  const sources = (detail.given ?? []).map((source) => {
    const own = source.role === "assistant" || source.role === "tool-call";
    const name = ROLES[source.role] + (source.role === "document" ? ` ${++passages}` : "");
    const facts = [source.id, source.title, source.url && link(source.url)];
    facts.push(source.score !== undefined && `score ${Number(source.score.toPrecision(4))}`, own && "supports nothing");
    const heading = el(
      "small",
      {},
      el("b", {}, name),
      facts.filter(Boolean).map((fact) => [" · ", fact]),
    );
    source.element = el("div.text", {});
    return el(`div.source.${own ? "own" : ""}`, {}, heading, source.element);
  });
  return el(
    "section.given",
    { tabindex: 0, "aria-label": "What the model was given" },
    caption("What the model was given"),
    isUnchecked(row) && el("p.notice", {}, `The answer was not checked against it: ${row.unchecked}.`),
    sources.length ? sources : el("p.muted", {}, "The log holds no question or context for this exchange."),
    detail.programs?.map(({ code, output, exit_code: status, verified }) => [
      caption(verified ? "Program, logged as verified" : "Program"),
      el("pre.code", {}, code),
      output && [caption(status ? `Output, exit code ${status}` : "Output"), el("pre.code", {}, output)],
    ]),
  );
}

function sourceText(source, spansIn = () => []) {
  const gap = (size) =>
    size > 0 && el("span.gap", {}, `${counted(size, "character")} left out; retrolint show has them`);
  let reached = 0;
  const parts = piecesOf(source).map(({ start, text }) => {
    const skipped = start - reached;
    reached = start + text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
    const mark = (stretch, over) => el(`mark.${over.map((span) => span.kind).join(".")}`, {}, stretch);
    return [gap(skipped), marked(text, spansIn({ start, text }), mark)];
  });
  return [parts, gap(source.chars - reached)];
}

/** Where the words of a flagged sentence occur, so that its support can be seen without reading the whole context. */
function echoesOf(finding, text) {
  if (!finding?.broad) return [];
  const stem = (word) => word.toLowerCase().slice(0, STEM);
  const stems = new Set((finding.text.match(WORD) ?? []).filter((word) => word.length >= STEM).map(stem));
  const echoes = groupBy(
    spansOf(text, WORD).filter(({ found }) => stems.has(stem(found))),
    ({ found }) => stem(found),
  );
  return [...echoes.values()].filter((spans) => spans.length <= MOST_ECHOES).flat();
}

/** Marks this finding's evidence and what was searched for, and scrolls there. */
function showEvidence(detail, finding) {
  const evidence = evidenceOf(finding);
  for (const source of detail.given ?? []) {
    const spansIn = ({ start, text }) => {
      const nearest = source === evidence?.source && start === evidence.piece.start ? [evidence.span] : [];
      const kinds = { evidence: nearest, echo: echoesOf(finding, text), searched: searchSpans(text) };
      return Object.entries(kinds).flatMap(([kind, spans]) => spans.map((span) => ({ ...span, kind })));
    };
    fill(source.element, sourceText(source, spansIn));
  }
  const pane = document.querySelector(".given");
  scrollWithin(pane, pane?.querySelector(".evidence") ?? pane?.querySelector(".searched"));
}
