// Reads and sets form fields.

const SET_WHOLE = /^(color|date|time|datetime-local|month|range|week)$/;
const NO_TEXT = /^(checkbox|radio|file|button|submit|reset|image|hidden)$/;

/** @param {Element} element @param {string[]} types */
function announce(element, ...types) {
  for (const type of types) native(element).dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/** What takes the keys that are meant for the element: its control, or the input of the editor that it wraps. @param {Element} element @returns {any} */
function keyTargetOf(element) {
  const field = controlOf(element);
  if (field.matches('input, textarea, select, body, html') || field.isContentEditable || field.editContext || field.tabIndex >= 0) return field;
  const inputs = allElements(field).filter((each) => isEditorInput(each) && each.ariaHidden !== 'true');
  return inputs.length === 1 ? inputs[0] : field;
}

/** What kind of input the element takes. @param {Element} element */
function describeField(element) {
  const field = keyTargetOf(element);
  const type = field.localName === 'input' ? field.type : field.localName;
  const takesText = field.isContentEditable || Boolean(field.editContext) || field.localName === 'textarea' || (field.localName === 'input' && !NO_TEXT.test(type));
  return {
    name: describe(field),
    takesText,
    password: type === 'password' || /password/.test(field.getAttribute('autocomplete') ?? ''),
    readOnly: Boolean(field.readOnly && takesText) || field.getAttribute('aria-readonly') === 'true',
    verb: { checkbox: 'check', radio: 'check', file: 'upload', select: 'select' }[/** @type {string} */ (type)] ?? 'click',
    origin: location.protocol === 'file:' ? location.href : self.origin,
  };
}

/** @param {Element} element */
function obscure(element) {
  const field = controlOf(element);
  if (field.type !== 'password') field.style.setProperty('-webkit-text-security', 'disc', 'important');
}

/** Returns an obstacle, or nothing. @param {Element} element */
function focusField(element) {
  const field = keyTargetOf(element);
  const focusable = field.isContentEditable ? lineageOf(field).findLast((above) => /** @type {any} */ (above).isContentEditable) : field;
  const hasFocus = () => lineageOf(focusedElement()).includes(focusable);
  if (!hasFocus()) {
    focusable.focus();
    // A click would leave the caret after the text.
    if (field.isContentEditable) getSelection().collapse(field, field.childNodes.length);
    else if (field.matches('input, textarea') && hasFocus()) getSelection().modify('move', 'forward', 'documentboundary');
  }
  if (self !== top && !document.hasFocus()) self.focus();
  noteAction(field);
  return hasFocus() ? {} : { obstacle: `unable to take the focus, which stays on ${describe(focusedElement())}` };
}

/** Selects the old text for replacing, or sets a field that takes no keys. @param {Element} element @param {string} value */
function prepareFill(element, value) {
  const field = keyTargetOf(element);
  const focus = focusField(field);
  if (focus.obstacle) return focus;
  if (field.type === 'number' && value.trim() && Number.isNaN(Number(value))) return { error: 'gave text to a field that takes only numbers' };
  if (field.localName === 'input' && SET_WHOLE.test(field.type)) {
    const old = field.value;
    field.value = value.trim();
    if (field.value.toLowerCase() !== value.trim().toLowerCase()) {
      field.value = old;
      const examples = { date: '2031-04-09', time: '14:30', 'datetime-local': '2031-04-09T14:30', month: '2031-04', week: '2031-W15', color: '#ff8800' };
      const form = /** @type {any} */ (examples)[field.type] ?? `${field.min || 0} to ${field.max || 100} in steps of ${field.step || 1}`;
      return { error: `gave a value that a ${field.type} field refuses; it takes the form ${form}` };
    }
    announce(field, 'input', 'change');
    return { done: true };
  }
  if (field.isContentEditable) getSelection().selectAllChildren(field);
  else field.select?.();
  return { editor: isEditorInput(field) };
}

/** For an editor that leaves its selection to the EditContext, and so has ignored the keys that select all. @param {Element} element */
function selectEditorText(element) {
  const field = keyTargetOf(element);
  const context = field.editContext;
  if (context && context.selectionStart === context.selectionEnd) context.updateSelection(0, context.text.length);
}

/** This world's `value` is the native one, past any that a framework put on the element. @param {Element} element @param {string} value */
function assignValue(element, value) {
  const field = controlOf(element);
  if (!field.matches('input, textarea, select')) return { error: `found ${describe(field)}, which has no value` };
  field.focus();
  field.value = value;
  announce(field, 'input', 'change');
  field.blur();
  return { value: field.value };
}

/** @param {Element} element @param {string} wanted */
function selectOption(element, wanted) {
  const field = controlOf(element);
  if (field.localName !== 'select') return { error: `found ${describe(field)}, which is no <select> or combobox; click it, then click the option` };
  /** @type {HTMLOptionElement[]} */
  const options = [...field.options].filter((option) => [option, option.closest('optgroup') ?? option].every((each) => !each.hidden && getComputedStyle(each).display !== 'none'));
  const find = (/** @type {string} */ text) => options.find(({ value }) => value === text) ?? options.find(({ label }) => squeeze(label) === squeeze(text));
  const chosen = find(wanted) || !field.multiple ? [find(wanted)] : wanted.split(',').map((text) => find(text.trim()));
  if (chosen.includes(undefined)) {
    const names = options.map(({ value, label }) => (squeeze(label).toLowerCase() === value.toLowerCase() ? value : `${value} (${squeeze(label)})`));
    return { obstacle: `without that option; it has: ${clip(names.join(', '), 200) || 'none'}` };
  }
  if (chosen.some((option) => option.matches(':disabled'))) return { obstacle: 'without that option, which is disabled' };
  field.focus();
  for (const option of field.options) option.selected = chosen.includes(option);
  announce(field, 'input', 'change');
  return {};
}

/** null where it is nothing that can be checked. @param {Element} element */
function readChecked(element) {
  const field = controlOf(element);
  if (field.matches('input[type=checkbox], input[type=radio]')) return field.checked;
  const holder = native(element).closest('[aria-checked], [aria-pressed], [role=checkbox], [role=radio], [role=switch], [role=menuitemcheckbox], [role=menuitemradio]');
  if (holder) return (holder.getAttribute('aria-checked') ?? holder.getAttribute('aria-pressed')) === 'true';
  return null;
}

/** What a person clicks for a control that is itself out of sight. @param {any} element */
function shownLabelOf(element) {
  const label = labelElementsOf(element).find(isVisible);
  if (!label) return null;
  const box = boxOf(element);
  const { area, style } = new Sight().viewOf(element);
  const takesClicks = isVisible(element) && box.width * box.height > 1 && showsIn(box, area) && style.pointerEvents !== 'none';
  return takesClicks ? null : handleOf(label);
}

/** A field's value; for a select, its label too. Else the text. @param {Element} element */
function readValue(element) {
  const field = controlOf(element);
  if (field instanceof HTMLSelectElement) {
    const chosen = [...field.selectedOptions];
    return { value: chosen.map(({ value }) => value).join(','), label: chosen.map(({ label }) => squeeze(label)).join(','), own: true };
  }
  const isField = field.matches('input, textarea, output, progress, meter');
  return { value: isField ? String(field.value) : visibleText(field), password: field.type === 'password', hiddenType: field.type === 'hidden', text: visibleText(element), own: field === element };
}

/** The file input that the element is, labels or wraps. @param {Element} element */
function fileInputOf(element) {
  const input = [controlOf(element), ...allElements(element)].find((each) => native(each).matches('input[type=file]'));
  return input ? { handle: handleOf(input), multiple: input.multiple, disabled: input.matches(':disabled') } : null;
}

/** For a browser that cannot read our disk. @param {HTMLInputElement} input @param {{ name: string, type: string, bytes: string }[]} files */
function giveFiles(input, files) {
  const transfer = new DataTransfer();
  for (const { name, type, bytes } of files) transfer.items.add(new File([Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0))], name, { type }));
  input.files = transfer.files;
  announce(input, 'input', 'change');
}

/** @param {any} element */
function forceClick(element) {
  noteAction(element);
  if (native(element).click) native(element).click();
  else native(element).dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
}
