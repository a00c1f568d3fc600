// Matches the selectors that flow/selector.h parses, as Playwright does.

/** @typedef {{ text?: string, op?: string, ignoreCase?: boolean, regex?: string, flags?: string }} Pattern */
/** @typedef {{ name: string, pattern?: Pattern, list?: Compound[][], index?: number }} Filter */
/** @typedef {{ combinator: string, css: string, filters: Filter[] }} Compound */

// These parts choose among the matches so far, and do not look inside them.
const NARROWING = /^(nth|visible|has-text|has|and|or)$/;

/** @type {Map<Node, string>} */
let textCache = new Map();
/** @type {Map<Filter, Map<Node, Element>>} */
let nthMatches = new Map();
let ariaReader = new AriaReader();

/** Forgets what was worked out about the page, which may have changed since. */
function startQuery() {
  textCache = new Map();
  nthMatches = new Map();
  ariaReader = new AriaReader();
}

/** @param {string} text @param {Pattern} pattern @param {(text: string) => string} tidy */
function matchesPattern(text, pattern, tidy = squeeze) {
  if (pattern.regex !== undefined) return new RegExp(pattern.regex, pattern.flags).test(tidy(text));
  const [have, want] = [text, pattern.text].map((side) => (pattern.ignoreCase ? tidy(side).toLowerCase() : tidy(side)));
  if (pattern.op === '*=') return have.includes(want);
  if (pattern.op === '^=') return have.startsWith(want);
  return pattern.op === '$=' ? have.endsWith(want) : have === want;
}

/** Playwright gives a regex the text with its white space as written. @param {string} text @param {Pattern} pattern */
function matchesContent(text, pattern) {
  return matchesPattern(text, pattern, pattern.regex === undefined ? squeeze : String);
}

/** @param {Node} node */
function holdsNoText(node) {
  return node instanceof Element && (/^(script|noscript|style)$/.test(native(node).localName) || Boolean(document.head?.contains(node)));
}

/** @param {Node} node @returns {node is HTMLInputElement} */
function isInputButton(node) {
  return node instanceof HTMLInputElement && /^(submit|button|reset)$/.test(node.type);
}

/** Hidden text counts here, as it does in Playwright. @param {any} node @returns {string} */
function contentOf(node) {
  if (node instanceof Text) return node.data;
  if (!textCache.has(node)) {
    const { childNodes, shadowRoot } = native(node);
    textCache.set(node, isInputButton(node) ? node.value : holdsNoText(node) ? '' : [...childNodes, shadowRoot ?? []].flat().map(contentOf).join(''));
  }
  return textCache.get(node);
}

/** Whether element is the smallest one with that text. @param {Element} element @param {Pattern} pattern */
function ownsText(element, pattern, matches = matchesContent) {
  if (!matches(contentOf(element), pattern) || holdsNoText(element)) return false;
  return ![...childrenOf(element), native(element).shadowRoot ?? []].flat().some((child) => matches(contentOf(child), pattern));
}

/** The stretches of text between the element's child elements. @param {Element} element */
function textRunsOf(element) {
  if (isInputButton(element)) return [element.value];
  const runs = [''];
  for (const child of native(element).childNodes) {
    if (child instanceof Text) runs[runs.length - 1] += child.data;
    else if (child instanceof Element) runs.push('');
  }
  return runs.filter(Boolean);
}

/** `text="…"` and `:text-is()` ask for one stretch of the element's own text. @param {Element} element @param {Pattern} pattern */
function matchesTextEngine(element, pattern) {
  if (pattern.op !== '=') return ownsText(element, pattern);
  const runs = textRunsOf(element);
  return (runs.length ? runs : ['']).some((run) => matchesPattern(run, pattern)) && !holdsNoText(element);
}

/** Every text that `label=` knows the element by. @param {Element} element @returns {string[]} */
function labelsOf(element) {
  // A label that wraps its control does not include the control's options.
  const texts = [...referencesOf(element, 'aria-labelledby'), ...ariaReader.labelsOf(element)]
    .map((label) => (native(label).contains(element) ? contentOf(label).replace(contentOf(element), '') : contentOf(label)));
  return [...texts, attributeOf(element, 'aria-label')].map(squeeze).filter(Boolean);
}

/** getByLabel() knows it by the first kind of label that it has. @param {Element} element */
function firstLabelsOf(element) {
  const references = referencesOf(element, 'aria-labelledby');
  const label = attributeOf(element, 'aria-label');
  return references.length || !label.trim() ? (references.length ? references : ariaReader.labelsOf(element)).map(contentOf) : [label];
}

/** All below root in Playwright's order: each tree, and then the shadow trees in it. @param {any} root @param {Element[]} found */
function elementsBelow(root, found = []) {
  const hosts = native(root).shadowRoot ? [root] : [];
  for (const element of native(root).querySelectorAll('*')) {
    found.push(element);
    if (native(element).shadowRoot) hosts.push(element);
  }
  for (const host of hosts) elementsBelow(host.shadowRoot, found);
  return found;
}

