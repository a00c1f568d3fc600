// Matches the selectors that flow/selector.h parses.

/** @typedef {{ text?: string, op?: string, ignoreCase?: boolean, regex?: string, flags?: string }} Pattern */
/** @typedef {{ name: string, pattern?: Pattern, list?: Compound[][], index?: number }} Filter */
/** @typedef {{ combinator: string, css: string, filters: Filter[] }} Compound */

/** Good for one query. @type {Map<Node, string>} */
let textCache = new Map();

/** @param {string} text @param {Pattern} pattern */
function matchesPattern(text, pattern) {
  if (pattern.regex !== undefined) return new RegExp(pattern.regex, pattern.flags).test(squeeze(text));
  const [have, want] = [text, pattern.text].map((side) => (pattern.ignoreCase ? squeeze(side).toLowerCase() : squeeze(side)));
  if (pattern.op === '*=') return have.includes(want);
  if (pattern.op === '^=') return have.startsWith(want);
  return pattern.op === '$=' ? have.endsWith(want) : have === want;
}

/** Hidden text counts here, as it does in Playwright. @param {any} node @returns {string} */
function contentOf(node) {
  if (node instanceof Text) return node.data;
  if (!textCache.has(node)) {
    let text = '';
    if (node instanceof HTMLInputElement && /^(submit|button|reset)$/.test(node.type)) text = node.value;
    else if (!/^(script|noscript|style|head)$/.test(node.localName)) text = [...node.childNodes, node.shadowRoot ?? []].flat().map(contentOf).join('');
    textCache.set(node, text);
  }
  return textCache.get(node);
}

/** Whether element is the smallest one with that text. @param {Element} element @param {Pattern} pattern */
function ownsText(element, pattern) {
  if (element.matches('script, noscript, style, head, head *')) return false;
  if ([...element.childNodes].some((child) => child instanceof Text && matchesPattern(child.data, pattern) && squeeze(child.data))) return true;
  const children = [...childrenOf(element), ...(element.shadowRoot?.children ?? [])];
  return matchesPattern(contentOf(element), pattern) && !children.some((child) => matchesPattern(contentOf(child), pattern));
}

/** @param {any} element @returns {string[]} */
function labelsOf(element) {
  const named = (element.getAttribute('aria-labelledby') ?? '').split(/\s+/).map((/** @type {string} */ id) => element.getRootNode().getElementById(id));
  // A label that wraps its control does not include the control's options.
  const texts = [...named, ...labelElementsOf(element)].filter(Boolean).map((label) => (label.contains(element) ? contentOf(label).replace(contentOf(element), '') : contentOf(label)));
  return [...texts, element.getAttribute('aria-label')].map(squeeze).filter(Boolean);
}

/** @param {Element} element @param {Filter} filter @param {any} scope @returns {boolean} */
function passesFilter(element, { name, pattern, list, index }, scope) {
  switch (name) {
    case 'visible': return isVisible(element);
    case 'scope': return element === (scope.documentElement ?? scope);
    case 'has-text': return matchesPattern(contentOf(element), pattern);
    case 'has': return queryCss(list, element, true).length > 0;
    case 'nth-match': return queryCss(list, scope)[index - 1] === element;
    case 'is':
    case 'where':
    case 'not': return list.some((compounds) => matchesComplex(element, compounds, compounds.length - 1, scope, null)) !== (name === 'not');
    default: return ownsText(element, pattern);
  }
}

/** @param {Element} element @param {Compound[]} compounds @param {number} at @param {any} scope @param {any} top No ancestor above it counts. @returns {boolean} */
function matchesComplex(element, compounds, at, scope, top) {
  const { css, filters, combinator } = compounds[at];
  if (!element.matches(css)) return false;
  let related = at === 0;
  const step = (/** @type {Element} */ from) => ('+~'.includes(combinator) ? from.previousElementSibling : from === top ? null : parentOf(from));
  for (let other = related ? null : step(element); other && !related; other = '>+'.includes(combinator) ? null : step(other)) {
    related = matchesComplex(other, compounds, at - 1, scope, top);
  }
  return related && filters.every((filter) => passesFilter(element, filter, scope));
}

