// Finds the list and the options of an ARIA combobox.

const COMBOBOX = '[role=combobox], [aria-haspopup=listbox], [role=listbox]';

/** The labels that the current search has come across, for its failure. @type {Set<string>} */
const labelsSeen = new Set();

/** The combobox that the element is, labels, wraps or lies in; null for a <select> and anything else. @param {Element} element */
function comboboxOf(element) {
  labelsSeen.clear();
  const control = controlOf(element);
  if (control.localName === 'select') return null;
  const inner = allElements(element).filter((each) => native(each).matches(COMBOBOX) && each.role !== 'listbox');
  const box = [control, element].find((each) => native(each).matches(COMBOBOX)) ?? (inner.length === 1 ? inner[0] : native(element).closest(COMBOBOX));
  return box && { handle: handleOf(box), editable: box.matches('input:read-write') };
}

/** The box that shows the options, if it is open. @param {Element} box @returns {Element | undefined} */
function popupOf(box) {
  if (box.role === 'listbox') return box;
  const ids = `${box.getAttribute('aria-controls') ?? ''} ${box.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
  const named = ids.map((id) => /** @type {Document} */ (box.getRootNode()).getElementById(id)).find(Boolean);
  if (box.ariaExpanded === 'false') return undefined;
  if (!named) return box.ariaExpanded === 'true' || box.contains(beforeAction?.target ?? null) ? allElements().findLast((each) => each.role === 'listbox' && isVisible(each)) : undefined;
  if (!named.checkVisibility({ visibilityProperty: true })) return undefined;
  // A virtual list may name a stand-in of no size, which is for screen readers, and draw its rows beside that.
  return lineageOf(named).find((above) => isVisible(above) && !lineageOf(box).includes(above));
}

/** Looks for the option among those that are drawn now. @param {Element} box @param {string} wanted */
function findOption(box, wanted) {
  const popup = popupOf(box);
  if (!popup) return {};
  const isStandIn = (/** @type {Element | null} */ list) => list && !isVisible(list);
  const shown = allElements(popup).filter((each) => isVisible(each) && !isStandIn(native(each).closest('[role=listbox]')));
  const marked = shown.filter((each) => each.role === 'option');
  const options = marked.length ? marked : shown.filter((each) => [...each.childNodes].some((child) => child instanceof Text && squeeze(child.data)));
  const labelOf = (/** @type {Element} */ option) => squeeze(/** @type {HTMLElement} */ (option).innerText) || squeeze(option.textContent);
  for (const option of options) labelsSeen.add(labelOf(option));
  const namesOf = (/** @type {Element} */ option) => [labelOf(option), squeeze(option.textContent), option.ariaLabel, option.getAttribute('data-value'), option.getAttribute('value')];
  // An option may show a description or a mark beside its label.
  const option = options.find((each) => namesOf(each).includes(squeeze(wanted)))
    ?? options.find((each) => squeeze(allElements(each).find((part) => squeeze(part.textContent) && !part.childElementCount)?.textContent) === squeeze(wanted));
  const multiple = option?.closest('[aria-multiselectable=true]');
  return { popup: handleOf(popup), option: option && handleOf(option), chosen: Boolean(multiple) && option.ariaSelected === 'true' };
}

/** Whether its list is open, once the page has drawn what the last input did. @param {Element} box */
async function isExpanded(box) {
  await nextFrame();
  return box.ariaExpanded === 'true' && box.role !== 'listbox' && Boolean(popupOf(box));
}

function listLabelsSeen() {
  return clip([...labelsSeen].filter(Boolean).join(', '), 200) || 'none';
}
