// The page as the health checks see it: every box, line of text and control, measured once, with
// what clips it and what it scrolls with. Coordinates are the viewport's at that moment.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */
/** @typedef {{ x: number, y: number }} Spot */
/**
 * @typedef {object} SpaceLinks
 * @property {SceneBox | null} cutX What sets the edges at the sides; null is the page.
 * @property {SceneBox | null} cutY
 * @property {SceneBox | null} layer The nearest box that is fixed, sticky or scrolls.
 * @property {SceneBox | null} pinned The nearest that is fixed or sticky.
 * @property {SceneBox[]} scrollers Innermost first.
 * @property {boolean} fixed It stays when the page scrolls.
 * @property {boolean} gone Nothing in it can be seen.
 * @typedef {Area & SpaceLinks} Space Where content can be seen, given any amount of scrolling.
 */
/**
 * @typedef {object} SceneBox
 * @property {Element} element
 * @property {SceneBox | null} parent
 * @property {CSSStyleDeclaration} style
 * @property {string} position
 * @property {string} display
 * @property {Area} rect
 * @property {Space} space The one that it lies in.
 * @property {Space} inner The one that it gives to its content.
 * @property {Space} forAbsolute
 * @property {Space} forFixed
 * @property {number} opacity With its ancestors'.
 * @property {boolean} shown
 * @property {boolean} muted It is aria-hidden or inert.
 * @property {boolean} unsure It is animated, turned or masked, so its rectangle says little.
 */
/**
 * @typedef {object} SceneItem A run of text, or a control.
 * @property {SceneBox} box
 * @property {string} text
 * @property {Area[]} lines Whole, whatever clips them.
 * @property {Area[]} seen What is left of them.
 */
/**
 * @typedef {object} Scene
 * @property {Map<Element, SceneBox>} boxes
 * @property {SceneItem[]} texts
 * @property {SceneItem[]} controls
 * @property {Map<number, SceneBox[]>} bands The boxes that reach into each band of the page.
 * @property {Area} screen
 * @property {boolean} still The page must not be scrolled.
 * @property {SceneBox | null} modal Only what is in front of it is among the texts and controls.
 * @property {boolean} partial Some of the page was left out.
 */

const SCENE_BOX_LIMIT = 20000;
const SCENE_BAND = 64;
const SCENE_CONTROLS = `a[href], button, input:not([type=hidden]), select, textarea, summary,
  [role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem],
  [role=menuitemcheckbox], [role=menuitemradio], [role=combobox], [role=textbox], [role=searchbox], [role=slider], [role=spinbutton]`;
const SCENE_GRAPHICS = /^(img|svg|video|canvas|i?frame|object|embed)$/;
const SCENE_LEAVES = /^(svg|video|audio|canvas|iframe|object|select|textarea|math|noscript)$/;

/** A form's field named "matches" hides that method. @param {Element | null} element @param {string} selector */
const isLike = (element, selector) => element !== null && Element.prototype.matches.call(element, selector);

/** @param {Area} area */
const areaWidth = (area) => area.right - area.left;
/** @param {Area} area */
const areaHeight = (area) => area.bottom - area.top;
/** More than the one pixel that text for screen readers is given. @param {Area} area */
const areaShows = (area) => areaWidth(area) > 2 && areaHeight(area) > 2;
/** @param {Area} area @returns {Spot} */
const areaCentre = (area) => ({ x: (area.left + area.right) / 2, y: (area.top + area.bottom) / 2 });
/** @param {Area} area @param {Spot} spot */
const areaHolds = (area, { x, y }) => x >= area.left && x < area.right && y >= area.top && y < area.bottom;

