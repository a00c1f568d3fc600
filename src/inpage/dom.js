// What a person sees of the DOM. The isolated world's other scripts build on this one.

/** @type {Map<number, WeakRef<Element>>} */
const elementsByHandle = new Map();
/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();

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
  if (!element?.isConnected) throw new Error('web-tester: stale');
  return element;
}

/** Leaves out text, and the insides of controls and closed shadow roots. @param {any[]} nodes */
function handlesOf(...nodes) {
  return nodes.map((node) => {
    if (!(node instanceof Element)) return null;
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      if (root.host.shadowRoot !== root) return null;
    }
    return handleOf(node);
  });
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** A form's field named "children" or "labels" hides the property of that name. @param {Node} node */
function childrenOf(node) {
  return [...node.childNodes].filter((child) => child instanceof Element);
}

/** @param {any} element @returns {HTMLLabelElement[]} */
function labelElementsOf(element) {
  return element instanceof HTMLFormElement ? [] : [...(element.labels ?? [])];
}

/** The parent as rendered, which for slotted content is its slot. @param {any} node @returns {Element | null} */
function shownParentOf(node) {
  return node.assignedSlot ?? parentOf(node);
}

/** @param {any} node @returns {Iterable<Node>} */
function shownChildrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return (node.shadowRoot ?? node).childNodes;
}

/** node and what is rendered around it, innermost first. @param {Element | null} node */
function lineageOf(node) {
  const lineage = [];
  for (; node; node = shownParentOf(node)) lineage.push(node);
  return lineage;
}

/** All below root, through open shadow roots, in document order. @param {any} root @param {Element[]} found */
function allElements(root = document, found = []) {
  if (root.shadowRoot) allElements(root.shadowRoot, found);
  for (const element of root.querySelectorAll('*')) {
    found.push(element);
    if (element.shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {string | null | undefined} text */
function squeeze(text) {
  return (text ?? '').replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim();
}

/** @param {string} text @param {number} limit */
function clip(text, limit) {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

/** @param {Element} element */
function describe(element) {
  const id = element.getAttribute('id');
  const classes = [...element.classList].slice(0, id ? 0 : 2).map((name) => `.${name}`);
  return clip(`${element.localName}${id ? `#${id}` : ''}${classes.join('')}`, 60);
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
  if (node instanceof Element && getComputedStyle(node).display !== 'contents') return node.getBoundingClientRect();
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** A box with an area, and not `visibility: hidden`. @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (element instanceof HTMLAreaElement) return Boolean(imageOf(element));
  if (getComputedStyle(element).display === 'contents') {
    return [...shownChildrenOf(element)].some((child) => (child instanceof Element ? isVisible(child) : boxOf(child).width > 0));
  }
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = boxOf(element);
  return width > 0 && height > 0;
}

/** Why nothing inside the element can be read, else ''. @param {Element} element @param {CSSStyleDeclaration} style */
function concealment(element, style) {
  if (style.display === 'none') return 'display: none';
  if (style.display === 'contents') return '';
  if (style.opacity === '0') return 'opacity: 0';
  if (style.contentVisibility === 'hidden') return 'content-visibility: hidden';
  const clips = style.overflow !== 'visible' && style.display !== 'inline' && element !== document.body && element !== document.documentElement;
  const placed = style.position === 'absolute' || style.position === 'fixed';
  if (!clips && !placed && style.transform === 'none' && style.scale === 'none') return '';
  const box = element.getBoundingClientRect();
  const flat = (box.width <= 1 && style.overflowX !== 'visible') || (box.height <= 1 && style.overflowY !== 'visible');
  // A fixed child, such as a dialog in an empty wrapper, is not clipped with it.
  if (clips && flat && !allElements(element).some((inner) => getComputedStyle(inner).position === 'fixed' && isVisible(inner))) return 'no size';
  if (/^matrix\(0, 0, 0, |^matrix\([^,]+, 0, 0, 0,/.test(style.transform) || style.scale === '0') return 'scaled to nothing';
  if (placed && /^rect\((\dpx,? ?){4}\)$/.test(style.clip)) return 'clipped away';
  const outside = box.right + scrollX <= 0 || box.bottom + scrollY <= 0;
  if (style.position === 'absolute' && outside && Math.min(parseFloat(style.left), parseFloat(style.top)) < 0) return 'off the screen';
  const beyond = box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return style.position === 'fixed' && beyond && box.width > 0 && box.height > 0 ? 'off the screen' : '';
}

// Stands between boxes that may touch, such as flex items: it reads as a space or as nothing.
const SEAM = '\u0001';
// White space that ends a line.
const BLOCK_EDGE = '\f';

/** @param {Element} element @param {string[]} pieces @param {boolean} inRow */
function collectText(element, pieces, inRow) {
  const style = getComputedStyle(element);
  if (concealment(element, style) || element.matches('noscript, iframe, textarea, canvas, video, audio, title, desc, defs')) return;
  const shown = style.visibility === 'visible' && style.fontSize !== '0px';
  const flows = /^(inline|contents)$/.test(style.display) && element.localName !== 'br';
  const edge = flows ? '' : inRow || style.display.startsWith('inline') ? SEAM : style.display === 'table-cell' ? ' ' : BLOCK_EDGE;
  pieces.push(edge);
  if (element instanceof HTMLInputElement) {
    if (shown && /^(submit|button|reset)$/.test(element.type)) pieces.push(element.value);
  } else if (element instanceof HTMLSelectElement && !element.multiple && element.size < 2) {
    if (shown) pieces.push(element.selectedOptions[0]?.label ?? '');
  } else {
    const folded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of shownChildrenOf(element)) {
      if (folded && child.nodeName !== 'SUMMARY') continue;
      if (child instanceof Element) collectText(child, pieces, /flex/.test(style.display) && style.flexDirection.startsWith('row'));
      else if (child instanceof Text && shown) pieces.push(child.data);
    }
  }
  pieces.push(edge);
}

/** With its seams. @param {Element | null} root */
function seamedText(root) {
  /** @type {string[]} */
  const pieces = [];
  if (root) collectText(root, pieces, false);
  return squeeze(pieces.join(''));
}

/** @param {any} root */
function visibleText(root = document) {
  return squeeze(seamedText(root.documentElement ?? root).replaceAll(SEAM, ' '));
}

/** A frame that is out of sight gets no animation frames. */
function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => resolve(clearTimeout(timer)));
  });
}

/** Asks main-hook.js. Returns '' where it is not listening. @param {EventTarget} target @param {string} topic @param {number} [detail] */
function askHook(target, topic, detail) {
  let answer = '';
  const listen = (/** @type {any} */ event) => (answer = event.detail);
  addEventListener('web-tester-answer', listen);
  target.dispatchEvent(new CustomEvent(`web-tester-${topic}`, { detail, composed: true }));
  removeEventListener('web-tester-answer', listen);
  return answer;
}
