// Names an element in CSS.

/** Whether a name was chosen by a person, and so survives the next build. @param {string | null} name */
function isStableName(name) {
  return Boolean(name) && /^[a-z][\w-]*$/i.test(name) && name.length <= 40 && !/\d{3}|[a-z]\d+[a-z]+\d|^(css|sc|ember|radix|mui|svelte|ng)[-\d]/i.test(name);
}

/** @param {string} text */
function quote(text) {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

// Classes that say how an element looks or what state it is in, as Tailwind's and Bootstrap's do.
const UTILITY_CLASS = new RegExp(`^(${[
  '([mp][trblxyse]?|[whz]|size|(min|max)-[wh]|gap|space|inset|top|right|bottom|left|col|order|opacity|duration|g[xy]?)-(.*\\d.*|auto|full|screen|fit|px)',
  '(text|bg|border|rounded|shadow|font|leading|tracking|flex|grid|items|justify|self|align|overflow|cursor|ring|outline|transition|whitespace|select|pointer-events|shrink|grow|d|fw|float)(-.+)?',
  'block|inline(-.+)?|hidden|relative|absolute|fixed|sticky|truncate|underline|uppercase|group|peer|sr-only|clearfix',
  '(.+-)?(active|focus|focused|hover|hovered|open|selected|checked|disabled)',
].join('|')})$`);

/** Stricter, for a selector that is to be kept: no counter, hash or utility class. @param {string | null} name @param {boolean} [isClass] */
function isLastingName(name, isClass) {
  if (!isStableName(name) || /[-_]\d+([-_]|$)|(^|[-_])r_?[\da-z]{1,3}_|__(?=[a-z]*[A-Z\d])\w{5}$/.test(name)) return false;
  return !(isClass && UTILITY_CLASS.test(name));
}

/** The ways to name the element by itself, best first. @param {Element} element @param {(name: string, isClass?: boolean) => boolean} accepts */
function ownNames(element, accepts = isLastingName) {
  const { localName, id, classList } = native(element);
  const tag = CSS.escape(localName);
  const classes = [...classList].filter((name) => accepts(name, true)).slice(0, 4).map((name) => `.${name}`);
  const attributes = ['name', 'type', 'href'].filter((name) => /^.{1,60}$/.test(attributeOf(element, name))).map((name) => `${tag}[${name}=${quote(attributeOf(element, name))}]`);
  return [...(accepts(id) ? [`#${id}`] : []), ...classes, ...attributes, ...classes.map((name) => tag + name), tag];
}

/** @param {string[]} names Each is the child of the one before it. @param {boolean} skips The first is any ancestor of the second. */
function toCompounds(names, skips = false) {
  return names.map((css, at) => ({ css, combinator: skips && at === 1 ? ' ' : '>', filters: /** @type {Filter[]} */ ([]) }));
}

/** @type {WeakMap<Element[], Map<string, Element[]>>} */
const matchCache = new WeakMap();

/** Those of `all` that pass a test, remembered by its key. @param {Element[]} all @param {string} key @param {(element: Element) => boolean} test */
function matchAll(all, key, test = (element) => native(element).matches(key)) {
  const cache = matchCache.get(all) ?? matchCache.set(all, new Map()).get(all);
  return cache.get(key) ?? cache.set(key, all.filter(test)).get(key);
}

/**
 * A short selector that matches only the element. By default it may use any class that a person
 * wrote, since that helps to find the element in the source.
 * @param {Element} element @param {Element[]} all @param {(name: string, isClass?: boolean) => boolean} accepts
 */
function cssPath(element, all = elementsBelow(document), accepts = isStableName) {
  /** @param {string[]} names @param {boolean} [skips] */
  const isAlone = (names, skips) => {
    const compounds = toCompounds(names, skips);
    return !matchAll(all, names.at(-1)).some((other) => other !== element && matchesComplex(other, compounds, names.length - 1, document, null));
  };
  const own = ownNames(element, accepts);
  const alone = own.find((name) => isAlone([name]));
  if (alone) return alone;
  for (let above = parentOf(element), levels = 0; above && levels < 5; above = parentOf(above), levels++) {
    for (const outer of ownNames(above, accepts).slice(0, 2)) {
      if (isAlone([outer, own[0]], true)) return `${outer} ${own[0]}`;
    }
  }
  // Testing a path against that many would take seconds.
  const twins = matchAll(all, own[0]);
  if (twins.length > 200) return `${own[0]} >> nth=${twins.indexOf(element)}`;
  const path = [];
  for (let at = element; at; at = parentOf(at)) {
    const [name] = ownNames(at, accepts);
    const siblings = childrenOf(native(at).parentNode);
    path.unshift(siblings.some((other) => other !== at && native(other).matches(name)) ? `${name}:nth-child(${siblings.indexOf(at) + 1})` : name);
    if (isAlone(path)) return path.join(' > ');
  }
  // A shadow root and its host's own children can have the same path.
  return `${path.join(' > ')} >> nth=${queryCss([toCompounds(path)], document).indexOf(element)}`;
}
