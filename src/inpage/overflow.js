// Finds what makes the page wider than its viewport. Needs name.js.

/** @param {Element} element */
function isHeldIn(element) {
  return lineageOf(element).some((above) => {
    const { position, overflowX } = getComputedStyle(above);
    const isPage = above === document.body || above === document.documentElement;
    return position === 'fixed' || (above !== element && !isPage && overflowX !== 'visible');
  });
}

function findOverflow() {
  const page = document.scrollingElement;
  if (!page || !document.body) return null;
  const { scrollWidth: pageWidth, clientWidth: viewportWidth } = page;
  const [rootOverflow, bodyOverflow] = [document.documentElement, document.body].map((element) => getComputedStyle(element).overflowX);
  if (pageWidth <= viewportWidth + 1 || /hidden|clip/.test(rootOverflow === 'visible' ? bodyOverflow : rootOverflow)) return null;

  const excess = (/** @type {{ left: number, right: number }} */ box) => Math.max(box.right + scrollX - viewportWidth, getComputedStyle(document.body).direction === 'rtl' ? -box.left - scrollX : 0);
  const elements = allElements();
  const boxes = elements.filter((element) => excess(native(element).getBoundingClientRect()) > 1 && !isHeldIn(element));
  const widest = Math.max(...boxes.map((element) => excess(native(element).getBoundingClientRect())));
  // The outermost of those that reach furthest; else a box whose text is too long for it.
  const culprit = boxes.find((element) => excess(native(element).getBoundingClientRect()) >= widest - 1)
    ?? elements.findLast((element) => native(element).scrollWidth > native(element).clientWidth + 1 && native(element).clientWidth && getComputedStyle(element).overflowX === 'visible' && !isHeldIn(element))
    ?? document.body;
  const parent = parentOf(culprit) ?? culprit;
  return { pageWidth, viewportWidth, handle: handleOf(culprit), element: describe(culprit), parent: describe(parent), selector: cssPath(culprit), width: Math.round(Math.max(native(culprit).getBoundingClientRect().width, native(culprit).scrollWidth)) };
}
