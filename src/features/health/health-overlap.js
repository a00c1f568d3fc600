// Controls and text that something else covers, as against what is meant to lie on top.

const POPUP_ROLES = 'dialog, :popover-open, [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [aria-modal=true]';
const POPUP_WORDS = /\b(menu|submenu|dropdown|popover|popup|popper|tooltip|tippy|drawer|offcanvas|flyout|modal|dialog|sheet|autocomplete|suggestions|datepicker|lightbox)\b/;
const PASSING_WORDS = /\b(cookies?|consent|gdpr|toasts?|toaster|snackbar|loading|loader|spinner|skeleton|nextjs portal|vite error overlay)\b/;

/** Whether it is meant to lie over the page until it is dismissed. @param {SceneBox} box */
function isPopup(box) {
  const { element, rect, position } = box;
  if (isLike(element, `${POPUP_ROLES}, [aria-busy=true]`) || PASSING_WORDS.test(boxWords(box))) return true;
  if (position !== 'absolute' && position !== 'fixed') return false;
  const opener = '[aria-expanded=true], details[open] > summary';
  const id = element.getAttribute('id');
  if (isLike(element.previousElementSibling, opener) || isLike(element.parentElement, opener)) return true;
  if (id && document.querySelector(`[aria-expanded=true][aria-controls~="${CSS.escape(id)}"]`)) return true;
  if (isLike(element, '[role=alert], [role=status]') || /\bcookies\b/i.test(element.textContent?.slice(0, 600) ?? '')) return true;
  const isBar = areaWidth(rect) >= 0.9 * innerWidth && areaHeight(rect) <= 0.3 * innerHeight && (position === 'fixed' || rect.top + scrollY <= 0);
  if (isBar || !element.textContent?.trim()) return false;
  return POPUP_WORDS.test(boxWords(box)) || (paintsAnything(box) && (element.querySelectorAll(`${SCENE_CONTROLS}, li`).length > 1 || isLike(element, ':focus-within')));
}

/** A tint over the whole of a card, with a spinner or a notice on it. An empty one is in the way. @param {SceneBox} box */
function isBusyCover({ element, style, position, rect, parent }) {
  const alpha = readColour(style.backgroundColor)[3];
  const fills = parent && areaWidth(rect) >= areaWidth(parent.rect) - 4 && areaHeight(rect) >= areaHeight(parent.rect) - 4;
  return Boolean(position === 'absolute' && fills && alpha > 0.2 && alpha < 1 && (element.firstElementChild || element.textContent?.trim()));
}

/** Whether `cover` is in front at the item's place. @param {Scene} scene @param {SceneBox} cover @param {SceneItem} item */
function liesBehind(scene, cover, { box, seen }) {
  const [stack] = stacksAt({ ...scene, still: true }, box, [areaCentre(seen[0])]);
  const [own, other] = [depthIn(stack, box), stack.indexOf(cover)];
  return other >= 0 && (own < 0 || other < own);
}

/** Finds an open modal, and drops from the scene what it shuts off. @param {Scene} scene */
function narrowToModal(scene) {
  const boxes = [...scene.boxes.values()].filter((box) => !box.space.gone && box.style.visibility === 'visible');
  const onScreen = (/** @type {Area} */ area) => areaShows(areaShared(area, scene.screen));
  const items = [...scene.texts, ...scene.controls].filter(({ seen }) => seen.length && areaHolds(scene.screen, areaCentre(seen[0])));
  const narrow = (/** @type {SceneBox} */ modal, /** @type {(item: SceneItem) => boolean} */ inFront) =>
    Object.assign(scene, { modal, texts: scene.texts.filter(inFront), controls: scene.controls.filter(inFront) });

  const declared = boxes.findLast((box) => box.shown && !box.muted && isLike(box.element, ':modal, [aria-modal=true]') && items.some((item) => boxHolds(box, item.box)));
  if (declared) return narrow(declared, ({ box }) => boxHolds(declared, box));

  const veils = boxes.filter(({ position, rect, style }) => /fixed|absolute/.test(position) && style.pointerEvents !== 'none' && areaFillsScreen(rect, 0.95, 0.8));
  for (const veil of veils.reverse().slice(0, 4)) {
    const outside = items.filter(({ box }) => !boxHolds(veil, box));
    const behind = new Set([...outside.slice(0, 20), ...outside.slice(-20)].filter((item) => liesBehind(scene, veil, item)));
    if (!behind.size) continue;
    const floatingRoot = (/** @type {SceneBox} */ box) => boxLineage(box).findLast((each) => /fixed|absolute/.test(each.position) && !boxHolds(each, veil));
    const above = outside.filter((item) => floatingRoot(item.box) && !liesBehind(scene, veil, item)).slice(0, 50);
    const panels = [veil, ...new Set(above.map(({ box }) => floatingRoot(box)))];
    const content = boxes.filter((box) => box.shown && onScreen(box.rect) && panels.some((panel) => boxHolds(panel, box)));
    const hasContent = content.some((box) => SCENE_GRAPHICS.test(box.element.localName) || box.unsure) || items.some(({ box }) => panels.some((panel) => boxHolds(panel, box)));
    const dims = content.some((box) => paintsAnything(box) && areaFillsScreen(box.rect, 0.95, 0.8));
    // With nothing on it, it is a backdrop that was left behind, and the overlap check reports it.
    if (hasContent && (dims || content.some((box) => box !== veil && isPopup(box)))) {
      return narrow(veil, ({ box }) => panels.some((panel) => boxHolds(panel, box)));
    }
  }
  return scene;
}

