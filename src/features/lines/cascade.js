// Which of an element's declarations win, which lose, and why.

/**
 * One entry of wt_css_list_cascade, and what becomes of it. `sets` is the longhands that it
 * competes for, and `wins` those that it gets. `lostTo` is an index of the same list.
 * @typedef {{ name: string, value: string, important: boolean, depth: number, origin: string, selector: string, specificity: number, layer: string }} Declaration
 * @typedef {{ text: string, sets: string[], wins: string[], weight: number, invalid?: boolean, lostTo?: number, reason?: string, remark?: string }} Outcome
 */

const INHERITED_PROPERTY = /^(color$|font-|line-height|letter-spacing|word-|text-(align|indent|transform|shadow|wrap)|white-space|overflow-wrap|visibility|cursor|direction|pointer-events|list-style|fill|stroke)/;
const LAYOUT_OR_COLOUR = /^(display|position|top|right|bottom|left|z-index|float|(min-|max-)?(width|height)|margin|padding|flex|grid|(row|column)-gap|(align|justify)-|order|overflow-[xy]|transform$|translate|scale|rotate|opacity|visibility|color$|background-(color|image)|border-.*(color|width)|font-size|fill$|stroke$)/;
const scratchStyle = /** @type {HTMLElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'div')).style;

/** `padding-inline-start` competes with `padding-left`, or whichever side it is here. @param {string} name @param {CSSStyleDeclaration} style */
function physicalName(name, { writingMode, direction }) {
  const upright = writingMode.startsWith('horizontal');
  const inline = upright ? ['left', 'right'] : ['top', 'bottom'];
  const sides = { inline: direction === 'rtl' ? inline.reverse() : inline, block: upright ? ['top', 'bottom'] : writingMode.endsWith('rl') ? ['right', 'left'] : ['left', 'right'] };
  return name
    .replace(/(?:^inset-)?(inline|block)-(start|end)/, (_, /** @type {'inline' | 'block'} */ axis, end) => sides[axis][end === 'start' ? 0 : 1])
    .replace(/(inline|block)-size$/, (_, axis) => ((axis === 'inline') === upright ? 'width' : 'height'));
}

/** The longhands that a declaration sets, with their values. It is empty for one that is not valid. @param {string} name @param {string} value @param {CSSStyleDeclaration} style */
function longhandsOf(name, value, style) {
  scratchStyle.cssText = '';
  scratchStyle.setProperty(name, value);
  return new Map([...scratchStyle].map((longhand) => [physicalName(longhand, style), scratchStyle.getPropertyValue(longhand) || value]));
}

/** Why `later` beats `earlier`, or a reason with "-" before it where `earlier` wins. @param {Declaration} earlier @param {Declaration} later */
function compareDeclarations(earlier, later) {
  if (earlier.depth !== later.depth) return '-since it is only inherited';
  if (earlier.important !== later.important) return `${earlier.important ? '-' : ''}by !important`;
  if (earlier.origin === 'browser') return `${earlier.important ? '-' : ''}as the browser's rule`;
  if (later.origin === 'attribute') return '-since any rule beats an attribute';
  if (later.origin === 'inline' && earlier.origin !== 'inline') return 'since inline style beats rules';
  if (earlier.layer !== later.layer) {
    if (earlier.important) return '-since !important turns the order of layers round';
    return later.layer ? `since layer ${later.layer} comes after ${earlier.layer}` : `since a rule in no layer beats layer ${earlier.layer}`;
  }
  return earlier.specificity < later.specificity ? 'by specificity' : 'by coming earlier';
}

/** Why a declaration that wins still does nothing, else ''. @param {Element} element @param {string} name @param {CSSStyleDeclaration} style */
function whyWithoutEffect(element, name, style) {
  const parent = lineageOf(element).slice(1).map((above) => getComputedStyle(above).display).find((display) => display !== 'contents') ?? '';
  const isItem = /flex|grid/.test(parent);
  if (style.display === 'none' || element instanceof SVGElement) return '';
  if (style.position === 'static' && (/^(top|right|bottom|left|inset.*)$/.test(name) || (name === 'z-index' && !isItem))) return 'position: static';
  if (/^(align-items|justify-content|flex-(direction|wrap|flow)|grid-template.*|gap)$/.test(name) && !/flex|grid|box/.test(style.display) && style.columnCount === 'auto') return `display: ${style.display}`;
  if (/^(flex(-grow|-shrink|-basis)?|order|grid-(area|row|column))$/.test(name) && !isItem) return `a parent with display: ${parent}`;
  return /^(min-|max-)?(width|height)$/.test(name) && style.display === 'inline' && !native(element).matches(`${GRAPHICS}, input, audio`) ? 'display: inline' : '';
}

/** What there is to add about a winner: that it does nothing, or what its variables come to. @param {Element} element @param {Declaration} declaration @param {string} value @param {boolean} whole Whether it won all that it sets. */
function remarkOn(element, { name, depth }, value, whole) {
  const style = getComputedStyle(element);
  const unset = [...value.matchAll(/var\(\s*(--[\w-]+)\s*\)/g)].find(([, variable]) => !style.getPropertyValue(variable));
  if (unset && !value.includes(',')) return `, but ${unset[1]} is not set`;
  const hindrance = depth ? '' : whyWithoutEffect(element, name, style);
  if (hindrance) return `, which does nothing with ${hindrance}`;
  return whole && value.includes('var(') && style.getPropertyValue(name) ? ` = ${style.getPropertyValue(name)}` : '';
}

