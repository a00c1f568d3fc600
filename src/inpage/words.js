// Finds text as words, so that "Saved" is not found in "Unsaved", nor "$5" in "$5.99".

// Only scripts with letter case count. Others have no spaces, or join small words to the next one.
const CASED = '[\\p{Lu}\\p{Ll}]\\p{M}*';
const LIKELY_BLOCKS = 20;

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

/** The nearest box, from the element outwards, that no word runs out of. @param {Element} element */
function blockOf(element) {
  return lineageOf(element).find((above) => !/^(inline|contents)$/.test(getComputedStyle(above).display)) ?? element;
}

/** The text of an element's line, with a seam wherever a margin parts two inline pieces. @param {Sight} sight @param {Element} element */
function spacedText(sight, element) {
  const walker = document.createTreeWalker(blockOf(element), NodeFilter.SHOW_TEXT);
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

/** The smallest blocks whose markup has all of the text. Finding them needs no layout. @param {Element} root @param {string} letters From lettersOf. @returns {Generator<Element>} */
function* likelyBlocksOf(root, letters) {
  const holders = childrenOf(root).filter((child) => lettersOf(native(child).textContent).includes(letters));
  for (const holder of holders) if (holder instanceof HTMLElement && !native(holder).matches('select')) yield* likelyBlocksOf(holder, letters);
  if (!holders.length && native(root).checkVisibility() && root !== document.body) yield blockOf(root);
}

/** Whether the page shows the text as words. @param {Pattern} pattern @param {string} typed */
function findWords(pattern, typed) {
  if (pattern.op !== '*=') return findText(pattern, typed) !== null;
  const words = wordRegex(pattern.text);
  const sight = new Sight();
  // Reading all of a large page is slow, and most texts are found without that.
  let tries = LIKELY_BLOCKS;
  for (const block of document.body ? likelyBlocksOf(document.body, lettersOf(pattern.text)) : []) {
    if (pageTexts(sight, block).some((text) => words.test(text))) return true;
    if (!--tries) break;
  }
  if (!couldSpell(pattern.text)) return false;
  const texts = pageTexts(sight);
  if (texts.some((text) => words.test(text))) return true;
  return texts.some((text) => seamedRegex(pattern.text).test(text)) && holdersOf(pattern).slice(0, 20).some((holder) => words.test(spacedText(sight, holder)));
}

/** What `text=` asks. @param {Pattern} pattern @param {string} typed */
function seesWords(pattern, typed) {
  return lookPastWheels(() => findWords(pattern, typed));
}

/** What `no-text=` asks. @param {Pattern} pattern @param {string} typed */
function seesText(pattern, typed) {
  return lookPastWheels(() => findText(pattern, typed));
}
