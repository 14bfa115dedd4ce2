// Reports each key with the card that was on the screen, and a return to this tab, which may be out of date by then.
const KEYS = ["k", "x", "n", "p", "u"];
const MOST_PRESSES = 40;
const listening = new WeakMap();

export default function ({ parentElement, setStateValue }) {
  if (!listening.has(parentElement)) listening.set(parentElement, listen(setStateValue));
  return () => {
    listening.get(parentElement)?.abort();
    listening.delete(parentElement);
  };
}

function listen(setStateValue) {
  const controller = new AbortController();
  const options = { capture: true, signal: controller.signal };
  // The server may skip a message that a newer one overtakes, so each holds all the recent presses.
  let presses = [];
  const send = (press) => {
    const number = Math.max(Date.now(), (presses.at(-1)?.number ?? 0) + 1);
    presses = [...presses, { number, ...press }].slice(-MOST_PRESSES);
    setStateValue("presses", presses);
  };

  document.addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const isTyping = event.target.closest?.(
      "input:not([type=checkbox], [type=radio], [type=range]), textarea, [contenteditable], [role=listbox]");
    const isHeldDecision = event.repeat && key !== "n" && key !== "p";
    if (!KEYS.includes(key) || isTyping || isHeldDecision || event.ctrlKey || event.metaKey || event.altKey) return;
    const mark = document.querySelector("[data-card]");
    if (mark) send({ key, row: mark.dataset.card ? Number(mark.dataset.card) : null, in_queue: "queue" in mark.dataset });
  }, options);

  // The second half of a double click would land on the next card's button.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest?.("[class*=st-key-once-]")) event.stopPropagation();
  }, options);

  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) send({ key: "", row: null, in_queue: false });
  }, options);
  return controller;
}
