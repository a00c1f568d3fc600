// Names an element in CSS.

/** Whether a name was chosen by a person, and so survives the next build. @param {string | null} name */
function isStableName(name) {
  return Boolean(name) && /^[a-z][\w-]*$/i.test(name) && name.length <= 40 && !/\d{3}|[a-z]\d+[a-z]+\d|^(css|sc|ember|radix|mui|svelte|ng)[-\d]/i.test(name);
}

/** @param {string} text */
function quote(text) {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

/** The ways to name the element by itself, best first. @param {Element} element */
function ownNames(element) {
  const tag = CSS.escape(element.localName);
  const id = element.getAttribute('id');
  const classes = [...element.classList].filter(isStableName).slice(0, 4).map((name) => `.${name}`);
  const attributes = ['name', 'type', 'href'].filter((name) => /^.{1,60}$/.test(element.getAttribute(name) ?? '')).map((name) => `${tag}[${name}=${quote(element.getAttribute(name))}]`);
  return [...(isStableName(id) ? [`#${id}`] : []), ...classes, ...attributes, ...classes.map((name) => tag + name), tag];
}

/** @param {string[]} names Each is the child of the one before it. @param {boolean} skips The first is any ancestor of the second. */
function toCompounds(names, skips = false) {
  return names.map((css, at) => ({ css, combinator: skips && at === 1 ? ' ' : '>', filters: /** @type {Filter[]} */ ([]) }));
}

/** @type {WeakMap<Element[], Map<string, Element[]>>} */
const matchCache = new WeakMap();

/** Those of `all` that pass a test, remembered by its key. @param {Element[]} all @param {string} key @param {(element: Element) => boolean} test */
function matchAll(all, key, test = (element) => element.matches(key)) {
  const cache = matchCache.get(all) ?? matchCache.set(all, new Map()).get(all);
  return cache.get(key) ?? cache.set(key, all.filter(test)).get(key);
}

/** A short selector that matches only the element. @param {Element} element @param {Element[]} all */
function cssPath(element, all = allElements()) {
  /** @param {string[]} names @param {boolean} [skips] */
  const isAlone = (names, skips) => {
    const compounds = toCompounds(names, skips);
    return !matchAll(all, names.at(-1)).some((other) => other !== element && matchesComplex(other, compounds, names.length - 1, document, null));
  };
  const own = ownNames(element);
  const alone = own.find((name) => isAlone([name]));
  if (alone) return alone;
  for (let above = parentOf(element), levels = 0; above && levels < 5; above = parentOf(above), levels++) {
    for (const outer of ownNames(above).slice(0, 2)) {
      if (isAlone([outer, own[0]], true)) return `${outer} ${own[0]}`;
    }
  }
  // Testing a path against that many would take seconds.
  const twins = matchAll(all, own[0]);
  if (twins.length > 200) return `${own[0]} >> nth=${twins.indexOf(element)}`;
  const path = [];
  for (let at = element; at; at = parentOf(at)) {
    const [name] = ownNames(at);
    const siblings = childrenOf(at.parentNode);
    path.unshift(siblings.some((other) => other !== at && other.matches(name)) ? `${name}:nth-child(${siblings.indexOf(at) + 1})` : name);
    if (isAlone(path)) return path.join(' > ');
  }
  // A shadow root and its host's own children can have the same path.
  return `${path.join(' > ')} >> nth=${queryCss([toCompounds(path)], document).indexOf(element)}`;
}