/** @param {Element} element @param {Declaration[]} declarations @returns {Outcome[]} */
function resolveCascade(element, declarations) {
  const style = getComputedStyle(element);
  // The browser's own rules have values that no page may write, and give none for a system font.
  const values = declarations.map(({ name, value, origin }) => squeeze(value.replace(/!\s*important\s*$/i, '')) || (origin === 'browser' ? style.getPropertyValue(name) : ''));
  const longhands = declarations.map(({ name, origin }, at) => {
    const parsed = longhandsOf(name, values[at], style);
    return parsed.size || origin !== 'browser' ? parsed : new Map([[physicalName(name, style), values[at]]]);
  });
  /** @type {Outcome[]} */
  const outcomes = declarations.map(({ name, important, depth, origin }, at) => ({
    text: `${name}: ${values[at]}${important ? ' !important' : ''}`,
    sets: [...longhands[at].keys()].filter((longhand) => !depth || INHERITED_PROPERTY.test(longhand)),
    wins: /** @type {string[]} */ ([]),
    weight: 0,
    // A prefixed declaration is meant for some other browser.
    invalid: !longhands[at].size && !depth && origin !== 'browser' && !/(^|\s)-(webkit|moz|ms|o)-|^[-*_]/.test(`${name} ${values[at]}`),
  }));

  /** @type {Map<string, number>} */
  const winners = new Map();
  outcomes.forEach(({ sets }, at) => {
    for (const longhand of sets) {
      const held = winners.get(longhand);
      const passesOn = held !== undefined && declarations[held].depth < declarations[at].depth && /^(inherit|unset)$/.test(values[held]);
      if (held === undefined || passesOn || compareDeclarations(declarations[held], declarations[at])[0] !== '-') winners.set(longhand, at);
    }
  });
  for (const [longhand, at] of winners) outcomes[at].wins.push(longhand);

  outcomes.forEach((outcome, at) => {
    const { origin, specificity, depth, name } = declarations[at];
    const lost = outcome.sets.find((longhand) => longhands[winners.get(longhand)].get(longhand) !== longhands[at].get(longhand));
    if (lost && !/^(inherit|unset)$/.test(values[at])) {
      const to = (outcome.lostTo = winners.get(lost));
      outcome.reason = compareDeclarations(declarations[Math.min(at, to)], declarations[Math.max(at, to)]).replace(/^-/, '');
    }
    if (outcome.wins.length) outcome.remark = remarkOn(element, declarations[at], values[at], outcome.wins.length === outcome.sets.length);
    // What was written for this very element says most, and a reset for all elements least.
    const isAimed = !depth && (origin === 'inline' || specificity >= 1000 || /[.#[]/.test(declarations[at].selector.replace(/\[type.*?\]/g, '')));
    const isMain = outcome.sets.some((longhand) => LAYOUT_OR_COLOUR.test(longhand));
    if (origin !== 'browser' && !name.startsWith('--')) outcome.weight = (isAimed ? 2 : 0) + (isMain ? 1 : 0);
  });
  return outcomes;
}

/**
 * Calls `visit` for each style rule of a sheet, with the media query that keeps it from applying.
 * @param {any} parent @param {(selector: string, unmet: string) => void} visit
 */
function visitRules(parent, visit, unmet = '', selector = '') {
  let rules;
  try {
    rules = parent.cssRules ?? [];
  } catch {
    // A sheet from another origin comes as text instead.
    return;
  }
  for (const rule of rules) {
    const own = rule.selectorText ?? rule.start;
    const query = rule.media?.mediaText && !matchMedia(rule.media.mediaText).matches ? rule.media.mediaText : unmet;
    if (own || (selector && query)) visit(own ?? selector, query);
    visitRules(rule.styleSheet ?? rule, visit, query, own ?? selector);
  }
}

/** @param {string} selector */
function classesIn(selector) {
  return [...selector.matchAll(/\.((?:\\[\da-f]{1,6} ?|\\.|[\w-]|[^\0-\x7f])+)/gi)].map(([, name]) =>
    name.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, letter) => letter ?? String.fromCodePoint(Math.min(parseInt(code, 16), 0x10ffff))));
}

/**
 * The element's classes that no rule names, those that wait for a media query, and all that rules do name.
 * @param {Element} element @param {string[]} matched The selectors that match it. @param {string[]} foreignTexts
 */
function checkClasses(element, matched, foreignTexts) {
  const own = [...native(element).classList];
  const roots = /** @type {(Document | ShadowRoot)[]} */ ([native(element).getRootNode(), native(element).shadowRoot, native(element).assignedSlot?.getRootNode()].filter(Boolean));
  const foreign = foreignTexts.map((text) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    return sheet;
  });
  const known = new Set();
  const applied = new Set(matched.flatMap(classesIn));
  const waiting = new Map();
  for (const sheet of own.length ? [...roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]), ...foreign] : []) {
    visitRules(sheet, (selector, unmet) => {
      const names = classesIn(selector);
      for (const [, part] of selector.matchAll(/\[class[~|^$*]?="([^"]+)"/g)) names.push(...own.filter((name) => name.includes(part.trim())));
      names.forEach((name) => known.add(name));
      if (unmet && names.length === 1 && own.includes(names[0]) && !applied.has(names[0])) waiting.set(names[0], `${names[0]} applies only at @media ${unmet}`);
    });
  }
  const unknown = own.filter((name) => !known.has(name) && !applied.has(name));
  return { unknown, waiting: [...waiting.values()], known: unknown.length ? [...known].filter((name) => !own.includes(name)).slice(0, 20000) : [] };
}