/** @param {Area} one @param {Area} other @returns {Area} */
function areaShared(one, other) {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

/** @param {Area[]} areas @returns {Area} */
function areaAround(areas) {
  return areas.reduce((all, area) => ({
    left: Math.min(all.left, area.left),
    top: Math.min(all.top, area.top),
    right: Math.max(all.right, area.right),
    bottom: Math.max(all.bottom, area.bottom),
  }));
}

/** Whether area spans that share of the screen's width and height. @param {Area} area @param {number} wide @param {number} high */
function areaFillsScreen(area, wide, high) {
  const part = areaShared(area, { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  return areaWidth(part) >= wide * Math.min(innerWidth, document.documentElement.clientWidth) && areaHeight(part) >= high * innerHeight;
}

/** The box and its ancestors, up to but without `end`. @param {SceneBox | null} box @param {SceneBox | null} [end] */
function boxLineage(box, end = null) {
  const line = [];
  for (; box && box !== end; box = box.parent) line.push(box);
  return line;
}

/** @param {SceneBox} outer @param {SceneBox | null} box */
function boxHolds(outer, box) {
  while (box && box !== outer) box = box.parent;
  return box === outer;
}

/** Whether it is in `outer` and not placed over it. @param {SceneBox} outer @param {SceneBox} box */
function flowsIn(outer, box) {
  return boxHolds(outer, box) && boxLineage(box, outer).every(({ position }) => position !== 'absolute' && position !== 'fixed');
}

/** The nearest box that lays out lines. @param {SceneBox} box */
function boxBlock(box) {
  while (box.parent && /^(inline|contents)$/.test(box.display)) box = box.parent;
  return box;
}

/** Its id and classes as words, to be matched against names such as "carousel". @param {SceneBox} box */
function boxWords({ element }) {
  return `${element.localName} ${element.getAttribute('id') ?? ''} ${element.getAttribute('class') ?? ''}`
    .replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[-_]/g, ' ').toLowerCase();
}

/** The element whose `overflow` is the viewport's. */
function viewportOverflowOwner() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === 'visible' && document.body ? document.body : root;
}

/** @returns {Space} */
function pageSpace() {
  const { overflowX, overflowY, direction } = getComputedStyle(viewportOverflowOwner());
  const [lockedX, lockedY] = [overflowX, overflowY].map((overflow) => /hidden|clip/.test(overflow));
  const width = (document.scrollingElement ?? document.documentElement).clientWidth;
  return {
    left: direction === 'rtl' && !lockedX ? -Infinity : -scrollX,
    right: direction === 'rtl' || lockedX ? width - scrollX : Infinity,
    top: -scrollY,
    bottom: lockedY ? innerHeight : Infinity,
    cutX: null, cutY: null, layer: null, pinned: null, scrollers: [], fixed: false, gone: false,
  };
}

/** @param {SceneBox} box @returns {Space} */
function spaceInside(box) {
  const { element, style, rect, space } = box;
  if (/^(inline|contents|table-row.*)$/.test(box.display) || style.overflow === 'visible') return space;
  if (element === document.documentElement || element === viewportOverflowOwner()) return space;
  const inner = { ...space, gone: space.gone || (!/visible/.test(style.overflow) && !areaShows(areaShared(rect, space))) };
  const scrollsX = /auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 1;
  const scrollsY = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
  if (scrollsX) {
    Object.assign(inner, style.direction === 'rtl' || /reverse/.test(style.flexDirection) ? { left: -Infinity } : { left: rect.left - element.scrollLeft }, { right: Infinity, cutX: box });
  } else if (style.overflowX !== 'visible' && (rect.left > space.left || rect.right < space.right)) {
    Object.assign(inner, { left: Math.max(space.left, rect.left), right: Math.min(space.right, rect.right), cutX: box });
  }
  if (scrollsY) {
    Object.assign(inner, { top: /reverse/.test(style.flexDirection) ? -Infinity : rect.top - element.scrollTop, bottom: Infinity, cutY: box });
  } else if (style.overflowY !== 'visible' && (rect.top > space.top || rect.bottom < space.bottom)) {
    Object.assign(inner, { top: Math.max(space.top, rect.top), bottom: Math.min(space.bottom, rect.bottom), cutY: box });
  }
  return scrollsX || scrollsY ? { ...inner, layer: box, scrollers: [box, ...space.scrollers] } : inner;
}

/** @param {CSSStyleDeclaration} style */
function isClippedAway({ clip, clipPath }) {
  const [top, right, bottom, left] = clip.match(/-?[\d.]+/g)?.map(Number) ?? [];
  return right - left <= 2 || bottom - top <= 2 || /^(inset\((50|100)%\)|circle\(0(px|%)?[ )])/.test(clipPath);
}

/**
 * @param {Element} element
 * @param {SceneBox | null} parent
 * @param {{ page: Space, screen: Space, animated: Set<Element | null> }} world
 * @returns {SceneBox}
 */
function measureBox(element, parent, { page, screen, animated }) {
  const style = getComputedStyle(element);
  const { position, display, transform } = style;
  const outOfFlow = position === 'absolute' || position === 'fixed';
  const outer = parent && !(outOfFlow && isLike(element, ':modal, :popover-open')) ? parent : { inner: page, forAbsolute: page, forFixed: screen };
  const space = position === 'fixed' ? outer.forFixed : position === 'absolute' ? outer.forAbsolute : outer.inner;
  const { left, top, right, bottom } = display === 'contents' && parent ? parent.rect : element.getBoundingClientRect();
  const turned = transform !== 'none' && !/^matrix\([^,]+, 0, 0,/.test(transform);
  /** @type {SceneBox} */
  const box = {
    element, parent, style, position, display, space,
    rect: { left, top, right, bottom },
    inner: space, forAbsolute: outer.forAbsolute, forFixed: outer.forFixed,
    opacity: (parent?.opacity ?? 1) * Number(style.opacity),
    shown: false,
    muted: parent?.muted || element.getAttribute('aria-hidden') === 'true' || element.hasAttribute('inert'),
    unsure: parent?.unsure || turned || animated.has(element) || style.rotate !== 'none' || style.clipPath !== 'none' || style.maskImage !== 'none',
  };
  if (position === 'sticky' || (position === 'fixed' && space === screen)) box.space = { ...space, layer: box, pinned: box };
  if ((outOfFlow || box.unsure) && isClippedAway(style)) box.space = { ...box.space, gone: true };
  box.inner = spaceInside(box);
  const holdsFixed = transform !== 'none' || style.translate !== 'none' || style.filter !== 'none' || /transform/.test(style.willChange) || /paint|layout|strict|content/.test(style.contain);
  if (holdsFixed || box.space.gone) box.forFixed = box.inner;
  if (holdsFixed || position !== 'static' || box.space.gone) box.forAbsolute = box.inner;
  box.shown = !box.space.gone && box.opacity > 0.05 && style.visibility === 'visible';
  return box;
}

/** Its children as they are drawn, through shadow roots and slots. @param {Element} element @returns {Iterable<Node>} */
function drawnChildren(element) {
  if (SCENE_LEAVES.test(element.localName)) return [];
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  return shownChildrenOf(element);
}

/** @param {SceneBox} box @param {string} text @param {Iterable<Area>} rects @param {Space} space @returns {SceneItem} */
function sceneItem(box, text, rects, space) {
  const lines = [...rects].filter(areaShows).map(({ left, top, right, bottom }) => ({ left, top, right, bottom }));
  return { box, text, lines, seen: lines.map((line) => areaShared(line, space)).filter(areaShows) };
}

/** @param {boolean} still @returns {Scene} */
function measureScene(still) {
  const page = pageSpace();
  const screen = { ...page, left: 0, top: 0, right: innerWidth, bottom: innerHeight, fixed: true };
  const running = document.getAnimations().filter(({ playState, effect }) => playState === 'running' && effect instanceof KeyframeEffect && !effect.pseudoElement);
  const world = { page, screen, animated: new Set(running.map(({ effect }) => /** @type {KeyframeEffect} */ (effect).target)) };
  /** @type {Scene} */
  const scene = { boxes: new Map(), texts: [], controls: [], bands: new Map(), screen, still, modal: null, partial: false };
  const range = document.createRange();

  /** @param {Element} element @param {SceneBox | null} parent */
  function visit(element, parent) {
    if (!element.checkVisibility() && getComputedStyle(element).display !== 'contents') return;
    if (scene.boxes.size >= SCENE_BOX_LIMIT || (element.checkVisibility() && !element.checkVisibility({ contentVisibilityAuto: true }))) {
      scene.partial = true;
      return;
    }
    const box = measureBox(element, parent, world);
    scene.boxes.set(element, box);
    if (!box.space.gone && box.style.visibility === 'visible' && box.display !== 'contents') addToBands(scene.bands, box.rect, box);
    if (box.shown && isLike(element, SCENE_CONTROLS)) scene.controls.push(sceneItem(box, '', element.getClientRects(), box.space));
    if (box.style.contentVisibility === 'hidden') return;
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) {
        visit(child, box);
      } else if (child instanceof Text && box.shown && !box.inner.gone && /[\p{L}\p{N}]/u.test(child.data)) {
        // Spaces that hang at the ends are not part of what must fit.
        range.setStart(child, child.data.search(/\S/));
        range.setEnd(child, child.data.trimEnd().length);
        if (readColour(box.style.webkitTextFillColor)[3] > 0 || box.style.backgroundClip === 'text') {
          scene.texts.push(sceneItem(box, squeeze(child.data), range.getClientRects(), box.inner));
        }
      }
    }
  }

  visit(document.documentElement, null);
  return scene;
}

