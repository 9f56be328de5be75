// Every form works without this file. It selects whole pages, and guards against slips of the hand.

const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_CLICK_PIXELS = 8;

// The first click loads a page on which the next row's button is under the pointer, so the last click is kept.
function ignoreSecondClick(event) {
  if (!event.detail || event.target.closest("button")?.form?.method !== "post") return;
  const [x, y, time] = JSON.parse(sessionStorage.getItem("click")) ?? [0, 0, 0];
  const isNear = Math.hypot(event.clientX - x, event.clientY - y) < DOUBLE_CLICK_PIXELS;
  if (event.detail > 1 || (isNear && Date.now() - time < DOUBLE_CLICK_MILLISECONDS)) event.preventDefault();
  else sessionStorage.setItem("click", JSON.stringify([event.clientX, event.clientY, Date.now()]));
}

function keepSelection(form) {
  const [all, label] = ["select-all", "selected"].map((id) => document.getElementById(id));
  const boxes = [...document.querySelectorAll("input[form=selection]")];
  const inAll = boxes.filter((box) => !("alone" in box.dataset));
  function show() {
    const count = boxes.filter((box) => box.checked).length;
    all.checked = inAll.length > 0 && inAll.every((box) => box.checked);
    all.disabled = !inAll.length;
    all.indeterminate = count > 0 && !all.checked;
    label.textContent = count ? `${count} selected` : "Select all";
    form.querySelectorAll("button").forEach((button) => (button.disabled = !count));
  }
  let previous = null;
  boxes.forEach((box, index) =>
    box.addEventListener("click", ({ shiftKey }) => {
      const from = shiftKey ? (previous ?? index) : index;
      boxes.slice(Math.min(from, index), Math.max(from, index)).forEach((each) => (each.checked = box.checked));
      boxes[from].checked = box.checked;
      previous = index;
      show();
    }),
  );
  all.addEventListener("change", () => {
    (all.checked ? inAll : boxes).forEach((box) => (box.checked = all.checked));
    show();
  });
  all.parentElement.hidden = false;
  addEventListener("pageshow", show); // Back restores the ticks
  show();
}

function guardTypedText(field) {
  let isSaving = false;
  field.form.addEventListener("submit", () => (isSaving = true));
  addEventListener("beforeunload", (event) => {
    if (!isSaving && field.value !== field.defaultValue) event.preventDefault();
  });
}

document.addEventListener("click", ignoreSecondClick);
document.querySelectorAll("#selection").forEach(keepSelection);
document.querySelectorAll("textarea[data-guarded]").forEach(guardTypedText);
