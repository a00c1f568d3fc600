// What a page is made of, and how its forms could be filled, for `map`. Needs name.js.

const FORMS_MAPPED = 20;
const FIELDS_MAPPED = 100;

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} MappedField */

/** @type {Record<string, string>} */
const SAMPLES_BY_TYPE = {
  email: 'test@example.com',
  password: 'Sample-passw0rd',
  tel: '5550100123',
  url: 'https://example.com/',
  number: '1',
  search: 'test',
  date: '2030-01-15',
  time: '12:00',
  'datetime-local': '2030-01-15T12:00',
  month: '2030-01',
  week: '2030-W03',
};

/** @type {[RegExp, string][]} */
const SAMPLES_BY_NAME = [
  [/e-?mail/, SAMPLES_BY_TYPE.email],
  [/phone|mobile|\btel\b/, SAMPLES_BY_TYPE.tel],
  [/url|website/, SAMPLES_BY_TYPE.url],
  [/zip|post(al)?.?code/, '12345'],
  [/user|login|handle/, 'testuser'],
  [/(full|your).?name|^name\b/, 'Test User'],
  [/address|street/, '1 Test Street'],
  [/message|comment|description/, 'A test message.'],
];

/** A form's fields hide its members: form.action is the input named "action". @param {Element} element @param {string} name */
function ownAttribute(element, name) {
  return Element.prototype.getAttribute.call(element, name);
}

/** Anything unusual is escaped, since {{…}} would be read as a placeholder. @param {string} name @param {string} value */
function attributeSelector(name, value) {
  return `[${name}="${value.replace(/[^\p{L}\p{N} _.:/@[\]-]/gu, (letter) => `\\${letter.codePointAt(0)?.toString(16)} `)}"]`;
}

/** The plainest selector that matches this visible control and no other. @param {Element} element @param {Element[]} controls @param {string} scope */
function controlSelector(element, controls, scope) {
  const tag = element.localName;
  const has = (/** @type {string} */ name) => {
    const value = element.getAttribute(name);
    return value ? attributeSelector(name, value) : '';
  };
  const submits = element.getAttribute('type') === 'submit' && `${tag}[type=submit]`;
  const named = has('name') && `${tag}${has('name')}`;
  const own = [submits, named, /^[a-z][a-z_-]*$/i.test(element.id) && `#${element.id}`, named && named + has('value')];
  const scoped = scope ? [submits, named, tag].map((selector) => selector && `${scope} ${selector}`) : [];
  for (const selector of [...own, ...scoped]) {
    if (selector && element.matches(selector) && !controls.some((other) => other !== element && other.matches(selector))) return selector;
  }
  return cssPath(element);
}

/** A value that the field's own constraints accept, if there is one among a few. @param {HTMLInputElement | HTMLTextAreaElement} field */
function sampleFor(field) {
  const hints = `${field.name} ${field.id} ${field.autocomplete}`.trim().toLowerCase();
  const usual = SAMPLES_BY_TYPE[field.type] ?? SAMPLES_BY_NAME.find(([pattern]) => pattern.test(hints))?.[1] ?? 'test';
  const trial = document.createElement('input');
  for (const name of ['type', 'pattern', 'min', 'max', 'step']) {
    if (field.hasAttribute(name)) trial.setAttribute(name, field.getAttribute(name) ?? '');
  }
  const others = [trial.min, trial.max, ...[3, 4, 5, 6, 10, 16].map((length) => '1234567890123456'.slice(0, length)), 'test', 'TEST'];
  const fitted = [usual, ...others.filter(Boolean)].map((value) => value.padEnd(Math.min(field.minLength, 500), value).slice(0, field.maxLength > 0 ? field.maxLength : undefined));
  return fitted.find((value) => {
    trial.value = value;
    return trial.value === value && trial.validity.valid;
  }) ?? usual;
}

