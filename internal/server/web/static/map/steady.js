// Pulling a cable changes the text round its row. The row must stay under the pointer, or the next click hits another.

/**
 * Holds the row whose action was clicked in its place, until the pointer leaves the panel or the user scrolls.
 * @param {HTMLElement} panel scrolls
 * @param {HTMLElement} content is its only child
 */
export function steady(panel, content) {
  /** @type {{key: string, top: number} | undefined} */
  let held;
  let isPinned = false;

  function restore() {
    const row = held && isPinned && content.querySelector(`[data-row="${held.key}"]`);
    if (!held || !row) return;
    const lacking = () => /** @type {{top: number}} */ (held).top - row.getBoundingClientRect().top;
    content.style.padding = `0 0 ${panel.clientHeight}px`;
    panel.scrollTop -= lacking();
    content.style.paddingTop = `${Math.max(0, lacking())}px`;
  }

  function unpin() {
    isPinned = false;
    content.style.padding = "";
  }

  panel.addEventListener("click", (event) => {
    const row = /** @type {Element} */ (event.target).closest(".actions button")?.closest("li");
    if (!row) return;
    held = { key: row.dataset.row ?? "", top: row.getBoundingClientRect().top };
    isPinned = event.detail > 0;
  }, true);
  for (const type of ["pointerleave", "wheel"]) panel.addEventListener(type, unpin, { passive: true });
  new MutationObserver(restore).observe(content, { childList: true, subtree: true });

  return {
    heldKey: () => held?.key,
    /** Is for a panel that is about something else now. */
    reset() {
      held = undefined;
      unpin();
      panel.scrollTop = 0;
    },
  };
}
