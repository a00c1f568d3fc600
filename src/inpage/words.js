// Finds text as words, so that "Saved" is not found in "Unsaved", nor "$5" in "$5.99".

// Only scripts with letter case count. Others have no spaces, or join small words to the next one.
const CASED = '[\\p{Lu}\\p{Ll}]\\p{M}*';

/**
 * Text may end inside a word, as a plural does, but not begin in one. A number is found only whole,
 * though "5" is "5.00" too.
 * @param {string} text
 */
function wordRegex(text) {
  const plain = squeeze(text);
  const start = /^\d/.test(plain) ? '(?<!\\d[.,]?)' : new RegExp(`^${CASED}`, 'u').test(plain) ? `(?<!${CASED})` : '';
  const end = /\d$/.test(plain) ? '(?!\\d|[.,](?!00?(?!\\d))\\d)' : '';
  return new RegExp(start + seamedRegex(text).source + end, 'iu');
}

/** @param {Node} node */
function lineBoxesOf(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/** The text of an element's line, with a seam wherever a margin parts two inline pieces. @param {Sight} sight @param {Element} element */
function spacedText(sight, element) {
  const block = lineageOf(element).find((above) => !/^(inline|contents)$/.test(getComputedStyle(above).display)) ?? element;
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  let text = '';
  for (let node, last; (node = walker.nextNode()); ) {
    const boxes = lineBoxesOf(node);
    const seen = boxes.length ? sight.seenPartOf(/** @type {Text} */ (node), shownParentOf(node)) : '';
    if (!seen) continue;
    const touches = last && Math.min(Math.abs(boxes[0].left - last.right), Math.abs(boxes[0].right - last.left)) < 1;
    text += (touches ? '' : SEAM) + seen;
    last = boxes.at(-1);
  }
  return squeeze(text);
}

/** Whether the page shows the text as words. @param {Pattern} pattern @param {string} typed */
function findWords(pattern, typed) {
  if (pattern.op !== '*=') return findText(pattern, typed) !== null;
  const words = wordRegex(pattern.text);
  const sight = new Sight();
  const texts = pageTexts(sight);
  if (texts.some((text) => words.test(text))) return true;
  return texts.some((text) => seamedRegex(pattern.text).test(text)) && holdersOf(pattern).slice(0, 20).some((holder) => words.test(spacedText(sight, holder)));
}
