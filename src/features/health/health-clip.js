// Text that is cut off, and content that no scrolling can reach.

const SLIDER_WORDS = /\b(carousel|slider|slides?|slideshow|swiper|slick|splide|glide|embla|flickity|marquee|ticker|simplebar|ps|monaco)\b/;
const REVEAL_WORDS = /\b(more|expand|show|see all|view all|continue|full)\b/i;

function pageScrollRange() {
  const { scrollHeight, clientHeight } = document.scrollingElement ?? document.documentElement;
  return Math.max(0, scrollHeight - clientHeight);
}

/** Whether a box between the text and its frame is moved along by a script. @param {SceneBox[]} path From the text to the frame. */
function isSlider(path) {
  return path.some((box, index) => {
    const { element, style, rect } = box;
    if (SLIDER_WORDS.test(boxWords(box)) || /carousel|slide/i.test(element.getAttribute('aria-roledescription') ?? '')) return true;
    if (index === path.length - 1) return element.scrollLeft !== 0 || style.scrollSnapType !== 'none';
    if (box.position !== 'absolute' && box.position !== 'fixed' && (style.transform !== 'none' || style.translate !== 'none' || /transform/.test(style.transitionProperty))) return true;
    const twin = (element.nextElementSibling ?? element.previousElementSibling)?.getBoundingClientRect();
    return !/^table/.test(box.display) && areaWidth(rect) >= 120 && twin !== undefined &&
      Math.abs(twin.width - areaWidth(rect)) < 1 && Math.abs(twin.top - rect.top) < 1 && Math.abs(twin.left - rect.left) >= twin.width - 1;
  });
}

/** A teaser: it fades out, or a control beside it shows the rest. @param {SceneBox} frame */
function isTeaser({ element }) {
  if (['::before', '::after'].some((name) => /gradient/.test(getComputedStyle(element, name).backgroundImage))) return true;
  const beside = [element, element.nextElementSibling, element.previousElementSibling, element.parentElement?.nextElementSibling];
  const toggles = 'a, button, label, [role=button], [aria-expanded]';
  return beside.flatMap((each) => (each ? [each, ...each.querySelectorAll(toggles)] : []))
    .some((each) => isLike(each, toggles) && (each.getAttribute('aria-expanded') === 'false' || REVEAL_WORDS.test(each.textContent ?? '')));
}

/** Whether the frame is all that there is of the page, so that what it hides is a matter of scrolling. @param {SceneBox | null} frame */
function isWholeScreen(frame) {
  return !frame || (pageScrollRange() < 40 && areaFillsScreen(frame.rect, 0.5, 0.8));
}

/** @param {Scene} scene */
function checkClippedText(scene) {
  const blocksInSight = new Set(scene.texts.filter(({ seen }) => seen.length).map(({ box }) => boxBlock(box)));
  for (const item of scene.texts) {
    const { box, lines, seen } = item;
    if (box.muted || box.unsure || !blocksInSight.has(boxBlock(box))) continue;
    const space = box.inner;
    const size = parseFloat(box.style.fontSize);
    const inRows = lines.filter((line) => areaHeight(areaShared(line, space)) > size / 2);
    const across = seen.length ? Math.max(0, ...inRows.map((line) => Math.max(line.right - space.right, space.left - line.left))) : 0;
    const inFlow = seen.length || boxLineage(box, boxBlock(box)).every(({ position }) => position === 'static');
    const down = inFlow && !isWholeScreen(space.cutY) ? Math.max(0, ...lines.map((line) => {
      const { y } = areaCentre(line);
      return Math.max(y + 0.35 * size - space.bottom, space.top - (y - 0.35 * size));
    })) : 0;
    const sideways = across > Math.max(4, size / 2);
    if (!sideways && down <= 0.2 * size) continue;

    const frame = sideways ? space.cutX : space.cutY;
    const path = [...boxLineage(box, frame), ...(frame ? [frame] : [])];
    const marked = path.some(({ style, display }) => style.webkitLineClamp !== 'none' ||
      (sideways && style.textOverflow !== 'clip' && style.overflowX !== 'visible' && !/flex|grid/.test(display)));
    const whole = path.some(({ element }) => element.getAttribute('title')?.includes(item.text));
    if (marked || whole || isSlider(path) || (frame && !sideways && isTeaser(frame))) continue;
    if (seen.length && isOutOfSight(scene, item)) continue;
    const edge = frame ? describe(frame.element) : 'the edge of the screen';
    addFinding('clipped-text', 'medium', `${quoteItem(item)} loses ${Math.round(sideways ? across : down)} px of its ${sideways ? 'width' : 'height'} to ${edge}`,
      { element: box.element, culprit: frame && frame.element !== document.body ? frame.element : box.element });
  }
  for (const item of scene.controls) {
    const { element } = item.box;
    const lost = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type) ? element.scrollWidth - element.clientWidth : 0;
    if (lost > 12 && item.seen.length && item.box.style.textOverflow === 'clip' && parseFloat(item.box.style.textIndent) === 0) {
      addFinding('clipped-text', 'medium', `${quoteItem(item)} is ${lost} px wider than its button`, { element });
    }
  }
}

