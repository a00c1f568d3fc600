// Reads the page for expectations and evidence.

/** @param {string} text */
function seamedRegex(text) {
  const letters = [...squeeze(text)].map((letter) => (letter === ' ' ? `[ ${SEAM}]+` : letter.replace(/[.*+?^${}()|[\]\\]/, '\\$&')));
  return new RegExp(letters.reduce((source, letter, at) => source + (at && letter[0] !== '[' && letters[at - 1][0] !== '[' ? `${SEAM}*` : '') + letter, ''), 'i');
}

/** @param {Pattern} pattern */
function holdersOf(pattern) {
  startQuery();
  return appElements().filter((element) => ownsText(element, pattern, matchesPattern) || (pattern.op === '=' && matchesTextEngine(element, pattern)));
}

/** The seen text, with and without what CSS adds, since people read past a breadcrumb's arrows. @param {Sight} sight @param {Element} root */
function pageTexts(sight, root = document.documentElement) {
  const { drawn, written } = sight.read(root, { generated: true });
  return [...new Set([drawn, written])].map(squeeze);
}

/** Without white space and letter case. @param {string} text */
function lettersOf(text) {
  return squeeze(text).replaceAll(' ', '').toLowerCase().toUpperCase();
}

/**
 * Whether the page's words, in their order and with any of them hidden, could spell the text.
 * It needs no layout, so it is a quick way to learn that a large page does not show a text.
 * @param {string} text
 */
function couldSpell(text) {
  const wanted = lettersOf(text);
  // How many of the wanted letters can have been spelt so far.
  const lengths = new Set([0]);
  const readWord = (/** @type {string} */ word) => {
    const longer = [...lengths].filter((length) => word.startsWith(wanted.slice(length, length + word.length))).map((length) => length + word.length);
    for (let at = word.indexOf(wanted[0], 1); at > 0; at = word.indexOf(wanted[0], at + 1)) {
      if (word.startsWith(wanted.slice(0, word.length - at), at)) longer.push(word.length - at);
    }
    for (const length of longer) lengths.add(Math.min(length, wanted.length));
    return lengths.has(wanted.length);
  };
  // A box may clip a text between any two of these pieces.
  const read = (/** @type {string | null} */ piece) => Boolean(squeeze(piece).match(/[\p{Lu}\p{Ll}\d]+|\S/gu)?.some((word) => readWord(word.toLowerCase().toUpperCase())));
  const readGenerated = (/** @type {Element} */ element, /** @type {string} */ pseudo) => {
    const { content } = getComputedStyle(element, pseudo);
    return content.includes('"') && read(parseContent(content).drawn);
  };
  /** @param {Node} node @returns {boolean} */
  const visit = (node) => {
    if (!(node instanceof Element)) return node instanceof Text && read(node.data);
    if (node instanceof HTMLScriptElement && !node.checkVisibility()) return false;
    const caption = captionOf(node);
    if (caption !== null) return read(caption);
    return readGenerated(node, '::before') || [...shownChildrenOf(node)].some(visit) || readGenerated(node, '::after');
  };
  return !wanted || visit(document.documentElement);
}

/** The text around the first sighting, or null. @param {Pattern} pattern @param {string} typed */
function findText(pattern, typed) {
  if (pattern.op === '*=' && !couldSpell(pattern.text)) return null;
  const sight = new Sight();
  const isShownWhole = (/** @type {Element} */ element) => Object.values(sight.read(element)).some((text) => withoutSeams(text).includes(squeeze(pattern.text)));
  if (pattern.op === '=' && holdersOf(pattern).some((element) => !sight.concealerOf(element) && isShownWhole(element))) return pattern.text;
  return pageTexts(sight).map((text) => findIn(text, pattern, typed)).find((found) => found !== null) ?? null;
}

/** @param {string} text With its seams. @param {Pattern} pattern @param {string} typed */
function findIn(text, pattern, typed) {
  if (pattern.regex !== undefined) return new RegExp(pattern.regex, pattern.flags).exec(withoutSeams(text))?.[0] ?? null;
  const whole = pattern.op === '=';
  // Quotes may be a part of the text.
  const found = seamedRegex(whole ? typed : pattern.text).exec(text);
  if (!found) return null;
  // Whole words, so that the cut cannot halve a secret.
  const before = text.slice(0, found.index).slice(-200).match(/(\S+ ){0,3}\S*$/)[0];
  return withoutSeams(before + found[0] + text.slice(found.index + found[0].length, found.index + found[0].length + 200).match(/^\S*( \S+){0,3}/)[0]);
}

/** What keeps the element, or else its text, from being seen. @param {Sight} sight @param {Element} element */
function concealerOfHolder(sight, element) {
  const range = new Range();
  range.selectNodeContents(element);
  return sight.concealerOf(element) ?? (sight.showsText(element) ? null : sight.concealerOfText(element, range.getBoundingClientRect()));
}

/** Returns whether it scrolled to text that may be waiting for that. @param {Pattern} pattern */
function revealText(pattern) {
  const sight = new Sight();
  return holdersOf(pattern).slice(0, 20).some((element) => reveal(element, concealerOfHolder(sight, element)));
}

