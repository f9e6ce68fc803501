// The keyboard. This table also fills the help.

const SHORTCUTS = [
  [["j", "ArrowDown"], "Next finding", () => review.stepFinding(1)],
  [["k", "ArrowUp"], "Previous finding", () => review.stepFinding(-1)],
  [["J", "ArrowRight"], "Next exchange", () => review.stepExchange(1)],
  [["K", "ArrowLeft"], "Previous exchange", () => review.stepExchange(-1)],
  [["c"], "Confirm, and move on", () => review.decide("confirmed")],
  [["d"], "Dismiss, and move on", () => review.decide("dismissed")],
  [["s"], "Skip to the next open candidate", () => review.advance()],
  [["S"], "Skip the rest of this answer", () => review.advance(Infinity)],
  [["C"], "Confirm this term in all answers here", () => review.decideGroup("confirmed")],
  [["D"], "Dismiss this term in all answers here", () => review.decideGroup("dismissed")],
  [["y"], "Confirm all that is open in this answer", () => review.decideRest("confirmed")],
  [["x"], "Dismiss all that is open in this answer", () => review.decideRest("dismissed")],
  [["a"], "Allow this term for good", () => review.allow()],
  [["n"], "Write a note; Enter ends it", () => byId("note")?.focus()],
  [["u"], "Undo", () => review.undo()],
  [["/"], "Search", () => byId("search").select()],
  [["?"], "This help", () => byId("shortcuts").showModal()],
];
const ARROWS = { ArrowDown: "↓", ArrowUp: "↑", ArrowRight: "→", ArrowLeft: "←" };

fill(
  byId("shortcut-list"),
  SHORTCUTS.map(([keys, meaning]) => [
    el(
      "dt",
      {},
      keys.map((key) => [el("kbd", {}, ARROWS[key] ?? key), " "]),
    ),
    el("dd", {}, meaning),
  ]),
);

document.addEventListener("keydown", (event) => {
  const { target, shiftKey } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (byId("exchanges").hidden || byId("shortcuts").open) return;
  if (target.matches("input")) {
    if (event.key === "Enter" || event.key === "Escape") byId("exchange").focus({ preventScroll: true });
    return;
  }
  // With Caps Lock on, "d" must not dismiss a whole group.
  const key = /^[a-z]$/i.test(event.key) && !shiftKey ? event.key.toLowerCase() : event.key;
  if (key in ARROWS && target.matches("select, .reply, .given")) return;
  const shortcut = SHORTCUTS.find(([keys]) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  if (!event.repeat || /^([jks]|Arrow.*)$/i.test(key)) shortcut[2](); // a held key decides only once
});
