// How boxes are painted: their colours, which way they face, and which lies over which.

const GRAPHICS = 'img, svg, canvas, video, iframe, object, embed';
const PAINT_ROW_HEIGHT = 256;

/** @type {Map<string, number[]>} */
const channelCache = new Map();

/** Red, green, blue and alpha, each up to 255, for a colour in any notation. @param {string} colour */
function channelsOf(colour) {
  if (!channelCache.has(colour)) {
    const numbers = /^rgba?\((.*)\)$/.exec(colour)?.[1].split(',').map(Number);
    channelCache.set(colour, numbers ? [...numbers.slice(0, 3), (numbers[3] ?? 1) * 255] : drawnChannels(colour));
  }
  return channelCache.get(colour);
}

/** @param {string} colour */
function drawnChannels(colour) {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data];
}

/** @param {number[]} one @param {number[]} other */
function isSameColour(one, other) {
  return [0, 1, 2].every((at) => Math.abs(one[at] - other[at]) <= 2);
}

/** @param {CSSStyleDeclaration} style */
function isFaded(style) {
  return Number(style.opacity) < 0.01 || style.filter.includes('opacity(0)');
}

/** Whether an SVG fill or stroke leaves no mark. @param {string} paint @param {string} opacity */
function isUnpainted(paint, opacity) {
  return paint === 'none' || Number(opacity) === 0 || /^rgba\(.*, 0\)$/.test(paint);
}

/** Dialogs and popovers there are painted apart from their ancestors. @param {Element} element */
function isInTopLayer(element) {
  return native(element).matches(':modal, :popover-open');
}

/** Whether the element's back is to the viewer. @param {Element} element */
function facesAway(element) {
  let matrix = new DOMMatrix();
  for (const above of lineageOf(element)) {
    const { transform, transformStyle, rotate, display } = getComputedStyle(above);
    if (display === 'contents') continue;
    if (above !== element && transformStyle !== 'preserve-3d') break;
    const turn = rotate.split(' ');
    const rotation = turn.length === 2 ? `rotate${turn[0]}(${turn[1]})` : turn.length === 4 ? `rotate3d(${turn.join()})` : 'none';
    matrix = new DOMMatrix(rotation).multiply(new DOMMatrix(transform)).multiply(matrix);
  }
  return matrix.inverse().m33 < 0;
}