/** Whether something painted lies over it. @param {Scene} scene @param {SceneItem} item */
function isOutOfSight(scene, { box, seen }) {
  const spot = areaCentre(seen[0]);
  if (!strangersAt(scene, box, spot).length) return false;
  const [stack] = stacksAt(scene, box, [spot]);
  return stack.slice(0, Math.max(0, depthIn(stack, box))).some((other) => paintsAnything(other) && !boxHolds(other, box));
}

/**
 * Turns the wheel over a spot. Resolves to whether the page's script took the turn, and whether
 * `witness` then moved, as it does where a script does the scrolling.
 * @param {Spot} spot @param {Element} witness @param {boolean} waitAnyway
 */
async function turnWheel({ x, y }, witness, waitAnyway) {
  const where = () => `${witness.getBoundingClientRect().top} ${scrollY} ${location.href}`;
  const before = where();
  const wheel = new WheelEvent('wheel', { deltaY: 240, clientX: x, clientY: y, bubbles: true, cancelable: true, composed: true });
  const taken = document.elementFromPoint(x, y)?.dispatchEvent(wheel) === false;
  for (let frame = 0; (taken || waitAnyway) && frame < 12 && where() === before; frame++) await nextFrame();
  return { taken, moved: where() !== before };
}

/** Content below the edge of a screen that does not scroll. @param {Scene} scene */
async function checkUnreachable(scene) {
  /** @type {Map<SceneBox | null, SceneItem[]>} */
  const lost = new Map();
  for (const item of [...scene.controls, ...scene.texts]) {
    const { box, lines } = item;
    const space = item.text ? box.inner : box.space;
    const last = lines.at(-1);
    if (!last || box.muted || box.unsure || last.top < space.bottom - 2 || areaWidth(areaShared(last, space)) <= 2 || !isWholeScreen(space.cutY)) continue;
    const frame = space.cutY ?? (space.fixed ? space.pinned : null);
    // A sheet that is closed or only peeks in, and a panel that is parked below the screen.
    const parked = boxLineage(box, frame?.parent).some((each) => (/absolute|fixed/.test(each.position) || each.style.transform !== 'none') && each.rect.top > innerHeight / 2);
    if (parked || (!frame && scene.modal && !boxHolds(scene.modal, box))) continue;
    if (!lost.get(frame)?.push(item)) lost.set(frame, [item]);
  }
  for (const [frame, items] of lost) {
    const { element } = frame ?? { element: viewportOverflowOwner() };
    const [first] = items;
    if (frame && isSlider([frame])) continue;
    if (!scene.still && (await turnWheel(areaCentre(areaShared(frame?.rect ?? scene.screen, scene.screen)), first.box.element, true)).moved) continue;
    const below = Math.round(Math.max(...items.map(({ lines }) => lines[lines.length - 1].bottom)) - Math.min(innerHeight, frame?.inner.bottom ?? Infinity));
    addFinding('scroll-trap', 'high', `${below} px of content, such as ${quoteItem(first)}, is below the screen, and ${describe(element)} does not scroll`, { element });
  }
}

/** A part as large as the screen that keeps the wheel or the finger from the page. @param {Scene} scene */
async function checkScrollCatchers(scene) {
  if (scene.modal || pageSpace().bottom !== Infinity || pageScrollRange() < 100) return;
  const end = pageScrollRange() - scrollY + innerHeight;
  const catchers = [...scene.boxes.values()].filter(({ shown, rect, space, style }) =>
    shown && !space.fixed && style.pointerEvents !== 'none' && areaWidth(rect) >= 0.9 * innerWidth && areaHeight(rect) >= 0.9 * innerHeight);
  const touch = matchMedia('(pointer: coarse)').matches;
  for (const box of catchers) {
    const { element, style, rect } = box;
    const hasMore = rect.bottom < end - 100;
    if (hasMore && box.inner.cutY === box && box.inner.layer === box && style.overscrollBehaviorY !== 'auto') {
      addFinding('scroll-trap', 'medium', `${describe(element)} fills the screen, and overscroll-behavior: ${style.overscrollBehaviorY} keeps its scrolling from the page`, { element });
      return;
    }
    if (touch && !/auto|manipulation|pan-y/.test(style.touchAction)) {
      addFinding('scroll-trap', 'medium', `${describe(element)} fills the screen, and touch-action: ${style.touchAction} stops a finger from scrolling`, { element });
      return;
    }
  }
  if (scene.still) return;
  const innermost = catchers.filter((box, index) => !catchers[index + 1] || !boxHolds(box, catchers[index + 1]));
  for (const box of innermost.slice(0, 10)) {
    const top = Math.min(box.rect.top, end - innerHeight - 50);
    const { undo } = scrollToSpot(box, { x: innerWidth / 2, y: top }, 0);
    const spot = areaCentre(scene.screen);
    const witness = document.elementFromPoint(spot.x, spot.y) ?? box.element;
    const { taken, moved } = await turnWheel(spot, witness, false);
    undo();
    if (taken && !moved) {
      addFinding('scroll-trap', 'medium', `a script cancels the wheel over ${describe(box.element)}, which fills the screen`, { element: box.element });
      return;
    }
  }
}
