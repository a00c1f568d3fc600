// Tells record.c what a person does. Only the browser's own events count, and only this world can tell.

/**
 * @typedef {object} Gesture One step, which later input may still correct.
 * @property {string} id
 * @property {string} [verb] Without one, the gesture is taken back.
 * @property {string} [selector]
 * @property {string} [to]
 * @property {string} [value]
 * @property {string[]} [held]
 * @property {boolean} [password]
 * @property {{ number: number, name: string }[]} [files]
 * @property {Element} [element] Not sent.
 */

const RECENT_GESTURES = 20;
const documentToken = crypto.getRandomValues(new Uint32Array(2)).join('-');
let gestureCount = 0;
/** The latest ones of this document, oldest first. @type {Gesture[]} */
let gestures = [];
/** @type {[string, (event: any) => void][]} */
const personListeners = [];

/** @param {object} message */
function tell(message) {
  /** @type {any} */ (self).tellWatcher?.(JSON.stringify({ ...message, element: undefined }));
}

/** @param {Omit<Gesture, 'id'>} fields */
function addGesture(fields) {
  const gesture = { id: `${documentToken}-${++gestureCount}`, ...fields };
  gestures = [...gestures.slice(-RECENT_GESTURES), gesture];
  tell(gesture);
  showGesture(gesture);
  return gesture;
}

/** @param {Gesture} gesture @param {Omit<Gesture, 'id'>} fields */
function amendGesture(gesture, fields) {
  tell(Object.assign(gesture, fields));
  showGesture(gesture);
}

/** @param {Gesture} gesture */
function dropGesture(gesture) {
  gestures = gestures.filter((other) => other !== gesture);
  tell({ id: gesture.id });
}

/** The outline's selector for the element. @param {Element} element */
function selectorFor(element) {
  if (native(element).matches('html, body')) return element.localName;
  return new Surveyor(/** @type {any} */ (self).testIdAttribute).selectorOf(standInOf(element));
}

/** @param {Event} event @returns {Element} */
function targetOf(event) {
  return /** @type {Element} */ (event.composedPath().find((node) => node instanceof Element) ?? document.documentElement);
}

/** The step that suits the element if it is a control, else ''. @param {Element} element */
function controlVerbOf(element) {
  const role = ariaRoleOf(element);
  const isControl = LISTED_ROLES.has(role) || native(element).matches(NATIVE_CONTROLS);
  return isControl ? verbFor(element, LISTED_ROLES.has(role) ? role : '') : '';
}

/** Listens ahead of the page, for input that is not meant for the recorder's own bar. @param {string} type @param {(event: any) => void} listener */
function onPerson(type, listener) {
  const guarded = (/** @type {Event} */ event) => {
    if (event.isTrusted && !isBarEvent(event)) listener(event);
  };
  personListeners.push([type, guarded]);
  addEventListener(type, guarded, true);
}

// document.open() removes a window's listeners, and editors in frames use it.
new MutationObserver(() => {
  for (const [type, listener] of personListeners) addEventListener(type, listener, true);
}).observe(document, { childList: true });

// A frame is named when the person comes to it, since their click may be the end of it.
for (const type of self === top ? [] : ['pointerover', 'focusin']) {
  onPerson(type, (event) => event.relatedTarget || tell({ entered: true }));
}

// The page's own history.back() is the effect of a step, and no step itself.
/** @type {any} */ (self).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
  if (event.isTrusted && self === top && event.navigationType === 'traverse' && !event.userInitiated) tell({ traverses: true });
});
