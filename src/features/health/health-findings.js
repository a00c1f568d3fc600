// What the health checks found in this document, one entry for each cause.

/** @typedef {'high' | 'medium' | 'low'} Severity */
/**
 * @typedef {object} HealthFinding
 * @property {string} check
 * @property {Severity} severity
 * @property {string} measured
 * @property {string} cause The same in every run while the fault stays. The key is made of it.
 * @property {boolean} sitewide The same cause on another page is the same fault.
 * @property {string} [recommendation] In place of the check's usual one.
 * @property {Set<Element>} elements The worst is first.
 * @property {Set<Element>} pictured Those that a picture shows, or was tried for.
 */

const SEVERITY_ORDER = ['high', 'medium', 'low'];
const MOST_ELEMENTS = 200; // of a finding, to list and to outline
const STATE_CLASS = /^(is-|has-|ng-|(active|selected|current|open|opened|show|shown|visible|focus|focused|hover|checked|completed|odd|even|first|last|loaded|loading)$)/;
const GENERATED_NAME = /^(css|sc|jsx|svelte|astro|emotion|radix|headlessui|react-aria|mui)-|[:«]|^_r_/i;

/** @type {Map<string, HealthFinding>} */
const healthFindings = new Map();

/** @type {Map<string, { check: string, reason: string, count?: number }>} */
const healthUnchecked = new Map();

/** An id or a class without its counters and build hashes; '' if nothing else is left. @param {string} name */
function lastingName(name) {
  if (GENERATED_NAME.test(name)) return '';
  return name
    .replace(/^_(.+)_[a-z\d]{5}_\d+$/, '$1')
    .replace(/-module__[\w-]{6}__/, '__')
    .replace(/__(?=[\w-]*[A-Z\d])[\w-]{5}$/, '')
    .replace(/[\da-f]{8}(-?[\da-f]{4,})*|\d+/g, 'N');
}

/** @param {Element} element */
function lastingId(element) {
  return lastingName(element.getAttribute('data-testid') ?? element.getAttribute('id') ?? '');
}

/** @param {Element} element */
function lastingLabel(element) {
  if (lastingId(element)) return `${element.localName}#${lastingId(element)}`;
  const classes = [...element.classList].filter((name) => !STATE_CLASS.test(name)).map(lastingName).filter(Boolean).sort();
  const field = lastingName(element.getAttribute('name') ?? '');
  return [element.localName, ...classes].join('.') + (field && `[${field}]`);
}

/**
 * Names an element by what it is and the region that it is in, never by its position or its text.
 * So the rows of a list share a name, and edits elsewhere leave it alone.
 * @param {Element} element
 */
function signatureOf(element) {
  const parts = [lastingLabel(element)];
  let named = parts[0] !== element.localName;
  if (lastingId(element)) return { cause: parts[0], sitewide: true };
  for (let outer = parentOf(element); outer instanceof Element && outer !== document.body; outer = parentOf(outer)) {
    const landmark = /^(header|nav|footer|aside|dialog)$/.test(outer.localName);
    // An id with a number in it is a row's, not a region's.
    const isRegion = lastingId(outer) && !/\d/.test(outer.getAttribute('id') ?? '');
    if (isRegion || landmark) {
      parts.unshift(isRegion ? lastingLabel(outer) : outer.localName);
      return { cause: parts.join(' '), sitewide: named || landmark };
    }
    if (!named && lastingLabel(outer) !== outer.localName) {
      parts.unshift(lastingLabel(outer));
      named = true;
    }
  }
  return { cause: parts.join(' '), sitewide: named };
}

/**
 * @param {string} check
 * @param {Severity} severity
 * @param {string} measured
 * @param {object} about
 * @param {Element} [about.element] Where the fault shows.
 * @param {Element} [about.culprit] What causes it, if that is another element.
 * @param {string} [about.cause] For a cause that is no element.
 * @param {boolean} [about.sitewide]
 * @param {string} [about.recommendation]
 */
function addFinding(check, severity, measured, { element, culprit = element, cause, sitewide = false, recommendation }) {
  const identity = cause === undefined && culprit ? signatureOf(culprit) : { cause: cause ?? '', sitewide };
  const name = `${check} ${identity.cause}`;
  const known = healthFindings.get(name);
  if (known && SEVERITY_ORDER.indexOf(known.severity) <= SEVERITY_ORDER.indexOf(severity)) {
    if (element) known.elements.add(element);
    return;
  }
  const elements = new Set([...(element ? [element] : []), ...(known?.elements ?? [])]);
  healthFindings.set(name, { check, severity, measured, ...identity, recommendation, elements, pictured: new Set() });
}

/** @param {string} check @param {string} reason @param {number} [count] Of elements. */
function addUnchecked(check, reason, count) {
  healthUnchecked.set(`${check} ${reason}`, { check, reason, count });
}

