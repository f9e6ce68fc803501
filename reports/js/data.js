// The audit's exchanges, as render/html/listing.py and details.py embed them.

const DATA = JSON.parse(byId("data").textContent);
const SEVERITIES = ["error", "warning", "note"];

/** Spans count code points, and JavaScript's strings count UTF-16 units. Returns a function from one to the other. */
function unitsOf(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  return (offset) => units[offset] ?? Infinity;
}

const isSentence = (text) => text.length > 60 || text.split(" ").length > 5 || / .* .*[\p{Ll}\d][.!?]$/u.test(text);

function readFlags(lines) {
  return (lines?.split("\n") ?? []).map((line) => {
    const [rule, severity, review, count] = line.split("\t");
    return { rule, severity, review: review || null, count: Number(count) };
  });
}

/** Puts a row's findings in the order to review them: the most severe first, and then terms, sentences and the whole answer. */
function readFindings(row) {
  const { answer = "", findings = [] } = row.detail;
  const units = unitsOf(answer);
  for (const finding of findings) {
    if (finding.start !== undefined) {
      [finding.start, finding.end] = [units(finding.start), units(finding.end)];
      finding.text = answer.slice(finding.start, finding.end);
    }
    Object.assign(finding, { row, count: 1, broad: isSentence(finding.text ?? ""), term: finding.text?.toLowerCase() });
    finding.review ??= null;
    finding.evidence ??= {};
  }
  const rank = (finding) => SEVERITIES.indexOf(finding.severity) * 3 + (finding.text ? finding.broad : 2);
  return findings.sort((a, b) => rank(a) - rank(b));
}

function readRows({ id, risk, ...coded }) {
  coded.flags.values = coded.flags.values.map(readFlags);
  const columns = Object.entries(coded);
  return id.map((_, index) => {
    const row = { index, id: id[index], risk: risk[index], detail: DATA.details[index] };
    for (const [name, { values, codes }] of columns) row[name] = values[codes?.[index] ?? 0];
    // A row without details knows only how many findings of each kind it has.
    row.findings = row.detail ? readFindings(row) : [];
    if (row.detail) row.flags = row.findings;
    return row;
  });
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const termKey = (rule, term) => `${rule} ${term.toLowerCase()}`;
const ROWS = readRows(DATA.rows);
const FINDINGS = ROWS.flatMap((row) => row.findings);
const BY_KEY = groupBy(FINDINGS, (finding) => finding.key);
const BY_TERM = groupBy(
  FINDINGS.filter((finding) => finding.text),
  (finding) => termKey(finding.rule, finding.text),
);
const SEVERAL_RUNS = DATA.rows.run.values.length > 1;

/** The findings of the same rule with the same text, in any answer. */
const groupOf = (finding) => (finding.text ? BY_TERM.get(termKey(finding.rule, finding.text)) : [finding]);
const labelOf = (row) => [row.id, row.scope, row.repeat && `repeat ${row.repeat}`].filter(Boolean).join(" · ");
const piecesOf = (source) => source.pieces.map(([start, index]) => ({ start, text: DATA.texts[index] }));