/** Each one's ancestors below the first that they share, outermost last. @param {SceneBox} one @param {SceneBox} other */
function branchesOf(one, other) {
  const shared = boxLineage(one).find((box) => boxHolds(box, other)) ?? null;
  return [boxLineage(one, shared), boxLineage(other, shared)];
}

/** Slides, the faces of a card, a pile of avatars, or a drawer that waits under the page. @param {SceneBox[]} under @param {SceneBox[]} over */
function isStackedOnPurpose(under, over) {
  const [low, high] = [under.at(-1), over.at(-1)];
  if (!low || !high) return false;
  const near = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) <= 2;
  const sameSize = near(areaWidth(low.rect), areaWidth(high.rect)) && near(areaHeight(low.rect), areaHeight(high.rect));
  const alike = low.element.localName === high.element.localName && low.element.classList[0] === high.element.classList[0];
  const samePlace = sameSize && near(low.rect.left, high.rect.left) && near(low.rect.top, high.rect.top);
  if (samePlace && (alike || low.style.backfaceVisibility === 'hidden')) return true;
  if (sameSize && alike && paintsAnything(over[0]) && near(areaWidth(low.rect), areaHeight(low.rect))) return true;
  const waits = /fixed|absolute/.test(low.position) && areaHeight(low.rect) >= 0.5 * innerHeight;
  return waits && paintsAnything(high) && areaWidth(high.rect) >= 0.9 * innerWidth && areaHeight(high.rect) >= 0.5 * innerHeight;
}

/** @param {SceneBox} under @param {SceneBox} over */
function coversOnPurpose(under, over) {
  const [low, high] = branchesOf(under, over);
  return high.some((box) => isPopup(box) || isBusyCover(box)) || isStackedOnPurpose(low, high);
}

/** Whether a click on `cover` does what one on the control would. @param {Element} control @param {SceneBox} cover */
function standsInFor(control, { element, opacity }) {
  if (element.closest('label')?.control === control) return true;
  if (opacity <= 0.05 && isLike(element, 'input, select, textarea')) return true;
  const link = element.closest('a');
  return control instanceof HTMLAnchorElement && link?.href === control.href;
}

/** Its centre, then four spots around it. @param {Area} area @returns {Spot[]} */
function spotsAcross(area) {
  return [[0.5, 0.5], [0.1, 0.4], [0.3, 0.6], [0.7, 0.4], [0.9, 0.6]].map(([x, y]) => ({ x: area.left + x * areaWidth(area), y: area.top + y * areaHeight(area) }));
}

/**
 * What covers most of an area of the item, however the page is scrolled.
 * @param {Scene} scene @param {SceneItem} item @param {Area} area
 * @returns {SceneBox | null | undefined} Undefined where only scrolling would tell.
 */
function findCover(scene, { box, text }, area) {
  const spots = spotsAcross(area);
  const hides = (/** @type {SceneBox} */ other) => other.opacity > 0.9 && other.shown &&
    (/^(img|video|iframe)$/.test(other.element.localName) || readColour(other.style.backgroundColor)[3] > 0.9);
  let cover = null;
  for (const share of [0.5, 0.2, 0.8, 0.04, 0.96]) {
    const stacks = stacksAt(scene, box, spots, share);
    if (scene.still && !stacks[0].length) return undefined;
    const covers = stacks.map((stack) => {
      const front = stack.slice(0, Math.max(0, depthIn(stack, box))).filter((other) => !boxHolds(other, box) && (text || !boxHolds(box, other)));
      return text ? front.find(hides) : front.slice(0, 1).find((other) => !standsInFor(box.element, other));
    }).filter(Boolean);
    if (covers.length < (text ? 2 : 3)) return null;
    cover ??= covers[0];
    if (cover.space.layer === box.space.layer || areaFillsScreen(cover.rect, 0.95, 0.95)) return cover;
    if (scene.still) return box.space.scrollers.length || (!box.space.fixed && pageScrollRange() > 0) ? null : cover;
  }
  return cover;
}

/** The part of a cover that was put there: its outermost positioned box. @param {SceneBox} under @param {SceneBox} over */
function placedPartOf(under, over) {
  return branchesOf(under, over)[1].findLast(({ position }) => /absolute|fixed|sticky/.test(position)) ?? over;
}

