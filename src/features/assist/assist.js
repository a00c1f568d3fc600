// For healing and for a model's steps.

const LONG_LIST = 20;
const PANE_LIMIT = 5;

/** The lines of a long list's rows, but for its first and last few. @param {(root: Element) => string[]} linesOf */
function readMiddleRows(linesOf) {
  const rows = matchAll(appElements(), 'li, tr, article, [role=row], [role=listitem], [role=option]');
  return [...Map.groupBy(rows, parentOf).values()].filter((list) => list.length > LONG_LIST).flatMap((list) => list.slice(5, -2).flatMap(linesOf));
}

/** The title, and the text that a person can see, with a line for each block or table row. */
function readForModel() {
  const sight = new Sight();
  const linesOf = (/** @type {Element} */ root) => sight.read(root, { appOnly: true }).written.replaceAll(SEAM, ' ').split(BLOCK_EDGE).map(squeeze).filter(Boolean);
  return { title: document.title, text: linesOf(document.documentElement).join('\n'), middleRows: readMiddleRows(linesOf) };
}

/** The handles of the boxes that scroll by themselves, and so may hold more than they have drawn. */
function findPanes() {
  return appElements().filter((element) => {
    const own = native(element);
    return own.scrollHeight > own.clientHeight * 1.2 && !own.matches('html, body, textarea, select') && letsScroll(element, 'y') && isVisible(element);
  }).slice(0, PANE_LIMIT).map(handleOf);
}

/** @type {{ lowered: AbortController, stopped: string | null } | null} */
let originFence = null;

/** Stops this document from navigating to any other origin, until lowerFence. @param {string[]} origins */
function raiseFence(origins) {
  lowerFence();
  const fence = (originFence = { lowered: new AbortController(), stopped: /** @type {string | null} */ (null) });
  /** @param {Event} event @param {string} url */
  const stop = (event, url) => {
    const { origin, protocol } = new URL(url, location.href);
    if (origins.includes(origin) || protocol === 'javascript:' || !event.cancelable) return;
    event.preventDefault();
    fence.stopped = url;
  };
  const options = { capture: true, signal: fence.lowered.signal };
  /** @type {any} */ (window).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
    if (event.downloadRequest === null) stop(event, event.destination.url);
  }, options);
  // `back` may restore this document, which then must not stop a later step.
  window.addEventListener('pagehide', lowerFence, options);
  // A link that opens a new tab is no navigation of this document.
  window.addEventListener('click', (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.origin && link.target && !link.hasAttribute('download')) stop(event, link.href);
  }, options);
}

/** The URL that was stopped, or null. */
function lowerFence() {
  const stopped = originFence?.stopped ?? null;
  originFence?.lowered.abort();
  originFence = null;
  return stopped;
}

/** Roughly its role and its name, which is enough to tell look-alikes. @param {Element} element @param {string} testIdAttribute */
function roughTraits(element, testIdAttribute) {
  const { labels, type, value } = /** @type {HTMLInputElement} */ (element);
  const isButton = element.matches('button, input:is([type=submit], [type=button], [type=reset])');
  const namedBy = element.getAttribute('aria-labelledby')?.split(' ').map((id) => document.getElementById(id)?.textContent).join(' ');
  const ownWords = element.matches('input, select, textarea') ? isButton && value : element.textContent?.trim();
  return {
    role: element.getAttribute('role') ?? (isButton ? 'button' : ['checkbox', 'radio'].includes(type) ? type : element.localName),
    name: squeeze(namedBy || element.getAttribute('aria-label') || labels?.[0]?.textContent || ownWords || element.querySelector('img')?.alt
      || element.getAttribute('title') || element.getAttribute('placeholder') || ''),
    testId: element.getAttribute(testIdAttribute),
    id: element.getAttribute('id'),
    field: element.getAttribute('name'),
    href: element.getAttribute('href'),
    placeholder: element.getAttribute('placeholder'),
  };
}

/**
 * For each trait that element shares with others of its role, the handles of the nearest before and after it.
 * @param {Element} element @param {string} testIdAttribute
 */
function findTwins(element, testIdAttribute) {
  const { role, ...own } = roughTraits(element, testIdAttribute);
  const family = `${element.localName}, ${role === 'button' ? 'button, input, [role=button]' : `[role="${CSS.escape(role)}"]`}`;
  /** @type {Record<string, number[]>} */
  const twins = {};
  const others = [...allElements(document)].filter((other) => native(other).matches(family))
    .map((other) => ({ other, traits: /** @type {Record<string, string | null>} */ (roughTraits(other, testIdAttribute)) }))
    .filter(({ traits }) => traits.role === role);
  for (const [key, value] of Object.entries(own)) {
    if (value === null) continue;
    const alike = others.filter(({ other, traits }) => traits[key] === value && (other === element || isVisible(other))).map(({ other }) => other);
    const place = alike.indexOf(element);
    if (alike.length > 1) twins[key] = [alike[place - 1], alike[place + 1]].filter(Boolean).map(handleOf);
  }
  return twins;
}

/**
 * Its twins, and a text that changes when the element or its surroundings do.
 * @param {Element} element @param {string} testIdAttribute
 */
function sketchTarget(element, testIdAttribute) {
  const twins = findTwins(element, testIdAttribute);
  const lineage = lineageOf(element);
  const row = element.closest('li, tr, article, [role=row], [role=listitem]') ?? lineage[1];
  const likeness = [roughTraits(element, testIdAttribute), Object.keys(twins), squeeze(row?.textContent).slice(0, 300),
    lineage.map((above) => attributeOf(above, 'aria-label') || native(above).localName)];
  return { twins, likeness: JSON.stringify(likeness) };
}

/**
 * The handles of the first elements that have target's tag and its test id, id or words.
 * @param {{ tag: string, name?: string, id?: string, testId?: string }} target @param {string} testIdAttribute
 */
function findKin(target, testIdAttribute) {
  return [...allElements(document)].filter((element) => {
    if (element.localName !== target.tag) return false;
    const { name, id, testId } = roughTraits(element, testIdAttribute);
    return (name === target.name || id === target.id || testId === target.testId) && isVisible(element);
  }).slice(0, 50).map(handleOf);
}
