// Each key presses the control that names it in aria-keyshortcuts.

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("input")) {
    // A note that comes before the answer is sent with it.
    const isEarlyNote = event.key === "Enter" && target.name === "note" && !hasAnswer(target.form);
    if (event.key === "Escape" || isEarlyNote) {
      event.preventDefault();
      target.blur();
    }
    const isCommand = target.type === "number" && /^[bns]$/i.test(event.key);
    if (!isCommand) return;
  }
  if (event.key === "Enter" && target.matches("a, button, summary")) return;
  const key = CSS.escape(event.key);
  const control = document.querySelector(`[aria-keyshortcuts~="${key}" i]`);
  if (!control) return;
  event.preventDefault();
  if (event.repeat || document.querySelector("[aria-busy=true]")) return;
  if (control.matches("input")) control.focus();
  else control.click();
});

const hasAnswer = (form) => form.elements.typed?.value || form.querySelector("[aria-pressed=true]");

// Moving on would lose a note that was typed after the answer.
document.addEventListener("submit", (event) => {
  const answer = document.getElementById("answer");
  if (event.submitter?.id !== "next" || answer.elements.note.value === answer.elements.note.defaultValue) return;
  event.preventDefault();
  answer.append(Object.assign(document.createElement("input"), { type: "hidden", name: "go_on", value: "true" }));
  answer.submit();
});
