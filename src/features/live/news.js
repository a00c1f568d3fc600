// Reads what a page says, for features/live/news.c.

/** The page's lines of text, with those of its open shadow roots, which `innerText` leaves out. */
function readNewsLines() {
  const hidden = allElements().flatMap(({ shadowRoot }) => [...(shadowRoot?.children ?? [])]);
  return [document.body, ...hidden]
    .filter((element) => element instanceof HTMLElement && element.checkVisibility())
    .flatMap((element) => /** @type {HTMLElement} */ (element).innerText.split('\n', 5000))
    .map(squeeze).filter(Boolean).slice(0, 5000).map((line) => line.slice(0, 4000));
}
