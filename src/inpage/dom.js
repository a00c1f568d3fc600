// Walks and measures the DOM. The isolated world's other scripts build on this one.

/** @type {Map<number, WeakRef<Element>>} */
const elementsByHandle = new Map();
/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();

/** @type {ProxyHandler<any>} */
const PAST_FIELDS = {
  get(form, name) {
    const member = Reflect.get(HTMLFormElement.prototype, name, form);
    return typeof member === 'function' ? member.bind(form) : member;
  },
};

/**
 * A form's field hides the form's own member of that name, such as `matches` or `id`. So read the
 * members of any node that may be a form through this. The result is only for reading them.
 * @template T @param {T} node @returns {T}
 */
function native(node) {
  return node instanceof HTMLFormElement ? new Proxy(node, PAST_FIELDS) : node;
}

/** @type {WeakMap<Node, ShadowRoot>} */
const closedRoots = new WeakMap();

// An event cannot carry a closed shadow root to this world. So main-hook.js shows a loose node,
// puts it into the new root for a moment, and calls again.
addEventListener('web-tester-probe', (event) => {
  const probe = /** @type {Node} */ (/** @type {FocusEvent} */ (event).relatedTarget);
  addEventListener('web-tester-probe-placed', () => {
    const root = probe.parentNode;
    if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
  }, { once: true });
});

/** @param {Element} element */
function handleOf(element) {
  if (!handles.has(element)) {
    handles.set(element, elementsByHandle.size + 1);
    elementsByHandle.set(elementsByHandle.size + 1, new WeakRef(element));
  }
  return handles.get(element);
}

/** @param {number} handle @returns {any} */
function elementOf(handle) {
  const element = elementsByHandle.get(handle)?.deref();
  if (!native(element)?.isConnected) throw new Error('web-tester: stale');
  return element;
}