/** @param {Compound[][]} list @param {any} scope @param {boolean} strict The scope itself takes no part, as in :has(). */
function queryCss(list, scope, strict = false) {
  const namesScope = (/** @type {Compound[]} */ compounds) => compounds[0].filters.some(({ name }) => name === 'scope');
  const sideways = list.some((compounds) => namesScope(compounds) && (compounds.length === 1 || '+~'.includes(compounds[1].combinator)));
  const top = (sideways && scope.parentNode) || scope;
  const anchor = { combinator: ' ', css: '*', filters: [{ name: 'scope' }] };
  const anchored = list.map((compounds) => (strict && !namesScope(compounds) ? [anchor, ...compounds] : compounds));
  return allElements(top).filter((element) => anchored.some((compounds) => matchesComplex(element, compounds, compounds.length - 1, scope, top)));
}

/** @param {string} path @param {any} scope */
function queryXpath(path, scope) {
  const relative = scope !== document && path.startsWith('/') ? `.${path}` : path;
  const found = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter((node) => node instanceof Element);
}

/** @param {any} part @param {any} scope @param {string} testId @returns {Element[]} */
function queryPart(part, scope, testId) {
  if (part.engine === 'css') return queryCss(part.list, scope);
  if (part.engine === 'xpath') return queryXpath(part.path, scope);
  if (part.engine === 'text') return allElements(scope, scope === document ? [] : [scope]).filter((element) => ownsText(element, part.pattern));
  const name = part.engine === 'testid' ? testId : part.name;
  const textsOf = part.engine === 'label' ? labelsOf : (/** @type {Element} */ element) => (element.hasAttribute(name) ? [element.getAttribute(name)] : []);
  return allElements(scope).filter((element) => textsOf(element).some((text) => matchesPattern(text, part.pattern)));
}

/** @param {Element} element */
function isFrame(element) {
  return element.localName === 'iframe' || element.localName === 'frame';
}

/** @param {number[] | null} list */
function scopesOf(list) {
  return list ? list.map(elementOf) : [document];
}

/**
 * Applies parts from `next` on, and stops before a role or a step into frames, which need the
 * browser's help.
 * @param {any[]} parts @param {number} next @param {number[] | null} from @param {string} testId
 */
function query(parts, next, from, testId) {
  textCache = new Map();
  let found = scopesOf(from);
  let entersFrames = false;
  for (; next < parts.length && found.length; next++) {
    const part = parts[next];
    const elements = () => found.map((scope) => scope.documentElement ?? scope);
    if (part.engine === 'nth') found = [elements().at(part.index)].filter(Boolean);
    else if (part.engine === 'visible') found = elements().filter((element) => isVisible(element) === part.visible);
    else if ((entersFrames = found.every(isFrame) && !part.path?.startsWith('..')) || part.engine === 'role') break;
    else found = [...new Set(found.flatMap((scope) => queryPart(part, scope, testId)))];
  }
  if (found[0] === document) return { next };
  const unloaded = entersFrames && found.find((frame) => frame.loading === 'lazy' && frame.contentDocument?.URL === 'about:blank');
  if (unloaded) unloaded.scrollIntoView({ behavior: 'instant' });
  return { next: found.length ? next : parts.length, entersFrames, handles: found.map(handleOf), visible: found.map(isVisible) };
}

/** An icon font's glyph is no part of a name. @param {string} name */
function plainName(name) {
  return squeeze(name.replace(/[\ue000-\uf8ff]/g, ''));
}

/** The positions of the names that may match, whatever CSS does to their case. @param {string[]} names @param {Pattern} pattern */
function pickNames(names, pattern) {
  const loose = { ...pattern, ignoreCase: true, flags: `${pattern.flags?.replace('i', '') ?? ''}i` };
  return names.map((name) => matchesPattern(name, loose) || matchesPattern(plainName(name), loose));
}

/**
 * @param {(number | null)[]} candidates @param {string[]} names
 * @param {Pattern | null} pattern @param {number[] | null} from
 */
function pickRoles(candidates, names, pattern, from) {
  const scopes = new Set(scopesOf(from));
  return candidates.filter((handle, index) => {
    const element = elementsByHandle.get(handle)?.deref();
    if (!element?.isConnected || (from && !lineageOf(element).slice(1).some((above) => scopes.has(above)))) return false;
    return !pattern || [names[index], plainName(names[index]), element.textContent].some((name) => matchesPattern(name, pattern));
  });
}