/** What the page has in place of a missing text. @param {Pattern} pattern */
function surroundText(pattern) {
  const sight = new Sight();
  const elements = appElements();
  const textOf = (/** @type {Element} */ element) => withoutSeams(sight.read(element).written);
  const holder = holdersOf(pattern).find((element) => concealerOfHolder(sight, element));
  const field = elements.find((element) => native(element).matches('input:not([type=password]), textarea') && isVisible(element) && matchesPattern(/** @type {any} */ (element).value, pattern));
  const blocks = new Set(elements.filter((element) => [...native(element).childNodes].some((child) => child instanceof Text && squeeze(child.data))).slice(0, 3000)
    .filter(isVisible).map(textOf).filter((text) => text && text.length < 300));
  const alerts = elements.filter((element) => native(element).matches('[role=alert], .error, .errornote, .errorlist, .alert-danger, .flash-error'));
  return {
    hidden: holder && `${describe(holder)}, hidden (${describeConcealer(concealerOfHolder(sight, holder), holder)})`,
    field: field && describe(field), blocks: [...blocks], alert: alerts.map(textOf).find(Boolean),
  };
}

function readAttrs() {
  return allElements().filter((element) => native(element).hasAttribute('data-attr-name')).slice(0, 1000).map((element) => {
    const read = (/** @type {string} */ name) => native(element).getAttribute(`data-attr-${name}`);
    return { name: read('name'), alias: read('alias') ?? '', type: read('type'), hidden: read('hidden') === 'true', value: read('selected-value') ?? '', label: read('selected-label') ?? '' };
  });
}

/** @param {'localStorage' | 'sessionStorage'} name */
function readStore(name) {
  try {
    const store = window[name];
    return Object.fromEntries(Array.from({ length: store.length }, (_, index) => [store.key(index), store.getItem(store.key(index))]));
  } catch {
    // A sandboxed or error page has no storage.
    return {};
  }
}

/** @param {{ name: string, value: string }[]} items */
function writeStore(items) {
  for (const { name, value } of items) localStorage.setItem(name, value);
}

function clearTabStore() {
  window.name = '';
  try {
    sessionStorage.clear();
    // These come after the page's own writes, which may not have reached the browser yet.
    localStorage.clear();
    void document.cookie;
  } catch {}
}

/** @param {boolean} withHtml @param {boolean} withStorage */
function readPage(withHtml, withStorage) {
  return {
    title: document.title,
    fits: measurePage().width <= visualViewport.width + 1 && measurePage().height <= visualViewport.height + 1,
    attrs: readAttrs(),
    html: withHtml ? (document.doctype ? `<!DOCTYPE ${document.doctype.name}>\n` : '') + (document.documentElement?.outerHTML ?? '') : undefined,
    storage: withStorage ? { localStorage: readStore('localStorage'), sessionStorage: readStore('sessionStorage') } : undefined,
  };
}

const caretSheet = new CSSStyleSheet();
caretSheet.replaceSync(':focus, :focus-within { caret-color: transparent !important }');

/** @param {boolean} hidden */
function hideCaret(hidden) {
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== caretSheet);
  document.adoptedStyleSheets = hidden ? [...others, caretSheet] : others;
}

/** Returns the size of the whole page. */
async function prepareScreenshot() {
  const hidCaret = Boolean(native(focusedElement())?.matches(':read-write'));
  if (hidCaret) hideCaret(true);
  if (document.fonts.status === 'loading') await Promise.race([document.fonts.ready, new Promise((resolve) => setTimeout(resolve, 1000))]);
  return { hidCaret, ...measurePage() };
}

function measurePage() {
  const page = document.scrollingElement ?? document.documentElement;
  return { width: Math.max(page?.scrollWidth ?? 0, innerWidth), height: Math.max(page?.scrollHeight ?? 0, innerHeight) };
}

/** Answers in the form of Network.loadNetworkResource. @param {string} url @param {number} limit */
async function fetchFile(url, limit) {
  const reply = await fetch(url, { cache: 'no-store' }).catch(() => Response.error());
  if (!reply.ok) return { resource: { httpStatusCode: reply.status, netErrorName: 'no answer' } };
  const chunks = [];
  const reader = reply.body?.getReader();
  for (let size = 0, chunk; size <= limit && (chunk = (await reader?.read())?.value); size += chunk.length) chunks.push(chunk);
  reader?.cancel().catch(() => {}); // or a stream with no end would keep its connection
  const file = new FileReader();
  file.readAsDataURL(new Blob(chunks));
  await new Promise((resolve) => (file.onloadend = resolve));
  return { resource: { success: true, httpStatusCode: reply.status, bytes: String(file.result).split(',')[1] ?? '' } };
}

function listIdsAndClasses() {
  const names = appElements().map(native).flatMap(({ id, classList }) => [`#${id}`, ...[...classList].map((name) => `.${name}`)]);
  return [...new Set(names)].filter((name) => /^[#.][a-z][\w-]{0,60}$/i.test(name)).slice(0, 5000);
}