/** In document order, with a host's shadow tree after its children. @param {Element[]} elements @param {Node} root They are all below it. */
function inTreeOrder(elements, root) {
  const wanted = new Set(elements);
  /** @type {Element[]} */
  const sorted = [];
  /** @param {any} node */
  const visit = (node) => {
    if (wanted.has(node)) sorted.push(node);
    childrenOf(node).forEach(visit);
    if (native(node).shadowRoot) visit(node.shadowRoot);
  };
  if (wanted.size > 1) visit(root);
  return wanted.size > 1 ? sorted : [...wanted];
}

/** @param {Element} element @param {Filter} filter @param {any} scope @param {any} top @returns {boolean} */
function passesFilter(element, filter, scope, top) {
  const { name, pattern, list, index } = filter;
  switch (name) {
    case 'visible': return isVisible(element);
    case 'scope': return element === (scope === document ? document.documentElement : scope);
    case 'has-text': return matchesContent(contentOf(element), pattern) && !holdsNoText(element);
    case 'has': return list.some((compounds) => hasComplex(element, compounds));
    case 'nth-match': {
      const byScope = nthMatches.get(filter) ?? nthMatches.set(filter, new Map()).get(filter);
      if (!byScope.has(scope)) byScope.set(scope, queryCss(list, scope)[index - 1]);
      return byScope.get(scope) === element;
    }
    case 'is':
    case 'where':
    case 'not': return list.some((compounds) => matchesComplex(element, compounds, compounds.length - 1, scope, namesScope(compounds) ? topOf(compounds, scope) : top)) !== (name === 'not');
    default: return matchesTextEngine(element, pattern);
  }
}

/** @param {Element} element @param {Compound[]} compounds @param {number} at @param {any} scope @param {any} top Only what is below it counts. @returns {boolean} */
function matchesComplex(element, compounds, at, scope, top) {
  const { css, filters, combinator } = compounds[at];
  if (element === top || !native(element).matches(css)) return false;
  let related = at === 0;
  const step = (/** @type {Element} */ from) => ('+~'.includes(combinator) ? native(from).previousElementSibling : from === top ? null : parentOf(from));
  for (let other = related ? null : step(element); other && !related; other = '>+'.includes(combinator) ? null : step(other)) {
    related = matchesComplex(other, compounds, at - 1, scope, top);
  }
  return related && filters.every((filter) => passesFilter(element, filter, scope, top));
}

/** @param {Compound[]} compounds */
function namesScope(compounds) {
  return compounds.some(({ filters }) => filters.some(({ name }) => name === 'scope'));
}

/** A selector that names :scope may match the scope itself and its siblings. @param {Compound[]} compounds @param {any} scope */
function topOf(compounds, scope) {
  return namesScope(compounds) ? parentOf(scope) ?? document : scope;
}

/** @param {Compound[]} compounds @param {any} scope @returns {Iterable<Element>} */
function* candidatesOf(compounds, scope) {
  const startsAtScope = scope !== document && compounds.length > 1 && namesScope(compounds.slice(0, 1));
  if (!startsAtScope || !'+~'.includes(compounds[1].combinator)) return yield* elementsBelow(startsAtScope ? scope : topOf(compounds, scope));
  // Looking through all of the parent, for each of many siblings, would take too long.
  let reach = compounds.some(({ combinator }) => combinator === '~') ? Infinity : compounds.length;
  for (let sibling = scope; (sibling = native(sibling).nextElementSibling) && reach--;) yield* elementsBelow(sibling, [sibling]);
}

/** @param {Element} scope @param {Compound[]} compounds */
function hasComplex(scope, compounds) {
  const top = topOf(compounds, scope);
  for (const element of candidatesOf(compounds, scope)) if (matchesComplex(element, compounds, compounds.length - 1, scope, top)) return true;
  return false;
}

/** @param {Compound[][]} list @param {any} scope @returns {Element[]} */
function queryCss(list, scope) {
  const found = list.flatMap((compounds) => {
    const top = topOf(compounds, scope);
    return [...candidatesOf(compounds, scope)].filter((element) => matchesComplex(element, compounds, compounds.length - 1, scope, top));
  });
  if (list.length === 1 || found.length < 2) return found;
  return inTreeOrder(found, list.some(namesScope) ? document : scope);
}

/** @param {string} path @param {any} scope */
function queryXpath(path, scope) {
  const relative = scope !== document && path.startsWith('/') ? `.${path}` : path;
  const found = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter((node) => node instanceof Element);
}

/** A name as a person reads it: without an icon font's glyphs, and in the capitals that CSS gives it. @param {Element} element @param {string} name */
function drawnNamesOf(element, name) {
  const plain = withoutIcons(name);
  const { textTransform } = getComputedStyle(element);
  if (textTransform === 'capitalize') return [plain, plain.replace(/(?<=^|\s)\p{L}/gu, (letter) => letter.toUpperCase())];
  return [plain, textTransform === 'uppercase' ? plain.toUpperCase() : textTransform === 'lowercase' ? plain.toLowerCase() : plain];
}