/** The numbers of the bands that an area reaches into. @param {Area} area */
function bandsOf({ top, bottom }) {
  const first = Math.floor(Math.max(top, -1e6) / SCENE_BAND);
  return Array.from({ length: Math.max(0, Math.floor(Math.min(bottom, 1e6) / SCENE_BAND) - first + 1) }, (_, index) => first + index);
}

/** @template Thing @param {Map<number, Thing[]>} bands @param {Area} area @param {Thing} thing */
function addToBands(bands, area, thing) {
  if (!areaShows(area)) return;
  for (const band of bandsOf(area)) {
    if (!bands.get(band)?.push(thing)) bands.set(band, [thing]);
  }
}

/** @template Thing @param {Map<number, Thing[]>} bands @param {Area} area */
function nearInBands(bands, area) {
  return new Set(bandsOf(area).flatMap((band) => bands.get(band) ?? []));
}

/**
 * The boxes at a spot, other than `box` and what is around it or flows in it. Where there are none,
 * no costly hit test is needed.
 * @param {Scene} scene @param {SceneBox} box @param {Spot} spot
 */
function strangersAt(scene, box, spot) {
  return (scene.bands.get(Math.floor(spot.y / SCENE_BAND)) ?? []).filter((other) =>
    areaHolds(other.rect, spot) && areaHolds(other.space, spot) && !boxHolds(other, box) && !flowsIn(box, other));
}

