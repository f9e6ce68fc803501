// One finding in the list under an answer: a line, or when it is selected, its evidence and the buttons to decide.

const STATE_TONES = { confirmed: "error", dismissed: "neutral" };

function findingItem(finding, active) {
  const state = decisions.stateOf(finding);
  const line = el(
    "button",
    { type: "button", "aria-expanded": active, click: () => review.select(finding) },
    el("span.dot", { role: "img", "aria-label": finding.severity }),
    el("span.message", {}, finding.message),
    state !== "open" && badge(state, STATE_TONES[state]),
  );
  return el(
    `li.finding.${finding.severity}.${active ? "active" : ""}`,
    {},
    line,
    active && findingBody(finding, state),
  );
}

function findingBody(finding, state) {
  const { evidence } = finding;
  const help = DATA.help[finding.rule];
  const nearest = evidenceOf(finding);
  return el(
    "div.finding-body",
    {},
    nearest && el("blockquote", {}, el("small", {}, "Nearest evidence"), excerpt(nearest.piece.text, nearest.span)),
    !nearest && wasSought(finding) && el("p.muted", {}, "Nothing in the context comes near it."),
    (evidence.question_inputs || evidence.program_inputs) && inputsCompared(evidence),
    evidence.details?.length > 0 &&
      el(
        "ul",
        {},
        evidence.details.map((sentence) => el("li", {}, String(sentence))),
      ),
    decideButtons(finding, state),
    evidence.code && !finding.row.detail.programs && el("pre.code", {}, String(evidence.code)),
    el("small", {}, `${finding.severity} · ${finding.rule}`, help && [" · ", withCode(help)]),
  );
}

const wasSought = (finding) => DATA.context && finding.text && finding.rule.startsWith("grounding/");
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

/** A stale program: what the question gave, against what the program used. */
function inputsCompared(evidence) {
  const side = (title, inputs = [], missing) => {
    const input = ({ text, matched }) =>
      el(
        `code.${matched ? "good" : "error"}`,
        { title: matched ? "On both sides" : missing },
        matched ? "✓ " : "✗ ",
        text,
      );
    return el("div", {}, el("small", {}, title), inputs.length ? inputs.map(input) : "none");
  };
  return el(
    "div.inputs",
    {},
    side("The question's inputs", evidence.question_inputs, "Not in the program"),
    side("The program's inputs", evidence.program_inputs, "Not in the question"),
  );
}

function decideButtons(finding, state) {
  const button = (label, key, click, tone = "neutral", pressed = null) =>
    el(
      `button.${tone}`,
      { type: "button", click, "aria-pressed": pressed },
      label,
      el("kbd", { "aria-hidden": true }, key),
    );
  const choice = (label, key, decision, tone) =>
    button(label, key, () => review.decide(state === decision ? "open" : decision), tone, state === decision);
  const note = el("input", {
    id: "note",
    placeholder: "Note",
    "aria-label": "Note",
    autocomplete: "off",
    value: decisions.noteOf(finding),
    input: () => review.note(finding, note.value),
  });
  const group = review.undecidedLike(finding);
  const answers = new Set(groupOf(finding).map((one) => one.row)).size;
  const rest = review.candidates(finding.row).length;
  const allowed = decisions.allows(finding);
  return [
    el(
      "div.decide",
      {},
      choice("Confirm", "c", "confirmed", "error"),
      choice("Dismiss", "d", "dismissed", "accent"),
      decisions.history.length > 0 && button("Undo", "u", () => review.undo()),
      note,
    ),
    answers === 1 &&
      rest > 2 &&
      el(
        "div.decide",
        {},
        el("span.muted", {}, `${number(rest)} open in this answer`),
        button("Confirm them", "y", () => review.decideRest("confirmed")),
        button("Dismiss them", "x", () => review.decideRest("dismissed")),
      ),
    (answers > 1 || allowed) &&
      el(
        "div.decide",
        {},
        el(
          "a",
          { href: `#${new URLSearchParams({ view: "exchanges", term: finding.term })}` },
          `In ${counted(answers, "answer")}`,
        ),
        group.length > 1 && button(`Confirm ${number(group.length)}`, "C", () => review.decideGroup("confirmed")),
        group.length > 1 && button(`Dismiss ${number(group.length)}`, "D", () => review.decideGroup("dismissed")),
        review.canAllow(finding) && button("Allow", "a", () => review.allow(), "accent", allowed),
      ),
  ];
}
