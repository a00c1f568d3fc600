// Reads what a page says, for features/live/news.c.

/** The lines of text that can be seen, without those of a dev server's overlay. */
function readNewsLines() {
  const { drawn } = new Sight().read(document.documentElement, { appOnly: true });
  return drawn.split(BLOCK_EDGE).map(withoutSeams).filter(Boolean).slice(0, 5000).map((line) => line.slice(0, 4000));
}
