// Reads what a page says, for features/clues/feature.c.

/** The page's lines of text. The browser's own `innerText` is cheap enough to read after each action. */
function readLines() {
  return (document.body?.innerText ?? '').split('\n', 3000).map((line) => clip(squeeze(line), 300)).filter(Boolean);
}

/** Up to three visible texts in which a script printed a value that it did not have. */
function findLeakedValues() {
  const leaked = /(?<![\w.-])(undefined|NaN)(?![\w-])|\[object (Object|Promise)\]|\bNaN(?=[a-z]{1,2}\b)/;
  // A longer text is prose, which may well speak of such values.
  const isSuspect = (/** @type {Node} */ node) => node instanceof Text && node.length < 2000 && leaked.test(node.data) && squeeze(node.data).length <= 120;
  /** @type {Sight | undefined} */
  let sight;
  const texts = allElements()
    .filter((element) => [...native(element).childNodes].some(isSuspect))
    .filter((element) => !native(element).closest('script, style, code, pre, kbd, samp, textarea, [contenteditable], [role=code]') && !(sight ??= new Sight()).concealerOf(element))
    .slice(0, 20)
    .map((element) => ({ text: clip(visibleText(element), 120), element: describe(element) }));
  return texts.filter(({ text }, index) => leaked.test(text) && texts.findIndex((other) => other.text === text) === index).slice(0, 3);
}
