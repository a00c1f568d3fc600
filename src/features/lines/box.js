// An element's box, and what hides, clips or covers it.

/**
 * A fact about the box. With `handle`, the declaration that gives that element one of `properties` is its cause.
 * @typedef {{ text: string, handle?: number, properties?: string[] }} BoxNote
 */

const CLIPPING_PROPERTIES = ['clip-path', 'clip', 'overflow-y', 'overflow-x', 'contain'];

/** How far the box sticks out of `area` on each side, less what already sticks out of `outer`. @param {Edges} box @param {Edges} area @param {Edges} outer */
function describeExcess(box, area, outer = EVERYWHERE) {
  const sides = /** @type {const} */ ([['top', -1], ['right', 1], ['bottom', 1], ['left', -1]]);
  return sides.flatMap(([side, sign]) => {
    const size = side === 'top' || side === 'bottom' ? box.bottom - box.top : box.right - box.left;
    const excess = Math.round(Math.min((box[side] - area[side]) * sign, size));
    return excess >= 1 && area[side] !== outer[side] ? [`${excess} px at the ${side}`] : [];
  }).join(' and ');
}

/** @param {Element} element @param {Sight} sight @returns {BoxNote[]} */
function noteClips(element, sight) {
  const box = boxOf(element);
  const notes = [];
  const named = new Set();
  for (let area = sight.viewOf(element).area; area?.by; area = area.outer) {
    const excess = describeExcess(box, area, area.outer);
    if (!excess) continue;
    named.add(area.by);
    notes.push({ text: `clipped by ${describe(area.by)}, which cuts off ${excess}`, handle: handleOf(area.by), properties: CLIPPING_PROPERTIES });
  }
  for (const pane of panesOf(element).slice(0, -1).filter((each) => !named.has(each))) {
    const excess = (letsScroll(pane, 'x') || letsScroll(pane, 'y')) && describeExcess(box, boxOf(pane));
    if (excess) notes.push({ text: `clipped by ${describe(pane)}, which must be scrolled for ${excess}`, handle: handleOf(pane), properties: CLIPPING_PROPERTIES });
  }
  const { scrollWidth, clientWidth, scrollHeight, clientHeight } = native(element);
  const { overflowX, overflowY } = getComputedStyle(element);
  if ((/hidden|clip/.test(overflowX) && scrollWidth > clientWidth + 1) || (/hidden|clip/.test(overflowY) && scrollHeight > clientHeight + 1)) {
    notes.push({ text: `it cuts off its own content, which is ${scrollWidth}x${scrollHeight}`, handle: handleOf(element), properties: CLIPPING_PROPERTIES });
  }
  return notes;
}

/** The order of painting tells this outside the window too, so nothing is scrolled. @param {Element} element @param {Sight} sight @returns {BoxNote[]} */
function noteCover(element, sight) {
  const box = boxOf(element);
  const lineage = lineageOf(element);
  const isApart = (/** @type {Element} */ other) => !lineage.includes(other) && !lineageOf(other).includes(element);
  const shareOf = (/** @type {Element} */ other) => {
    const { left, top, right, bottom } = narrowArea(narrowArea(sight.viewOf(other).area, boxOf(other), other), box, other);
    return (Math.max(right - left - 1, 0) && Math.max(bottom - top - 1, 0) && (right - left) * (bottom - top)) / (box.width * box.height);
  };
  const paints = (/** @type {Element} */ other) => {
    const { backgroundColor, backgroundImage } = getComputedStyle(other);
    return channelsOf(backgroundColor)[3] > 0 || backgroundImage !== 'none' || native(other).matches(GRAPHICS);
  };
  const painted = appElements()
    .filter((other) => showsIn(boxOf(other), box) && isApart(other) && paints(other) && shareOf(other) > 0 && isPaintedUnder(element, other) && !sight.concealerOf(other))
    .sort((one, other) => shareOf(other) - shareOf(one))[0];
  const { x, y } = middleOf(box);
  const stack = stackAt(x, y);
  const cover = painted ?? (stack.includes(element) && isApart(stack[0]) ? stack[0] : null);
  if (!cover) return [];

  const [own, others] = [layersOf(element), layersOf(cover)];
  const fork = others.findIndex((layer, at) => layer.element !== own[at]?.element);
  const text = painted ? `${Math.max(Math.round(shareOf(cover) * 100), 1)}% covered by ${describe(cover)}` : `clicks land on ${describe(cover)}, which lies over it`;
  const notes = [{ text, handle: handleOf(others[fork]?.element ?? cover), properties: ['z-index', 'position'] }];
  const context = own[fork]?.element;
  if (context && context !== element) {
    notes.push({ text: `its z-index counts only inside ${describe(context)}`, handle: handleOf(context), properties: ['z-index', 'transform', 'opacity', 'filter', 'isolation', 'position'] });
  }
  return notes;
}

/** A CSS selector by which the page's own world finds it, if it is in the top document. @param {Element} element @returns {string | undefined} */
function pathInDocument(element) {
  if (self !== top || native(element).getRootNode() !== document) return undefined;
  const parent = parentOf(element);
  return parent ? `${pathInDocument(parent)} > :nth-child(${childrenOf(parent).indexOf(element) + 1})` : ':root';
}

/** @param {Element} element @returns {{ title: string, notes: BoxNote[], path?: string }} */
function explainBox(element) {
  const sight = new Sight();
  const { width, height, left, top } = boxOf(element);
  const { display, position } = getComputedStyle(element);
  const round = (/** @type {number} */ length) => Math.round(length * 10) / 10;
  const place = native(element).checkVisibility() ? `${round(width)}x${round(height)} at ${round(left)},${round(top)}` : 'no box';
  const found = sight.concealerOf(element);
  const notes = isVisible(element) ? [...noteClips(element, sight), ...noteCover(element, sight)] : [];
  if (found) {
    const property = /^([\w-]+): /.exec(found.how)?.[1];
    notes.unshift({ text: `not seen: ${describeConcealer(found, element)}`, handle: property && handleOf(found.by), properties: [property] });
  }
  const animated = new Set(native(element).getAnimations().flatMap(({ effect }) => /** @type {KeyframeEffect} */ (effect).getKeyframes().flatMap(Object.keys)));
  ['offset', 'computedOffset', 'easing', 'composite'].forEach((key) => animated.delete(key));
  if (animated.size) notes.push({ text: `an animation overrides ${[...animated].join(', ').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}` });
  return { title: `${describe(element)}: ${place}, ${display}${position === 'static' ? '' : `, ${position}`}`, notes, path: pathInDocument(element) };
}