/**
 * Marks text that came from the page. It is masked and then shortened outside, since a cut made
 * here could leave half a secret.
 * @param {string} text
 */
function quoteText(text) {
  return `\u0002${squeeze(text).replace(/[\u0002\u0003]/g, '').slice(0, 4000)}\u0003`;
}

/** Its words if it has any, else its tag. What was typed into a field is never quoted. @param {SceneItem} item */
function quoteItem({ text, box: { element } }) {
  const onButton = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type) && element.value;
  const words = text || onButton || (element instanceof HTMLElement && !isLike(element, 'select, textarea') && element.innerText.trim()) || element.getAttribute('aria-label');
  return words && !(element instanceof HTMLElement && element.isContentEditable) ? quoteText(words) : describe(element);
}

/** A selector that costs far less to find than the shortest does. @param {Element} element @param {Element[]} all */
function quickPath(element, all) {
  const name = /** @type {string} */ (ownNames(element).find((each) => !each.includes('[')));
  const isOnlyId = name.startsWith('#') && element.getRootNode() === document && document.querySelectorAll(name).length === 1;
  const twins = isOnlyId ? [element] : matchAll(all, name);
  return twins.length > 1 ? `${name} >> nth=${twins.indexOf(element)}` : name;
}

function listFindings() {
  const all = allElements();
  // Each selector is tried against every element.
  const named = all.length * healthFindings.size > 20000 ? 1 : 5;
  return {
    findings: [...healthFindings.values()].map(({ elements, pictured: _, ...finding }) => ({
      ...finding,
      count: Math.max(1, elements.size),
      selectors: [...elements].filter((element) => element.isConnected).slice(0, MOST_ELEMENTS)
        .map((element, index) => (index < named ? cssPath : quickPath)(element, all)),
    })),
    unchecked: [...healthUnchecked.values()],
  };
}

/** Its box with any text that spills out, as far as it is on the screen. @param {Element} element */
function outlineOnScreen(element) {
  const view = visualArea();
  const rect = element.getBoundingClientRect();
  let area = { left: rect.left - 2, top: rect.top - 2, right: rect.right + 2, bottom: rect.bottom + 2 };
  if (!element.isConnected || !element.checkVisibility()) return null;
  for (const { element: scroller } of lastScene?.boxes.get(element)?.space.scrollers ?? []) area = areaShared(area, scroller.getBoundingClientRect());
  area = areaShared(area, view);
  if (areaWidth(area) < Math.min(rect.width / 2, 12) || areaHeight(area) < Math.min(rect.height * 0.8, 100) || !areaShows(area)) return null;
  const percent = (/** @type {number} */ part, /** @type {number} */ whole) => Math.round((part / whole) * 1e4) / 100;
  return [
    percent(area.left - view.left, areaWidth(view)), percent(area.top - view.top, areaHeight(view)),
    percent(areaWidth(area), areaWidth(view)), percent(areaHeight(area), areaHeight(view)),
  ];
}

/** The outlines on the screen as it is: [{finding, box}], where `finding` is a place in listFindings(). */
function listOutlines() {
  return [...healthFindings.values()].flatMap((finding, index) => {
    return [...finding.elements].slice(0, MOST_ELEMENTS).flatMap((element) => {
      const box = outlineOnScreen(element);
      if (box) finding.pictured.add(element);
      return box ? [{ finding: index, box }] : [];
    });
  });
}

/**
 * Scrolls to the worst finding that no picture shows yet, and lists the outlines there. Once each has
 * a picture, their other elements get one. Null when none of that severity or above is left.
 * @param {Severity} least
 */
async function showNextFinding(least) {
  const wanted = SEVERITY_ORDER.slice(0, SEVERITY_ORDER.indexOf(least) + 1)
    .flatMap((severity) => [...healthFindings.values()].filter((finding) => finding.severity === severity));
  for (const most of [1, MOST_ELEMENTS]) {
    for (const { finding, element } of wanted.flatMap((each) => [...each.elements].slice(0, most).map((one) => ({ finding: each, element: one })))) {
      const box = lastScene?.boxes.get(element);
      if (finding.pictured.has(element) || !box) continue;
      finding.pictured.add(element);
      const { left, top } = box.rect;
      scrollToSpot(box, { x: left + Math.min(areaWidth(box.rect), innerWidth) / 2, y: top + Math.min(areaHeight(box.rect), innerHeight) / 2 }, 0.5);
      // Only this pans a phone's screen across a page that is too wide.
      if (finding.check === 'overflow' && !outlineOnScreen(element)) element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
      if (!outlineOnScreen(element)) continue;
      await nextFrame();
      return listOutlines();
    }
  }
  return null;
}
