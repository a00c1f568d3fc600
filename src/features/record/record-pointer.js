// Records clicks and drags. A press is told at once, since it may end the document, and is corrected later.

const DRAG_DISTANCE = 8;
const TOGGLE_MS = 500;

/** @typedef {{ gesture: Gesture, element: Element, x: number, y: number, box: DOMRect, spot: string }} Press */
/** @type {Press | null} */
let lastPress = null;
/** @type {Press | null} */
let pressBefore = null;
/** What the pointer passed over during a drag, the latest last. @type {Element[]} */
let draggedOver = [];
/** Whether the browser is dragging a part of this page, which may be a picture and so a file too. */
let dragBeganHere = false;

/** What a person means by pointing at target: the control around it, else itself. @param {Element} target */
function clickTargetOf(target) {
  const lineage = lineageOf(target);
  const control = lineage.find((above) => controlVerbOf(above) || /** @type {HTMLLabelElement} */ (above).control instanceof Element || invitesClicks(above));
  const own = /** @type {HTMLElement} */ (control ?? target);
  if (own.isContentEditable) return lineage.findLast((above) => /** @type {HTMLElement} */ (above).isContentEditable);
  return own;
}

/** @param {Element} element @param {MouseEvent} event */
function spotIn(element, { clientX, clientY }) {
  const { left, top, width, height } = boxOf(element);
  const within = (/** @type {number} */ offset, /** @type {number} */ size) => Math.max(0, Math.min(Math.round(offset), Math.floor(size) - 1));
  return ` >> at=${within(clientX - left, width)},${within(clientY - top, height)}`;
}

/** Whether the place matters: on a drawing, or where the element's middle is something else, as a backdrop's is. @param {Element} element */
function needsSpot(element) {
  if (native(element).matches('canvas, html, body')) return true;
  if (controlVerbOf(element)) return false;
  const { left, top, width, height } = boxOf(element);
  const [middle] = stackAt(left + width / 2, top + height / 2);
  return Boolean(middle) && (!lineageOf(middle).includes(element) || (height > HOVER_ROW_HEIGHT && clickTargetOf(middle) !== element));
}

/** @param {PointerEvent} event @param {Element} target */
function isOnScrollbar({ offsetX, offsetY }, target) {
  const { clientWidth, clientHeight, scrollWidth, scrollHeight } = native(target);
  return clientWidth > 0 && ((offsetX > clientWidth && scrollHeight > clientHeight) || (offsetY > clientHeight && scrollWidth > clientWidth));
}

/** The click that opened a combobox and the one on its option become one select. @param {Element} option */
function amendToSelect(option) {
  const opening = gestures.at(-1);
  if (ariaRoleOf(option) !== 'option' || opening?.verb !== 'click' || !native(opening.element).isConnected) return false;
  const found = comboboxOf(opening.element);
  const box = found && elementOf(found.handle);
  const label = squeeze(/** @type {HTMLElement} */ (option).innerText);
  if (!box || box.role === 'listbox' || option.closest('[aria-multiselectable=true]') || findOption(box, label).option !== handleOf(option)) return false;
  // The selector is the one from before the list opened, which may have hidden the rest of the page.
  amendGesture(opening, { verb: 'select', value: label });
  return true;
}

/** @param {Element} control */
function addToggle(control) {
  const wanted = ariaRoleOf(control) === 'radio' || !readChecked(control);
  const gesture = addGesture({ verb: wanted ? 'check' : 'uncheck', selector: selectorFor(control), element: control });
  // A page may refuse the change, and `check` would then fail where a click does not.
  setTimeout(() => {
    if (gestures.at(-1) === gesture && native(control).isConnected && isVisible(control) && readChecked(control) !== wanted) amendGesture(gesture, { verb: 'click' });
  }, TOGGLE_MS);
  return gesture;
}

/** @param {PointerEvent} event */
function onPress(event) {
  const target = targetOf(event);
  const element = clickTargetOf(target);
  const control = controlOf(element);
  [pressBefore, lastPress, draggedOver, dragBeganHere] = [lastPress, null, [], false];
  if (takesMark(event, target) || event.button > 2 || isOnScrollbar(event, target) || lineageOf(target).some(isDevOverlay)) return;
  // Their own events tell what was chosen.
  if (native(target).closest('select') || native(control).matches('input[type=file], :disabled') || amendToSelect(element)) return;
  addHoversFor(element);
  const held = [event.shiftKey && 'Shift', (event.ctrlKey || event.metaKey || event.button === 1) && 'ControlOrMeta', event.altKey && 'Alt'].filter(Boolean);
  const spot = spotIn(element, event);
  const gesture = controlVerbOf(control) === 'check' && event.button === 0 && !held.length
    ? addToggle(control)
    : addGesture({ verb: event.button === 2 ? 'right-click' : 'click', selector: selectorFor(element) + (needsSpot(element) ? spot : ''), held, element });
  lastPress = { gesture, element, x: event.clientX, y: event.clientY, box: boxOf(element), spot };
}