/**
 * Scrolls, as a person could, until a spot of the box is that share of the way down the screen.
 * Returns how far the box has moved since it was measured, and a function that scrolls back.
 * @param {SceneBox} box @param {Spot} spot @param {number} share
 */
function scrollToSpot(box, spot, share) {
  const solid = boxLineage(box).find(({ display }) => display !== 'contents') ?? box;
  const moved = () => {
    const now = solid.element.getBoundingClientRect();
    return { x: now.left - solid.rect.left, y: now.top - solid.rect.top };
  };
  const scrollers = box.space.scrollers.map(({ element }) => element);
  if (!box.space.fixed && document.scrollingElement) scrollers.push(document.scrollingElement);
  const before = scrollers.map(({ scrollLeft, scrollTop }) => ({ left: scrollLeft, top: scrollTop }));
  for (const scroller of scrollers) {
    const view = scroller === document.scrollingElement ? visualArea() : scroller.getBoundingClientRect();
    const by = moved();
    const x = spot.x + by.x;
    scroller.scrollBy({
      left: x < view.left || x >= view.right ? x - areaCentre(view).x : 0,
      top: spot.y + by.y - view.top - share * areaHeight(view),
      behavior: 'instant',
    });
  }
  return { by: moved(), undo: () => scrollers.forEach((scroller, index) => scroller.scrollTo({ ...before[index], behavior: 'instant' })) };
}

/** The part of the viewport that is on the screen, which on a phone may be less than all. @returns {Area} */
function visualArea() {
  const { offsetLeft, offsetTop, width, height } = /** @type {VisualViewport} */ (visualViewport);
  return { left: offsetLeft, top: offsetTop, right: offsetLeft + width, bottom: offsetTop + height };
}

/**
 * What is at each of the box's spots, from the front; empty for a spot that is off the screen.
 * @param {Scene} scene @param {SceneBox} box @param {Spot[]} spots @param {number} [share] As for scrollToSpot.
 */
function stacksAt(scene, box, spots, share = 0.5) {
  const { by, undo } = scene.still ? { by: { x: 0, y: 0 }, undo() {} } : scrollToSpot(box, spots[0], share);
  const root = /** @type {Document | ShadowRoot} */ (box.element.getRootNode());
  const stacks = spots.map(({ x, y }) => root.elementsFromPoint(x + by.x, y + by.y).map((element) => scene.boxes.get(element)).filter(Boolean));
  undo();
  return stacks;
}

/** Where the box itself is in a stack, or -1. @param {SceneBox[]} stack @param {SceneBox} box */
function depthIn(stack, box) {
  const solid = boxLineage(box).find(({ display }) => display !== 'contents') ?? box;
  return stack.findIndex((other) => flowsIn(solid, other));
}
