// Records typing, keys, the choices of a <select>, and files.

const NO_STEP_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|ScrollLock|Dead|Process|Unidentified|F5|F6|F11|F12|Browser.*|Audio.*|Media.*|PrintScreen)$/;
const BROWSER_CHORDS = /^(ControlOrMeta\+(Shift\+)?([lnqrtw\d+=-]|Tab|PageUp|PageDown|\[|\])|ControlOrMeta\+Shift\+[ijc]|Alt\+(ArrowLeft|ArrowRight|Home|d|F4|Tab))$/i;
// In a field, any other key edits its text or moves its caret, which the fill stands for.
const FIELD_KEYS = /^((\w+\+)*(Enter|Escape|Tab|F\d+)|Arrow(Up|Down)|ControlOrMeta\+(Shift\+)?[b-uw/])$/i;
const CLIPBOARD_CHORDS = /^ControlOrMeta\+c$/;

/** They stay passwords when a button shows them as text. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();
/** The field that the person is editing. A page can fire a real `input` too, but not what comes before it. @type {Element | null} */
let editedField = null;
/** @type {File[]} */
const givenFiles = [];
/** @type {WeakSet<Event>} */
const seenChanges = new WeakSet();

/** @param {Element} field */
function isPasswordField(field) {
  if (describeField(field).password || /** @type {any} */ (getComputedStyle(field)).webkitTextSecurity !== 'none') passwordFields.add(field);
  return passwordFields.has(field);
}

/** Updates the step that this field's last input made, or the click that led to it; else adds one. @param {any} field @param {string} verb @param {string} value */
function noteValue(field, verb, value) {
  const last = gestures.at(-1);
  const password = isPasswordField(field);
  const isSame = last?.element && controlOf(last.element) === field;
  if (isSame && last.verb === verb) amendGesture(last, { value, password });
  else if (isSame && last.verb === 'click' && last.element === field) amendGesture(last, { verb, value, password, held: [] });
  else addGesture({ verb, selector: selectorFor(field), value, password, element: field });
}

/** One line for each paragraph, as a person typed them; `innerText` puts an empty line between two. @param {HTMLElement} element @returns {string} */
function typedTextOf(element) {
  const parts = [...element.childNodes].filter((node) => node instanceof Element || (node instanceof Text && node.data.trim()));
  const isBlock = (/** @type {Node} */ node) => node instanceof HTMLElement && /^(block|list-item)$/.test(getComputedStyle(node).display);
  if (!parts.length || !parts.every(isBlock)) return element.innerText.replace(/\n$/, '');
  return parts.map((block) => typedTextOf(/** @type {HTMLElement} */ (block))).join('\n');
}

/** @param {any} field */
function noteText(field) {
  noteValue(field, 'fill', field.isContentEditable ? typedTextOf(field) : field.value);
}

/** @param {HTMLSelectElement} field */
function noteChoice(field) {
  const all = [...field.options];
  // `select` looks among the values first.
  const nameOf = (/** @type {HTMLOptionElement} */ option) => {
    const label = squeeze(option.label);
    const isClear = label && !all.some((other) => other !== option && (other.value === label || squeeze(other.label) === label));
    return isClear && !(field.multiple && label.includes(',')) ? label : option.value;
  };
  noteValue(field, 'select', [...field.selectedOptions].map(nameOf).join(','));
}

/** The field is inside a closed shadow root, so its keys looked like shortcuts, and it may hold a password. @param {Element} host @param {string | null} text */
function noteUnseenTyping(host, text) {
  if (!text) return;
  if (gestures.at(-1)?.verb === 'press' && !/(Tab|Enter)$/.test(gestures.at(-1).value)) dropGesture(gestures.at(-1));
  const inner = closedRoots.get(host)?.activeElement;
  const last = gestures.at(-1);
  const password = !inner || !inner.matches('input, textarea') || isPasswordField(inner);
  if (last?.verb === 'type' && last.element === host && last.password === password) amendGesture(last, { value: last.value + text });
  else addGesture({ verb: 'type', selector: selectorFor(host), value: text, password, element: host });
}

/** @param {InputEvent} event */
function onBeforeInput(event) {
  const field = clickTargetOf(targetOf(event));
  if (isEditorInput(field)) return;
  if (controlVerbOf(field) !== 'fill') {
    noteUnseenTyping(field, event.data);
    return;
  }
  const last = gestures.at(-1);
  // This Enter only breaks a line. In a one-line field it submits, and changes no text.
  if (/^insert(LineBreak|Paragraph)$/.test(event.inputType)) {
    if (field.localName === 'input') return;
    if (last?.verb === 'press' && last.element === field) dropGesture(last);
  }
  editedField = field;
  if (!(/** @type {HTMLElement} */ (field).isContentEditable)) return;
  // A rich editor makes the change itself, with no `input`. The selector must also be from before the text.
  noteText(field);
  const gesture = gestures.at(-1);
  setTimeout(() => gestures.at(-1) === gesture && noteText(field), 30);
}

