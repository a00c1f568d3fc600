// The recorder's own bar, and the marking of text to expect.

const MARK_KEY = 'F8';
const MARK_LIMIT = 100;

/** @type {{ host: HTMLElement, status: HTMLElement } | null} */
let recorderBar = null;
/** Whether the next click marks text. Once it has, the rest of that click is kept from the page. @type {'no' | 'armed' | 'taken'} */
let marking = 'no';
/** @type {Element | null} */
let pointedAt = null;
/** How many gestures there had been when the selection last changed. */
let selectedAfter = 0;

/** @param {Event} event */
function isBarEvent(event) {
  return Boolean(recorderBar) && event.composedPath().includes(recorderBar.host);
}

/** @param {string} text */
function showStatus(text) {
  if (recorderBar) recorderBar.status.textContent = text;
}

/** A typed value is never shown, since it may be a password. @param {Gesture} gesture */
function showGesture({ verb, selector, value }) {
  showStatus(verb === 'expect' ? `expect “${value}”` : `${verb} ${selector ?? value}`);
}

/** One line of the text, widened to whole words, since `text=` must start where a word does. @param {string} text @param {Element} around */
function chooseMark(text, around) {
  let line = squeeze(text.split('\n').find((each) => squeeze(each)));
  if (line.length > MARK_LIMIT) line = line.slice(0, MARK_LIMIT).replace(/ \S*$/, '');
  const whole = squeeze(visibleText(around));
  const start = whole.indexOf(line);
  if (!line || start < 0) return line;
  const [before] = whole.slice(Math.max(0, start - 30), start).match(/[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]*$/u);
  const [after] = whole.slice(start + line.length).match(/^([\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\d]|[.,](?=\d))*/u);
  return (/^[\p{L}\d]/u.test(line) ? before : '') + line + (/[\p{L}\d]$/u.test(line) ? after : '');
}

/** A selection outlives clicks on buttons, so one from before the last step does not count. */
function hasNewSelection() {
  const selection = getSelection();
  return selectedAfter === gestureCount && !selection.isCollapsed && squeeze(selection.toString()) !== '';
}

/** Marks the selected text, else that of the element. Returns whether there was any. @param {Element | null} element */
function markText(element) {
  const selection = getSelection();
  const isSelected = hasNewSelection();
  const start = isSelected ? selection.getRangeAt(0).startContainer : element;
  if (!start || (!isSelected && native(element).matches('html, body'))) return false;
  const around = start instanceof Element ? start : parentOf(start);
  const value = chooseMark(isSelected ? selection.toString() : visibleText(element), around);
  if (!value) return false;
  // The clicks that selected the text were not meant for the page.
  const madeSelection = (/** @type {Gesture} */ last) => last && /click$/.test(last.verb) && !controlVerbOf(last.element) && selection.containsNode(last.element, true);
  while (isSelected && madeSelection(gestures.at(-1))) dropGesture(gestures.at(-1));
  if (isSelected) selection.removeAllRanges();
  addGesture({ verb: 'expect', value });
  return true;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {PointerEvent} event @param {Element} target */
function takesMark(event, target) {
  marking = marking === 'armed' ? 'taken' : 'no';
  if (marking === 'no') return false;
  swallow(event);
  if (!markText(target)) showStatus('There is no text there');
  return true;
}

/** @param {KeyboardEvent} event */
function takesMarkKey(event) {
  if (event.key !== MARK_KEY) return false;
  swallow(event);
  if (!event.repeat && !markText(pointedAt)) showStatus(`Select text or point at it, then press ${MARK_KEY}`);
  return true;
}

function onExpectButton() {
  if (markText(null)) return;
  marking = 'armed';
  showStatus('Click the text to expect');
}

/** Styles are set through the object model, which a page's content security policy allows. @param {string} tag @param {string} style @param {string} text */
function makeBarPart(tag, style, text = '') {
  const part = document.createElement(tag);
  part.style.cssText = style;
  part.textContent = text;
  return part;
}

function makeBar() {
  const host = makeBarPart('web-tester-recorder', 'all: initial !important; display: contents !important');
  const panel = makeBarPart('div', `position: fixed; inset: auto 0 12px; margin: 0 auto; display: flex; gap: 8px; align-items: center; box-sizing: border-box;
    width: min(560px, 96vw); padding: 6px 6px 6px 12px; border: 0; border-radius: 8px; background: #1f2328; color: #fff; font: 13px/20px system-ui, sans-serif; pointer-events: none`);
  const status = makeBarPart('span', 'flex: 1; overflow: hidden; white-space: nowrap; text-overflow: ellipsis', 'Recording');
  /** @type {Map<Element, () => void>} */
  const actions = new Map();
  const button = (/** @type {string} */ label, /** @type {() => void} */ action) => {
    const made = makeBarPart('span', 'padding: 4px 10px; border-radius: 5px; background: #fff; color: #1f2328; white-space: nowrap; cursor: pointer; pointer-events: auto; user-select: none', label);
    actions.set(made, action);
    return made;
  };
  const move = () => (panel.style.inset = panel.style.top === 'auto' ? '12px 0 auto' : 'auto 0 12px');
  panel.append(makeBarPart('span', 'color: #ff6b6b', '●'), status, button(`Expect text (${MARK_KEY})`, onExpectButton), button('Move', move), button('Finish', () => tell({ finished: true })));
  panel.popover = 'manual';
  const root = host.attachShadow({ mode: 'closed' });
  root.append(panel);
  // The page must not hear these, or a click on the bar would close its menus.
  for (const type of POINTER_EVENTS) {
    addEventListener(type, (/** @type {any} */ event) => {
      if (!event.isTrusted || !isBarEvent(event)) return;
      swallow(event);
      if (type === 'pointerdown') actions.get(root.elementFromPoint(event.clientX, event.clientY))?.();
    }, true);
  }
  document.documentElement.append(host);
  panel.showPopover();
  return { host, status };
}

for (const type of POINTER_EVENTS.filter((each) => each !== 'pointerdown')) {
  onPerson(type, (event) => {
    if (marking === 'taken') swallow(event);
    if (marking === 'taken' && type === 'click') marking = 'no';
  });
}

onPerson('selectionchange', () => (selectedAfter = gestureCount));

// The bar comes only with the person's first move, so that it is not there when a framework hydrates the document.
onPerson('pointermove', (event) => {
  pointedAt = targetOf(event);
  if (self === top && document.readyState === 'complete' && document.body && !recorderBar?.host.isConnected) recorderBar = makeBar();
});
