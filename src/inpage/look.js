// Where an element is in a picture of the page.

/** @type {{ pane: Element, left: number, top: number }[]} */
let scrolledPanes = [];

/** Scrolls to the element if any of it is out of view, until restoreScroll. @param {Element} element */
function scrollForPicture(element) {
  const { left, top, right, bottom } = boxOf(element);
  const corners = [{ x: left + 1, y: top + 1 }, { x: right - 1, y: bottom - 1 }];
  scrolledPanes = [];
  if (!corners.some((corner) => isClippedAt(element, corner))) return;
  scrolledPanes = panesOf(element).map((pane) => ({ pane, left: native(pane).scrollLeft, top: native(pane).scrollTop }));
  bringIntoView(element, 'center');
}

function restoreScroll() {
  for (const { pane, left, top } of scrolledPanes.splice(0)) native(pane).scrollTo({ left, top, behavior: 'instant' });
}

/** The element's box, or for a frame the part of it that `inner` takes. @param {Element} element @param {Edges | null} inner @returns {Edges} */
function edgesForPicture(element, inner) {
  const { left, top, right, bottom } = boxOf(element);
  if (!inner) return { left, top, right, bottom };
  const { paddingLeft, paddingTop } = getComputedStyle(element);
  const [x, y] = [left + element.clientLeft + parseFloat(paddingLeft), top + element.clientTop + parseFloat(paddingTop)];
  return { left: Math.max(x + inner.left, left), top: Math.max(y + inner.top, top), right: Math.min(x + inner.right, right), bottom: Math.min(y + inner.bottom, bottom) };
}

/** Which picture holds the box, and where, in CSS pixels of a picture that is `span` wide. @param {Edges} box */
function placeInPicture({ left, top, right, bottom }) {
  const { offsetLeft, offsetTop, width, height, scale } = visualViewport;
  const page = measurePage();
  const sticksOut = left < offsetLeft - 1 || top < offsetTop - 1 || right > offsetLeft + width + 1 || bottom > offsetTop + height + 1;
  const whole = sticksOut && (page.width > innerWidth || page.height > innerHeight || scale > 1);
  return { whole, scale, span: page.width, x: left + (whole ? scrollX : -offsetLeft), y: top + (whole ? scrollY : -offsetTop), width: right - left, height: bottom - top };
}