/** @param {Event} event */
function onInput(event) {
  const field = /** @type {any} */ (clickTargetOf(targetOf(event)));
  if (field instanceof HTMLSelectElement) noteChoice(field);
  else if (field.localName === 'input' && field.type === 'file') onFilesChosen(event);
  else if (field === editedField || (field.localName === 'input' && SET_WHOLE.test(field.type))) noteText(field);
  // A pick from the browser's own list of suggestions is no InputEvent, which a script's always is.
  else if (controlVerbOf(field) === 'fill' && !(event instanceof InputEvent)) noteText(field);
  editedField = null;
}

/** @param {KeyboardEvent} event */
function chordOf(event) {
  const isLetter = [...event.key].length === 1;
  const usesAltGraph = event.getModifierState('AltGraph');
  const command = (event.ctrlKey || event.metaKey) && !usesAltGraph;
  const held = [command && 'ControlOrMeta', event.altKey && !usesAltGraph && 'Alt', event.shiftKey && (command || !isLetter) && 'Shift'];
  return [...held.filter(Boolean), event.key === ' ' ? 'Space' : event.key].join('+');
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const chord = chordOf(event);
  if (takesMarkKey(event) || event.isComposing || NO_STEP_KEYS.test(event.key) || BROWSER_CHORDS.test(chord) || CLIPBOARD_CHORDS.test(chord)) return;
  const element = clickTargetOf(targetOf(event));
  const verb = controlVerbOf(element);
  const last = gestures.at(-1);
  const isLetter = [...event.key].length === 1 && !chord.includes('+', 1);
  // A code editor shows only a part of its text, so its keys are kept as they were typed.
  if (isEditorInput(element) && isLetter) {
    if (last?.verb === 'type' && last.element === element) amendGesture(last, { value: last.value + event.key });
    else addGesture({ verb: 'type', selector: selectorFor(element), value: event.key, element });
    return;
  }
  const ownsKeys = (verb === 'fill' && !isEditorInput(element)) || native(element).matches('select, input[type=password]');
  if (ownsKeys && !FIELD_KEYS.test(chord)) return;
  // The arrows of these change a value, which has a step of its own, and Enter opens a picker.
  const hasPicker = native(element).matches('select, input[type=number], input[type=range], input[type^=date], input[type=time], input[type=month], input[type=week], textarea:not([aria-controls])');
  if ((hasPicker && chord.startsWith('Arrow') && !isEditorInput(element)) || (native(element).matches('select, input[type=file]') && /^(Enter|Space)$/.test(chord))) return;
  const namesTarget = verb && (ownsKeys || /(Enter|Space)$/.test(chord));
  const selector = last?.element === element && !last.selector?.includes('>> at=') ? last.selector : undefined;
  addGesture({ verb: 'press', selector: namesTarget ? selector ?? selectorFor(element) : undefined, value: chord, element });
}

/** For record.c, which asks the browser for its path. @param {number} number */
function givenFile(number) {
  return givenFiles[number];
}

/** @param {FileList} list */
function keepFiles(list) {
  return [...list].map((file) => ({ number: givenFiles.push(file) - 1, name: file.name }));
}

/** @param {Element} element @param {FileList} list */
function addUpload(element, list) {
  addGesture({ verb: 'upload', selector: selectorFor(element), files: keepFiles(list), element });
}

/** @param {Event} event */
function onFilesChosen(event) {
  const input = /** @type {HTMLInputElement} */ (targetOf(event));
  if (!event.isTrusted || seenChanges.has(event) || !input.files.length) return;
  seenChanges.add(event);
  const opener = gestures.at(-1);
  // `upload` makes the click that opens the chooser, where that was on something other than the input.
  const byButton = opener && (opener === lastPress?.gesture ? opener.verb === 'click' : !input.isConnected && opener.selector);
  if (byButton) amendGesture(opener, { verb: 'upload', value: undefined, files: keepFiles(input.files) });
  else if (input.isConnected) addUpload(input, input.files);
}

/** An input that a script made only to open a chooser is in no document, so the window hears nothing of it. @param {HTMLInputElement} input */
function onFileChooser(input) {
  input.addEventListener('input', onFilesChosen, { once: true });
}

onPerson('focusin', (event) => native(targetOf(event)).matches('input') && isPasswordField(targetOf(event)));
onPerson('beforeinput', onBeforeInput);
onPerson('input', onInput);
onPerson('keydown', onKey);