/** Leaves out text, and the insides of controls and closed shadow roots. @param {any[]} nodes */
function handlesOf(...nodes) {
  return nodes.map((node) => {
    if (!(node instanceof Element)) return null;
    for (let root = native(node).getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      if (root.host.shadowRoot !== root) return null;
    }
    return handleOf(node);
  });
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = native(node).parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {Node} node */
function childrenOf(node) {
  return [...native(node).childNodes].filter((child) => child instanceof Element);
}

/** @param {any} element @returns {HTMLLabelElement[]} */
function labelElementsOf(element) {
  return [...(native(element).labels ?? [])];
}

/** The parent as rendered, which for slotted content is its slot. @param {any} node @returns {Element | null} */
function shownParentOf(node) {
  const parent = parentOf(node);
  const closedSlots = closedRoots.get(parent)?.querySelectorAll('slot');
  return native(node).assignedSlot ?? (closedSlots && [...closedSlots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** @param {any} node @returns {Iterable<Node>} */
function shownChildrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return (native(node).shadowRoot ?? closedRoots.get(node) ?? native(node)).childNodes;
}

/** node and what is rendered around it, innermost first. @param {Element | null} node */
function lineageOf(node) {
  const lineage = [];
  for (; node; node = shownParentOf(node)) lineage.push(node);
  return lineage;
}

/** All below root, through open shadow roots, in document order. @param {any} root @param {Element[]} found */
function allElements(root = document, found = []) {
  if (native(root).shadowRoot) allElements(root.shadowRoot, found);
  for (const element of native(root).querySelectorAll('*')) {
    found.push(element);
    if (native(element).shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

function focusedElement() {
  let element = document.activeElement;
  while (native(element)?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** Without soft hyphens, direction marks and other letters that take no room. @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? '').replace(/[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069]/g, '').replace(/\s+/g, ' ').trim();
}

/** @param {string} text @param {number} limit */
function clip(text, limit) {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

/** @param {Element} element */
function describe(element) {
  const { id, classList, localName } = native(element);
  const classes = [...classList].slice(0, id ? 0 : 2).map((name) => `.${name}`);
  return clip(`${localName}${id ? `#${id}` : ''}${classes.join('')}`, 60);
}

/** The image that shows an image map's area, if any. @param {Element} area @returns {HTMLImageElement | undefined} */
function imageOf(area) {
  const map = area.closest('map');
  const images = [.../** @type {Document} */ (area.getRootNode()).querySelectorAll('img')];
  return images.find((image) => map && [map.name, map.id].includes(image.useMap.slice(1) || null) && isVisible(image));
}

/** An area has no box of its own, so this is the box around its shape on its image. @param {HTMLAreaElement} area */
function boxOfArea(area) {
  const image = imageOf(area)?.getBoundingClientRect() ?? new DOMRect();
  let coords = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  if (/^circ/i.test(area.shape)) coords = [coords[0] - coords[2], coords[1] - coords[2], coords[0] + coords[2], coords[1] + coords[2]];
  if (!image.width || coords.length < 4 || /^default$/i.test(area.shape)) return image;
  const [xs, ys] = [0, 1].map((axis) => coords.filter((_, index) => index % 2 === axis));
  return new DOMRect(image.x + Math.min(...xs), image.y + Math.min(...ys), Math.max(...xs) - Math.min(...xs), Math.max(...ys) - Math.min(...ys));
}

/** A level or upright SVG line has no area but that of its stroke. @param {SVGGraphicsElement} shape */
function boxOfShape(shape) {
  const box = shape.getBoundingClientRect();
  if (Boolean(box.width) === Boolean(box.height)) return box;
  const styles = [shape, ...shape.querySelectorAll('*')].filter((each) => each instanceof SVGGeometryElement).map((each) => getComputedStyle(each));
  const stroke = Math.max(0, ...styles.map((style) => (style.stroke === 'none' ? 0 : parseFloat(style.strokeWidth))));
  return box.width ? new DOMRect(box.x, box.y - stroke / 2, box.width, stroke) : new DOMRect(box.x - stroke / 2, box.y, stroke, box.height);
}

/** @param {Node} node @returns {DOMRect} */
function boxOf(node) {
  if (node instanceof HTMLAreaElement) return boxOfArea(node);
  if (node instanceof SVGGraphicsElement && node.ownerSVGElement) return boxOfShape(node);
  if (node instanceof Element && getComputedStyle(node).display !== 'contents') return native(node).getBoundingClientRect();
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/**
 * Playwright's "visible": a box with an area, and not `visibility: hidden`. It is enough for an
 * action. Whether a person sees the element is for seen.js to say.
 * @param {Element} element @returns {boolean}
 */
function isVisible(element) {
  if (element instanceof HTMLAreaElement) return Boolean(imageOf(element));
  if (getComputedStyle(element).display === 'contents') {
    return [...shownChildrenOf(element)].some((child) => (child instanceof Element ? isVisible(child) : boxOf(child).width > 0));
  }
  if (!native(element).checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = boxOf(element);
  return width > 0 && height > 0;
}

/** The words of a CSS `content` value, and those after its "/", which stand in for them in a name. @param {string} content */
function parseContent(content) {
  const sides = [''];
  for (const [token] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)"])*\)|"(?:\\.|[^"\\])*"|\//g)) {
    if (token === '/') sides.push('');
    if (token[0] !== '"') continue;
    sides[sides.length - 1] += token.slice(1, -1).replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16)));
  }
  return { drawn: sides[0], spoken: sides.at(-1) };
}

/** An icon font's glyph is no part of a text. @param {string} text */
function withoutIcons(text) {
  return text.replace(/[\ue000-\uf8ff]/g, '');
}

/** Whether it is what a dev server lays over the app, such as an error overlay or a toolbar. @param {Element} element */
function isDevOverlay(element) {
  const { localName, id } = native(element);
  return /^(nextjs-portal|vite-(plugin-checker-)?error-overlay|astro-dev-(toolbar|overlay)|nuxt-(error-overlay|devtools-\w+))$/.test(localName)
    || /^(webpack-dev-server-client-overlay|react-refresh-overlay|nuxt-devtools-container|__vue-devtools-container__|__next-build-watcher|djDebug(Root)?)$/.test(id);
}

/** All the elements but those of a dev server's overlay. */
function appElements() {
  const all = allElements();
  const foreign = new Set(all.filter(isDevOverlay).flatMap((overlay) => allElements(overlay, [overlay])));
  return all.filter((element) => !foreign.has(element));
}

/** A frame that is out of sight gets no animation frames. */
function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => resolve(clearTimeout(timer)));
  });
}

/** Asks main-hook.js. Returns '' where it is not listening. @param {EventTarget} target @param {string} topic @param {unknown} [detail] */
function askHook(target, topic, detail) {
  let answer = '';
  const listen = (/** @type {any} */ event) => (answer = event.detail);
  addEventListener('web-tester-answer', listen);
  native(target).dispatchEvent(new CustomEvent(`web-tester-${topic}`, { detail, composed: true }));
  removeEventListener('web-tester-answer', listen);
  return answer;
}
