// Whether the newest picture of this document still shows it, and where a step's target is on it.

/** @type {{ name: string, state: string } | null} */
let newestPicture = null;

/** It differs once the page does, apart from its clocks and tickers. */
function pictureState() {
  observeRoots();
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  return [pulseState.effects, scrollX, scrollY, offsetLeft, offsetTop, width, height, document.documentElement?.scrollHeight].join();
}

/** @param {string} name The picture's path in the run's folder. */
function notePicture(name) {
  newestPicture = { name, state: pictureState() };
}

/**
 * A box of this document, as far as it is on the screen; null if none of it is.
 * @param {Element} element The target, or the frame that it is in.
 * @param {{ x: number, y: number, width: number, height: number } | null} inner The box within that frame.
 * @returns {Promise<{ box: object, picture?: string } | null>} `picture` is one that shows it there.
 */
async function locateOnScreen(element, inner) {
  // A pane tells that it has scrolled only with the next frame.
  const panes = panesOf(element).filter((pane) => pane !== document.scrollingElement);
  if (newestPicture && panes.some((pane) => pane.scrollTop || pane.scrollLeft)) await nextFrame();
  const own = boxOf(element);
  const { x, y, width, height } = inner ? { ...inner, x: own.x + element.clientLeft + inner.x, y: own.y + element.clientTop + inner.y } : own;
  const view = visualViewport;
  const [left, top] = [Math.max(x - view.offsetLeft, 0), Math.max(y - view.offsetTop, 0)];
  const [right, bottom] = [Math.min(x + width - view.offsetLeft, view.width), Math.min(y + height - view.offsetTop, view.height)];
  if (right <= left || bottom <= top) return null;
  const scaled = (/** @type {number} */ length) => Math.round(length * view.scale);
  // What happens inside a frame leaves no trace in this document.
  const isCurrent = !inner && newestPicture?.state === pictureState();
  return {
    box: { x: scaled(left), y: scaled(top), width: scaled(right - left), height: scaled(bottom - top) },
    picture: isCurrent ? newestPicture.name : undefined,
  };
}
