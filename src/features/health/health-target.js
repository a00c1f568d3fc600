// WCAG 2.2's Target Size (Minimum): 24 by 24 px, or room for a circle that wide.

const TARGET_SIZE = 24;

/** @typedef {{ item: SceneItem, area: Area, small: boolean }} TapTarget */

/** @param {Area} area */
const isUndersized = (area) => Math.min(areaWidth(area), areaHeight(area)) < TARGET_SIZE - 0.5;

/** @param {Spot} spot @param {Area} area */
function distanceToArea({ x, y }, { left, top, right, bottom }) {
  return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
}

/** All that takes its clicks: itself, what spills out of it, and its labels. @param {Scene} scene @param {SceneItem} item */
function targetArea(scene, { box, seen }) {
  const own = areaAround(seen);
  if (!isUndersized(own)) return own;
  const { element } = box;
  const parts = [...element.querySelectorAll('*'), .../** @type {HTMLInputElement} */ (element).labels ?? []];
  const areas = parts.map((part) => scene.boxes.get(part)).filter((part) => part?.shown).map(({ rect, space }) => areaShared(rect, space)).filter(areaShows);
  return areas.find((area) => !isUndersized(area)) ?? areaAround([own, ...areas.filter((area) => distanceToArea(areaCentre(own), area) < TARGET_SIZE)]);
}

/** The blocks with text that is no control's: a link in one is part of a sentence. @param {Scene} scene */
function blocksWithProse(scene) {
  const prose = scene.texts.filter(({ box, seen }) => seen.length && !box.element.closest(SCENE_CONTROLS));
  return new Set(prose.map(({ box }) => boxBlock(box)));
}

/** Whether a pseudo-element gives it the size that its box lacks. @param {Scene} scene @param {TapTarget} target */
function reachesFurther(scene, { item: { box }, area }) {
  if (['::before', '::after'].every((name) => getComputedStyle(box.element, name).position !== 'absolute')) return false;
  const { x, y } = areaCentre(area);
  const reach = TARGET_SIZE / 2 - 1;
  const stacks = stacksAt(scene, box, [{ x, y: y - reach }, { x, y: y + reach }, { x: x - reach, y }, { x: x + reach, y }]);
  return stacks.every((stack) => !stack.length || depthIn(stack, box) >= 0);
}

/** @param {Scene} scene */
function checkTapTargets(scene) {
  /** @type {TapTarget[]} */
  const targets = scene.controls
    .filter(({ box, seen }) => seen.length && !box.muted && !box.unsure && box.style.pointerEvents !== 'none' && !isInactive(box))
    // What is half out of a carousel is not as small as it looks.
    .filter(({ lines, seen }) => isUndersized(areaAround(lines)) || !isUndersized(areaAround(seen)))
    .map((item) => {
      const area = targetArea(scene, item);
      return { item, area, small: isUndersized(area) };
    });
  /** @type {Map<number, TapTarget[]>} */
  const bands = new Map();
  for (const target of targets) addToBands(bands, target.area, target);
  const linkOf = (/** @type {TapTarget} */ { item: { box: { element } } }) =>
    element instanceof HTMLAnchorElement && !/^(#?$|javascript:)/.test(element.getAttribute('href') ?? '') ? element.href : '';
  const largeLinks = new Set(targets.filter(({ small }) => !small).map(linkOf));
  const prose = blocksWithProse(scene);
  const touch = matchMedia('(pointer: coarse)').matches;

  for (const target of targets.filter(({ small }) => small)) {
    const { item, area } = target;
    const { box } = item;
    // A flex row makes blocks of the words and links of what still reads as a sentence.
    const inRow = box.element.localName === 'a' && /flex/.test(box.parent?.display ?? '') && box.parent?.style.flexDirection === 'row';
    const inline = (inRow || /^inline/.test(box.display)) && box.parent && prose.has(boxBlock(box.parent));
    const native = isLike(box.element, 'input, select, button') && box.style.appearance !== 'none' && hasBrowserSize(box);
    if (inline || native || (linkOf(target) && largeLinks.has(linkOf(target)))) continue;

    const centre = areaCentre(area);
    const radius = TARGET_SIZE / 2;
    const crowds = (/** @type {TapTarget} */ other) => {
      const { x, y } = areaCentre(other.area);
      const apart = other.item.box;
      if (boxHolds(apart, box) || boxHolds(box, apart) || apart.space.layer !== box.space.layer) return false;
      if (linkOf(target) && linkOf(target) === linkOf(other)) return false;
      // A button that sits inside a field or on a card is a design, not a near miss.
      if (!other.small && areaHolds(other.area, centre)) return false;
      const lines = other.item.seen.length > 1 ? other.item.seen : [other.area];
      const close = lines.some((line) => distanceToArea(centre, line) < radius - 0.5) || (other.small && Math.hypot(x - centre.x, y - centre.y) < TARGET_SIZE - 0.5);
      return close && !isOutOfSight(scene, other.item);
    };
    const neighbour = [...nearInBands(bands, { ...area, top: centre.y - TARGET_SIZE, bottom: centre.y + TARGET_SIZE })].find(crowds);
    if (!neighbour || isOutOfSight(scene, item) || reachesFurther(scene, target)) continue;
    const severity = touch && Math.min(areaWidth(area), areaHeight(area)) < TARGET_SIZE - 2 ? 'medium' : 'low';
    addFinding('tap-target', severity, `${quoteItem(item)} is ${Math.round(areaWidth(area))}×${Math.round(areaHeight(area))} px, and too close to ${quoteItem(neighbour.item)}`,
      { element: box.element, culprit: box.parent?.element === neighbour.item.box.parent?.element && box.parent?.element !== document.body ? box.parent?.element : box.element });
  }
}

/** Whether the page has left a form control at the size that the browser gives it. @param {SceneBox} box */
function hasBrowserSize({ element, style, rect }) {
  if (isLike(element, '[type=checkbox], [type=radio], [type=range]')) return areaHeight(rect) >= 13;
  const unsized = ['width', 'height'].every((side) => String(element.computedStyleMap().get(side)) === 'auto');
  return unsized && style.fontSize.startsWith('13.33') && style.paddingTop === (element.localName === 'select' ? '0px' : '1px');
}