/** Whether nothing shows through its background. @param {CSSStyleDeclaration} style */
function hasSolidBackground(style) {
  const solidGradient = /^\w+-gradient\(/.test(style.backgroundImage) && !/rgba|\//.test(style.backgroundImage) && style.backgroundSize === 'auto';
  return (channelsOf(style.backgroundColor)[3] === 255 || solidGradient) && style.backgroundClip !== 'text';
}

/** @param {Element} element */
function isOpaque(element) {
  if (!hasSolidBackground(getComputedStyle(element)) || !isVisible(element)) return false;
  const lineage = lineageOf(element);
  return lineage.slice(0, lineage.findIndex(isInTopLayer) + 1 || undefined).map((above) => getComputedStyle(above)).every((style) =>
    style.opacity === '1' && style.mixBlendMode === 'normal' && style.clipPath === 'none' && style.maskImage === 'none' && !style.filter.includes('opacity'));
}

/** Whether it fills the window however the page is scrolled. @param {Element} element */
function fillsWindow(element) {
  const page = document.scrollingElement ?? document.documentElement;
  const box = native(element).getBoundingClientRect();
  const reaches = (/** @type {number} */ left, /** @type {number} */ top, /** @type {number} */ width, /** @type {number} */ height) =>
    box.left <= left + 1 && box.top <= top + 1 && box.right >= left + width - 1 && box.bottom >= top + height - 1;
  if (!reaches(0, 0, page.clientWidth, page.clientHeight)) return false;
  return reaches(-scrollX, -scrollY, page.scrollWidth, page.scrollHeight) || lineageOf(element).some((above) => getComputedStyle(above).position === 'fixed');
}

/** All that takes the pointer at a point, the topmost first. @param {number} x @param {number} y @param {Document | ShadowRoot} root @returns {Element[]} */
function stackAt(x, y, root = document) {
  return root.elementsFromPoint(x, y).filter((element) => native(element).getRootNode() === root).flatMap((element) => {
    const inner = native(element).shadowRoot ?? closedRoots.get(element);
    return inner ? [...stackAt(x, y, inner), element] : [element];
  });
}

/** The opaque layer that fills the window, if there is one. */
function findOpaqueCover() {
  // A layer that lets the pointer through is in no stack, but is mostly a child of the body.
  const outermost = document.body ? childrenOf(document.body).slice(-50).reverse() : [];
  const layers = [...stackAt(innerWidth / 2, innerHeight / 2), ...outermost].filter((element) =>
    (fillsWindow(element) && isOpaque(element)) || (native(element).matches(':modal') && hasSolidBackground(getComputedStyle(element, '::backdrop'))));
  return layers.reduce((upper, layer) => (isPaintedUnder(upper, layer) ? layer : upper), layers[0]);
}

/** The layers in which the element is painted, the outermost first, each with its z-index. @param {Element} element */
function layersOf(element) {
  const layers = [];
  for (const above of lineageOf(element).slice(0, -1)) {
    const style = getComputedStyle(above);
    if (style.display === 'contents') continue;
    const positioned = style.position !== 'static';
    if (positioned && isInTopLayer(above)) return [{ element: above, level: Infinity }, ...layers];
    const ordered = style.zIndex !== 'auto' && (positioned || /flex|grid/.test(getComputedStyle(shownParentOf(above)).display));
    const isContext = ordered || /fixed|sticky/.test(style.position) || style.opacity !== '1' || style.isolation === 'isolate'
      || style.mixBlendMode !== 'normal' || style.clipPath !== 'none' || holdsFixedBoxes(style);
    // A box that is merely positioned is a layer for its plain content, but not for other layers.
    if (isContext || (positioned && !layers.length)) layers.unshift({ element: above, level: ordered ? Number(style.zIndex) : 0 });
  }
  return layers;
}

/** @param {Element} one @param {Element} other */
function isRenderedBefore(one, other) {
  const [ones, others] = [lineageOf(one).reverse(), lineageOf(other).reverse()];
  const fork = ones.findIndex((above, at) => above !== others[at]);
  if (fork < 0 || !others[fork]) return fork < 0;
  return Boolean(native(ones[fork]).compareDocumentPosition(others[fork]) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** By CSS's painting order, which unlike a hit test holds outside the window too. @param {Element} element @param {Element} cover */
function isPaintedUnder(element, cover) {
  const covers = layersOf(cover);
  if (!covers.length || lineageOf(element).includes(cover)) return false;
  const own = layersOf(element);
  const fork = covers.findIndex((layer, at) => layer.element !== own[at]?.element);
  if (fork < 0) return false;
  const [mine, theirs] = [own[fork], covers[fork]];
  if (!mine) return theirs.level >= 0;
  if (mine.level !== theirs.level) return mine.level < theirs.level;
  // The top layer is in the order of opening, which the DOM does not tell.
  return mine.level !== Infinity && isRenderedBefore(mine.element, theirs.element);
}

/** Whether the box may put another colour than `ink` behind text. @param {CSSStyleDeclaration} style @param {number[]} ink */
function paintsOtherThan(style, ink) {
  const ground = channelsOf(style.backgroundColor);
  return style.backgroundImage !== 'none' || style.boxShadow.includes('inset') || (ground[3] > 0 && !(ink[3] > 0 && isSameColour(ground, ink)));
}

/** The boxes that may set text in `ink` off, in rows by their place down the page. @param {number[]} ink */
function listGrounds(ink) {
  /** @type {Map<number, { element: Element, box: DOMRect, decorated: boolean }[]>} */
  const rows = new Map();
  for (const element of allElements()) {
    const decorated = ['::before', '::after'].map((pseudo) => getComputedStyle(element, pseudo)).some((style) =>
      style.content !== 'none' && style.position !== 'static' && paintsOtherThan(style, ink));
    const paints = decorated || native(element).matches(GRAPHICS) || paintsOtherThan(getComputedStyle(element), ink);
    if (!paints || !native(element).checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const box = boxOf(element);
    const first = Math.floor(box.top / PAINT_ROW_HEIGHT);
    for (let row = first; row <= Math.min(box.bottom / PAINT_ROW_HEIGHT, first + 1000); row++) {
      (rows.get(row) ?? rows.set(row, []).get(row)).push({ element, box, decorated });
    }
  }
  return rows;
}

/** The plain colour behind the page, or null where another page or a dark scheme shows. */
function pageColour() {
  const scheme = `${getComputedStyle(document.documentElement).colorScheme} ${document.querySelector('meta[name=color-scheme]')?.getAttribute('content')}`;
  return self === top && !scheme.includes('dark') ? [255, 255, 255, 255] : null;
}
