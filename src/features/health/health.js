// The order of the health checks, and the walk down the page that wakes its lazy content.

const WALK_SCREEN_LIMIT = 40;

/** @type {Scene | undefined} */
let lastScene;

/** @type {{ scrollers: Element[], starts: [Element, number][], screens: number, changed: boolean } | undefined} */
let pageWalk;

function beginHealth() {
  healthFindings.clear();
  healthUnchecked.clear();
  pageWalk = undefined;
}

/** The page, and the panes that an app scrolls in its place. */
function mainScrollers() {
  const panes = [...allElements(document)].filter((element) =>
    element !== document.scrollingElement && element.clientHeight > innerHeight / 2 && element.clientWidth > innerWidth / 3 &&
    element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY));
  const page = pageSpace().bottom === Infinity && document.scrollingElement;
  return [...(page ? [page] : []), ...panes.slice(0, 3)];
}

/**
 * Scrolls on, a screen at a time, until the page reacts or ends. Resolves to whether it scrolled,
 * and so should be left to settle and called again.
 */
async function walkOn() {
  if (!pageWalk) {
    const scrollers = mainScrollers();
    pageWalk = { scrollers, starts: scrollers.map((scroller) => [scroller, scroller.scrollTop]), screens: 0, changed: false };
  }
  const walk = pageWalk;
  let reacted = false;
  const observer = new MutationObserver(() => (reacted = walk.changed = true));
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  const start = walk.screens;
  while (walk.scrollers.length && !reacted) {
    const [scroller] = walk.scrollers;
    const before = scroller.scrollTop;
    scroller.scrollBy({ top: 0.95 * Math.min(scroller.clientHeight, innerHeight), behavior: 'instant' });
    if (scroller.scrollTop <= before) {
      // Its end may yet bring more.
      if (walk.screens > start) break;
      walk.scrollers.shift();
    } else if (++walk.screens > WALK_SCREEN_LIMIT) {
      addUnchecked('layout', `lazy content past the first ${WALK_SCREEN_LIMIT} screens`);
      walk.scrollers = [];
    } else {
      await nextFrame();
      // Intersection observers hear of a frame in a task after it.
      await untilIdle();
      reacted ||= [...document.images].some((image) => !image.complete && areaShows(areaShared(image.getBoundingClientRect(), visualArea())));
    }
  }
  observer.disconnect();
  return walk.screens > start;
}

/**
 * Returns to where the walk began. A page that changed on the way is first checked as it is at the
 * end, since it may change back. Resolves to whether it did change.
 * @param {number} shiftBudget @param {boolean} ownAccessibility @param {boolean} finished
 */
async function endWalk(shiftBudget, ownAccessibility, finished) {
  if (!finished) addUnchecked('layout', 'lazy content that was still loading');
  checkShifts(shiftBudget);
  if (pageWalk?.changed) await checkScene(false, ownAccessibility);
  for (const [scroller, top] of pageWalk?.starts ?? []) scroller.scrollTo({ top, behavior: 'instant' });
  if (pageWalk?.screens) await nextFrame();
  return Boolean(pageWalk?.changed);
}

function checkPageWidth() {
  const overflow = findOverflow();
  if (!overflow) return;
  const element = elementOf(overflow.handle);
  const excess = Math.round(overflow.pageWidth - overflow.viewportWidth);
  addFinding('overflow', excess > 8 ? 'high' : 'low', `${describe(element)} makes the page ${overflow.pageWidth} px wide on a screen of ${overflow.viewportWidth} px`, { element });
}

/** @param {boolean} still Whether the page must be left as it is. @param {boolean} ownAccessibility */
async function checkScene(still, ownAccessibility) {
  const scene = measureScene(still);
  lastScene = scene;
  narrowToModal(scene);
  checkClippedText(scene);
  checkOverlap(scene);
  checkTapTargets(scene);
  if (ownAccessibility) checkContrast(scene);
  await checkImages(scene);
  return scene;
}

/** All that can be told from the page as it stands. @param {boolean} still @param {boolean} ownAccessibility */
async function checkPage(still, ownAccessibility) {
  checkPageWidth();
  const scene = await checkScene(still, ownAccessibility);
  if (ownAccessibility) {
    checkLanguage();
    checkHeadings(scene);
  }
  const frames = [...scene.boxes.values()].filter(({ element, shown, rect }) => /^i?frame$/.test(element.localName) && shown && areaWidth(rect) > 50 && areaHeight(rect) > 50);
  const drawn = [...scene.boxes.values()].some((box) => box.parent && box.element !== document.body && areaShows(box.rect) && paintsAnything(box));
  if (!drawn && !scene.controls.length && !visibleText() && !scene.partial) addFinding('blank-page', 'medium', 'the page shows nothing', {});
  if (frames.length) addUnchecked('all', 'the content of frames; check their own URLs', frames.length);
  if (scene.modal && !still) addUnchecked('layout', `the page behind ${describe(scene.modal.element)}`);
  if (scene.partial) addUnchecked('all', `elements past the first ${SCENE_BOX_LIMIT.toLocaleString('en')}, or skipped by content-visibility`);
  await checkUnreachable(scene);
  await checkScrollCatchers(scene);
}
