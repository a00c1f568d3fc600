// What a page is made of, and how its forms could be filled, for `map`. Needs name.js and samples.js.

const FORMS_MAPPED = 20;
const FIELDS_MAPPED = 100;

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} MappedField */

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