/** The step that gives an empty field a value, as [verb, value?]. @param {MappedField} field @param {MappedField[]} fields */
function fillingFor(field, fields) {
  if (field instanceof HTMLSelectElement) {
    const option = [...field.options].find(({ value, disabled }) => value.trim() && !disabled && !/\{\{|\n/.test(value));
    return field.validity.valueMissing && option ? ['select', option.value] : null;
  }
  if (field.type === 'checkbox') return field.validity.valueMissing ? ['check'] : null;
  if (field.type === 'radio') return field.validity.valueMissing && fields.find(({ name }) => name === field.name) === field ? ['check'] : null;
  const takesText = field.type in SAMPLES_BY_TYPE || field.type === 'text' || field.type === 'textarea';
  // A value that is there already may be the account's own name or address.
  return takesText && !field.readOnly && !field.value ? ['fill', sampleFor(field)] : null;
}

/** Not one that traps robots, out of sight or of the tab order. @param {Element} control */
function isOfferedControl(control) {
  const box = control.getBoundingClientRect();
  return isVisible(control) && box.right + scrollX > 0 && box.bottom + scrollY > 0 && !control.closest('[aria-hidden=true], [inert]');
}

/** @param {HTMLFormElement} form @param {(MappedField | HTMLButtonElement)[]} controls The page's. */
function describeForm(form, controls) {
  const own = controls.filter((control) => control.form === form && control.type !== 'hidden');
  const fields = /** @type {MappedField[]} */ (own.filter(({ type }) => !/^(submit|button|reset|image)$/.test(type))).slice(0, FIELDS_MAPPED);
  const buttons = own.filter((control) => /^(submit|image)$/.test(control.type) && isOfferedControl(control));
  // The first may be "Close issue", beside the "Comment" that the fields are for.
  const weight = (/** @type {typeof own[0]} */ { className, name }) => (/primary|default/.test(className) ? 2 : 0) + (name ? 0 : 1);
  const [submit] = buttons.sort((one, other) => weight(other) - weight(one));
  const [id, action] = [ownAttribute(form, 'id'), ownAttribute(form, 'action')];
  const scope = id ? `form${attributeSelector('id', id)}` : action && !action.includes('?') ? `form${attributeSelector('action', action)}` : '';
  const select = (/** @type {Element} */ control) => controlSelector(control, controls, scope);

  // Beside named fields, one with no name is a widget's own, such as the filter of a list.
  const namesMatter = fields.some(({ name }) => name);
  const offered = fields.filter((field) => isOfferedControl(field) && !field.matches(':disabled') && (field.name || field.required || !namesMatter));
  const fillings = offered.flatMap((field) => {
    const [verb, ...value] = fillingFor(field, offered) ?? [];
    return verb ? [{ field, verb, step: [`${verb}:${select(field)}`, ...value].join('=') }] : [];
  });
  // With no button, a browser submits on Enter only where there is one line to type in.
  const lines = fillings.filter(({ field, verb }) => verb === 'fill' && field instanceof HTMLInputElement);
  const last = submit ? [`click:${select(submit)}`] : lines.length === 1 ? [`press:${select(lines[0].field)}=Enter`] : [];
  const within = (/** @type {string} */ selector) => Element.prototype.closest.call(form, selector);
  return {
    action,
    method: (ownAttribute(form, 'method') ?? 'get').toLowerCase(),
    fields: fields.map(({ name, id, type, localName, required }) => ({ name: name || id, type, tag: localName, required })),
    submitText: (submit && squeeze(submit.textContent || submit.getAttribute('value') || '').slice(0, 120)) || null,
    prefilled: fields.some(({ type, value }) => /^(text|email)$/.test(type) && value !== ''),
    siteWide: Boolean(within('header, nav, footer, aside') && !within('main')),
    steps: fillings.some(({ verb }) => verb === 'fill') ? [...fillings.map(({ step }) => step), ...last] : [],
  };
}

function mapPage() {
  const elements = [...allElements(document)];
  const all = (/** @type {string} */ selector) => elements.filter((element) => Element.prototype.matches.call(element, selector));
  const shown = (/** @type {string} */ selector) => all(selector).filter((element) => isVisible(element));
  const controls = /** @type {MappedField[]} */ (all('input, select, textarea, button'));
  const [h1] = shown('h1');
  return {
    hasHeader: shown('header').length > 0,
    hasFooter: shown('footer').length > 0,
    hasMain: shown('main').length > 0,
    hasNav: shown('nav').length > 0,
    h1: h1 ? squeeze(h1.textContent ?? '').slice(0, 200) : null,
    headingCount: all('h1, h2, h3, h4, h5, h6').length,
    forms: /** @type {HTMLFormElement[]} */ (all('form')).slice(0, FORMS_MAPPED).map((form) => describeForm(form, controls)),
    imageCount: all('img').length,
    cardLinkCount: shown('main a[href^="/"]:has(img)').length,
    passwordFields: shown('input[type=password]').length,
    searchInputs: shown('input[type=search], input[name=q], input[name=query], input[name=s]').length,
    attrCount: all('[data-attr-name]').length,
  };
}
