// Keeps what the reader is led to, or tabs to, clear of the parts of the page that stick to its top.

const GAP = 8;

/** How far down the window the sticky parts above the element reach. @param {Element} element */
function coveredHeight(element) {
  const { left, right } = element.getBoundingClientRect();
  const covers = [...document.querySelectorAll('.sticky')]
    .filter((part) => getComputedStyle(part).position === 'sticky' && !part.contains(element))
    // A part sticks only within its parent, so it covers nothing outside that.
    .filter((part) => part.parentElement === document.body || part.parentElement?.contains(element))
    .filter((part) => part.getBoundingClientRect().left < right && part.getBoundingClientRect().right > left);
  return Math.max(0, ...covers.map((part) => parseFloat(getComputedStyle(part).top) + part.getBoundingClientRect().height));
}

/** Scrolls no further than is needed to show the element, or as much of its start as fits. @param {Element} element */
export function reveal(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const roomAbove = top - coveredHeight(element) - GAP;
  scrollBy(0, Math.min(roomAbove, Math.max(0, bottom + GAP - innerHeight)));
}

/** Takes the reader, and the keyboard, to an element. @param {HTMLElement} element */
export function leadTo(element) {
  for (let fold = element.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null) fold.open = true;
  document.querySelector('.led-to')?.classList.remove('led-to');
  element.classList.add('led-to');
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? 'start' : 'center' });
  reveal(element);
}

document.addEventListener('focusin', ({ target }) => {
  const byKeyboard = target instanceof Element && target.matches(':focus-visible');
  // The browser's own scrolling comes after this event, and ignores what covers the element.
  if (byKeyboard && !target.closest('.sticky, dialog')) requestAnimationFrame(() => target === document.activeElement && reveal(target));
});