/** What lies under the pointer, apart from the dragged thing and any copy of it. @param {Press} press @param {MouseEvent} event */
function findDropTarget({ element }, { clientX, clientY }) {
  const text = squeeze(element.textContent);
  const isDragged = (/** @type {Element} */ each) => lineageOf(each).includes(element) || (text !== '' && squeeze(each.textContent) === text);
  const stack = stackAt(clientX, clientY);
  const under = stack.find((each) => !isDragged(each));
  // A sortable list has moved the thing under the pointer already, in place of the row that was there.
  const isSorted = under && isDragged(stack[0]) && lineageOf(element).includes(under);
  const passed = isSorted && draggedOver.findLast((each) => native(each).isConnected && !isDragged(each) && parentOf(rowOf(each) ?? each) === parentOf(rowOf(element) ?? element));
  return passed || under;
}

/** @param {Press} press @param {MouseEvent} event */
function amendToDrag(press, event) {
  const from = press.gesture.selector.replace(/ >> at=[\d,]+$/, '');
  if (native(press.element).matches('canvas')) {
    amendGesture(press.gesture, { verb: 'drag', selector: from + press.spot, to: from + spotIn(press.element, event) });
    return;
  }
  const under = findDropTarget(press, event);
  if (!under) return;
  const isSurface = needsSpot(under) || (lineageOf(press.element).includes(under) && !native(under).matches(ROWS));
  amendGesture(press.gesture, { verb: 'drag', to: selectorFor(under) + (isSurface ? spotIn(under, event) : '') });
}

/** @param {PointerEvent} event */
function onRelease(event) {
  const press = lastPress;
  if (!press || press.gesture.verb !== 'click' || Math.hypot(event.clientX - press.x, event.clientY - press.y) < DRAG_DISTANCE) return;
  const { element, box } = press;
  const now = boxOf(element);
  const hasStayed = Math.hypot(now.x - box.x, now.y - box.y) < DRAG_DISTANCE;
  if (controlVerbOf(element) === 'fill') return;
  if (hasStayed && hasNewSelection() && !controlVerbOf(element) && !invitesDrags(element) && !native(element).matches('canvas')) dropGesture(press.gesture);
  // A hand that slips within a button has still clicked it.
  else if (!hasStayed || native(element).matches('canvas') || !stackAt(event.clientX, event.clientY).includes(element)) amendToDrag(press, event);
}

/** @param {DragEvent} event */
function onDropped(event) {
  if (event.dataTransfer.files.length && !dragBeganHere) addUpload(clickTargetOf(targetOf(event)), event.dataTransfer.files);
  else if (lastPress && dragBeganHere) amendToDrag(lastPress, event);
}

function onDoubleClick() {
  const [first, second] = [pressBefore, lastPress];
  // Two quick clicks on a button are two clicks, as on a counter's "+".
  if (first?.gesture.verb !== 'click' || second?.gesture.verb !== 'click' || first.element !== second.element || ariaRoleOf(first.element) === 'button') return;
  dropGesture(second.gesture);
  if (controlVerbOf(first.element) !== 'fill') amendGesture(first.gesture, { verb: 'dblclick' });
}

onPerson('pointerdown', onPress);
onPerson('pointerup', onRelease);
onPerson('dblclick', onDoubleClick);
onPerson('drop', onDropped);
onPerson('dragstart', (event) => {
  dragBeganHere = true;
  draggedOver.push(targetOf(event));
});
onPerson('dragenter', (event) => dragBeganHere && draggedOver.push(targetOf(event)));
onPerson('pointerover', (event) => event.buttons && draggedOver.push(targetOf(event)));
onPerson('dragend', () => {
  // The browser's own drag ended nowhere, so it was neither a drop nor a click.
  if (lastPress?.gesture.verb === 'click') dropGesture(lastPress.gesture);
  [draggedOver, dragBeganHere] = [[], false];
});
// A dragged element that the page has removed meanwhile gets no `dragend`.
onPerson('drop', () => (dragBeganHere = false));