/** @param {any} part @param {any} scope */
function queryRole({ role, states, name, includeHidden, locator }, scope) {
  const found = elementsBelow(scope).filter((element) => ariaRoleOf(element) === (role === 'image' ? 'img' : role)
    && Object.entries(states).every(([state, value]) => ariaStateOf(element, state) === value)
    && (includeHidden || !ariaReader.isHidden(element)));
  if (!name) return found;
  const names = found.map((element) => ariaReader.nameOf(element, includeHidden));
  const named = found.filter((_, at) => matchesPattern(names[at], name));
  return named.length || locator ? named : found.filter((element, at) => drawnNamesOf(element, names[at]).some((drawn) => matchesPattern(drawn, name)));
}

/** @param {any} part @param {any} scope @param {string} testId @returns {Element[]} */
function queryPart(part, scope, testId) {
  const { engine, pattern, locator } = part;
  if (engine === 'css') return queryCss(part.list, scope);
  if (engine === 'xpath') return queryXpath(part.path, scope);
  if (engine === 'role') return queryRole(part, scope);
  if (engine === 'text') return elementsBelow(scope, scope === document ? [] : [scope]).filter((element) => (locator ? ownsText : matchesTextEngine)(element, pattern));
  if (engine === 'label') return elementsBelow(scope).filter((element) => (locator ? firstLabelsOf : labelsOf)(element).some((text) => matchesContent(text, pattern)));
  const name = engine === 'testid' ? testId : part.name;
  return elementsBelow(scope).filter((element) => native(element).hasAttribute(name) && matchesPattern(attributeOf(element, name), pattern, locator ? String : squeeze));
}

/** The matches after one more part. @param {any} part @param {any[]} found @param {any} start Where the chain began. @param {string} testId @returns {any[]} */
function applyPart(part, found, start, testId) {
  if (!NARROWING.test(part.engine)) return [...new Set(found.flatMap((scope) => queryPart(part, scope, testId)))];
  const elements = found.map((scope) => (scope === document ? document.documentElement : scope));
  const inner = (/** @type {any} */ scope) => /** @type {any[]} */ (part.parts).reduce((matches, each) => applyPart(each, matches, scope, testId), [scope]);
  switch (part.engine) {
    case 'nth': return [elements.at(part.index)].filter(Boolean);
    case 'visible': return elements.filter((element) => isVisible(element) === part.visible);
    case 'has-text': return elements.filter((element) => matchesContent(contentOf(element), part.pattern) !== part.negated);
    case 'has': return elements.filter((element) => inner(element).length > 0 !== part.negated);
    case 'or': return inTreeOrder([...elements, ...inner(start)], document);
    default: {
      const own = new Set(elements);
      return inner(start).filter((/** @type {Element} */ element) => own.has(element));
    }
  }
}

/** @param {Element} element */
function isFrame(element) {
  return element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement;
}

/** @param {number[] | null} list */
function scopesOf(list) {
  return list ? list.map(elementOf) : [document];
}

/** Returns a test of whether an element takes no input, being inert or outside a modal <dialog>. */
function inertTest() {
  const modal = stackAt(0, 0).flatMap(lineageOf).find((element) => native(element).matches(':modal'));
  return (/** @type {Element} */ element) => {
    const lineage = lineageOf(element);
    const depth = lineage.indexOf(modal);
    return (Boolean(modal) && depth < 0) || lineage.slice(0, depth + 1 || undefined).some((above) => native(above).hasAttribute('inert'));
  };
}

/**
 * Applies parts from `next` on, and stops before a step into frames, which needs the browser's help.
 * @param {any[]} parts @param {number} next @param {string} testId @param {boolean} bySight `visible` says whether each is seen.
 */
function query(parts, next, testId, bySight) {
  startQuery();
  /** @type {any[]} */
  let found = [document];
  let entersFrames = false;
  for (; next < parts.length; next++) {
    const part = parts[next];
    entersFrames = found.length > 0 && found.every(isFrame) && !NARROWING.test(part.engine) && !part.path?.startsWith('..');
    if (entersFrames) break;
    found = applyPart(part, found, document, testId);
  }
  const unloaded = entersFrames && found.find((frame) => frame.loading === 'lazy' && frame.contentDocument?.URL === 'about:blank');
  if (unloaded) unloaded.scrollIntoView({ behavior: 'instant' });
  const answer = (/** @type {boolean[]} */ visible) => ({
    next, entersFrames, handles: found.map(handleOf), visible,
    // It matters only for the choice among several.
    inert: found.length > 1 ? found.map(inertTest()) : [],
  });
  if (!bySight || !found.length) return answer(found.map((element) => isVisible(element)));
  return Promise.resolve(lookPastWheels(() => {
    const sight = new Sight();
    return found.map((element) => !sight.concealerOf(element));
  })).then(answer);
}