/** @param {Scene} scene */
function checkCovered(scene) {
  const hasPinned = [...scene.boxes.values()].some((box) => box.space.pinned === box);
  // A bar at an edge of the screen covers for good only what is on the first or the last screen.
  const lastScreen = pageScrollRange() - scrollY;
  const atAnEnd = (/** @type {Area} */ area) => hasPinned && !scene.still && (area.bottom > lastScreen + innerHeight / 2 || area.top < innerHeight / 2 - scrollY);
  /** @type {Set<SceneBox>} */
  const reported = new Set();
  let unseen = 0;
  for (const item of [...scene.controls, ...scene.texts]) {
    const { box, text } = item;
    if (box.muted || box.unsure || box.style.pointerEvents === 'none' || isInactive(box)) continue;
    if (text && boxLineage(box).some((each) => reported.has(each))) continue;
    for (const area of item.seen.slice(0, text ? 20 : 1)) {
      if (areaWidth(area) < 8 || areaHeight(area) < 8) continue;
      if (!atAnEnd(area) && !spotsAcross(area).some((spot) => strangersAt(scene, box, spot).length)) continue;
      const cover = findCover(scene, item, area);
      unseen += Number(cover === undefined);
      if (!cover || cover.unsure || coversOnPurpose(box, cover)) continue;
      const { element } = placedPartOf(box, cover);
      const unpainted = !text && !boxLineage(cover, scene.boxes.get(element)?.parent).some(paintsAnything) && !element.textContent?.trim();
      addFinding('overlap', text ? 'medium' : 'high', `${quoteItem(item)} is covered by ${describe(element)}${unpainted ? ', which cannot be seen but takes the clicks' : ''}`,
        { element: box.element, culprit: element });
      reported.add(box);
      break;
    }
  }
  if (unseen) addUnchecked('overlap', 'off the screen, and a step does not scroll', unseen);
  return reported;
}

/** Lines of text that are drawn over one another. @param {Scene} scene @param {Set<SceneBox>} reported */
function checkCollisions(scene, reported) {
  /** @type {Map<number, { item: SceneItem, ink: Area, size: number }[]>} */
  const bands = new Map();
  for (const item of scene.texts) {
    const { box } = item;
    if (box.muted || box.unsure || box.opacity * readColour(box.style.webkitTextFillColor)[3] < 0.4) continue;
    const size = parseFloat(box.style.fontSize);
    for (const line of item.lines) {
      // A line's box is taller than its letters, and tight headings overlap by that much.
      const { y } = areaCentre(line);
      const ink = areaShared({ ...line, top: y - 0.3 * size, bottom: y + 0.35 * size }, box.inner);
      if (!areaShows(ink)) continue;
      for (const other of nearInBands(bands, ink)) {
        const shared = areaShared(ink, other.ink);
        const least = Math.min(size, other.size);
        if (areaWidth(shared) < 0.8 * least || areaHeight(shared) < 0.25 * least || Math.max(size, other.size) > 3 * least) continue;
        if ([box, other.item.box].some((each) => boxLineage(each).some((outer) => reported.has(outer)))) continue;
        const { under, over, hidden } = findCollision(scene, item, other.item, areaCentre(shared)) ?? {};
        if (!under || !over) continue;
        const measured = hidden ? `${quoteItem(under)} is partly covered by ${quoteItem(over)}` : `${quoteItem(under)} and ${quoteItem(over)} are drawn over each other`;
        addFinding('overlap', 'medium', measured, { element: under.box.element });
        reported.add(box).add(other.item.box);
      }
      addToBands(bands, ink, { item, ink, size });
    }
  }
}

/** @param {Scene} scene @param {SceneItem} one @param {SceneItem} other @param {Spot} spot */
function findCollision(scene, one, other, spot) {
  // The same words twice are a shadow or a fill effect.
  if (one.text === other.text || one.box.inner.layer !== other.box.inner.layer) return null;
  if (coversOnPurpose(one.box, other.box) || coversOnPurpose(other.box, one.box)) return null;
  const [stack] = stacksAt(scene, one.box, [spot]);
  // Text that spills out of its box is in the stack only where it is in front.
  const depth = (/** @type {SceneItem} */ { box }) => (depthIn(stack, box) < 0 ? stack.length : depthIn(stack, box));
  const [over, under] = [one, other].sort((a, b) => depth(a) - depth(b));
  const paints = (/** @type {SceneBox} */ box) => paintsAnything(box) && !boxHolds(box, under.box);
  if (depth(over) === stack.length || stack.slice(0, depth(over)).some(paints)) return null;
  return { under, over, hidden: stack.slice(0, depth(under)).some(paints) };
}

/** @param {Scene} scene */
function checkOverlap(scene) {
  checkCollisions(scene, checkCovered(scene));
}
