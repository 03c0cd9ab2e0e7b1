// An action moves what is under the pointer, so the second click of a double click would hit another button.

const pause = 700;
let deafUntil = 0;

/** Has buttons ignore the pointer for a moment. The keyboard is not held up. */
export function ignoreSecondClick() {
  deafUntil = performance.now() + pause;
}

addEventListener("click", (event) => {
  const isOnButton = event.target instanceof Element && event.target.closest("button");
  if (!isOnButton || event.detail === 0 || event.timeStamp >= deafUntil) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);
