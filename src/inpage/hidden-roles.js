// Roles of hidden elements. Chromium's accessibility tree leaves those out, so they are read from
// the markup: the `role` attribute, or else the usual role of the tag.

/** @type {Record<string, string>} */
const TAGS_BY_ROLE = {
  article: 'article', banner: 'header', blockquote: 'blockquote', cell: 'td', complementary: 'aside', contentinfo: 'footer',
  button: 'button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])',
  checkbox: 'input[type=checkbox]', columnheader: 'th:not([scope=row])', combobox: 'select:not([multiple]), input[list]',
  dialog: 'dialog', figure: 'figure', form: 'form', group: 'fieldset, details, optgroup', heading: 'h1, h2, h3, h4, h5, h6',
  img: 'img:not([alt=""])', image: 'img:not([alt=""])', link: 'a[href], area[href]', list: 'ul, ol, menu', listbox: 'select[multiple]',
  listitem: 'li', main: 'main', meter: 'meter', navigation: 'nav', option: 'option', paragraph: 'p', progressbar: 'progress',
  radio: 'input[type=radio]', region: 'section:is([aria-label], [aria-labelledby])', row: 'tr', rowgroup: 'thead, tbody, tfoot',
  rowheader: 'th[scope=row]', search: 'search', searchbox: 'input[type=search]', separator: 'hr', slider: 'input[type=range]',
  spinbutton: 'input[type=number]', status: 'output', table: 'table',
  textbox: 'textarea, input:is(:not([type]), [type=text], [type=email], [type=password], [type=tel], [type=url])',
};

/** @param {Element} element @param {string} role */
function hasMarkupRole(element, role) {
  const given = squeeze(element.getAttribute('role')).toLowerCase().split(' ')[0];
  return given ? given === role : Object.hasOwn(TAGS_BY_ROLE, role) && element.matches(TAGS_BY_ROLE[role]);
}

/** @param {any} element @param {string} name */
function markupState(element, name) {
  const native = { level: element.localName.match(/^h(\d)$/)?.[1], expanded: element.open }[name] ?? element[name];
  return element.getAttribute(`aria-${name}`) ?? String(native ?? false);
}

/** @param {Element} element */
function markupNames(element) {
  const labels = labelsOf(element);
  return labels.length ? labels : [contentOf(element), ...['alt', 'title', 'placeholder'].map((name) => element.getAttribute(name) ?? '')];
}

/**
 * The handles of a role's matches with the hidden ones among them, in document order.
 * @param {number[]} shown @param {{ role: string, name?: Pattern, states?: Record<string, string> }} part @param {number[] | null} from
 */
function addHiddenRoles(shown, { role, name, states }, from) {
  const known = new Set(shown);
  const scopes = new Set(scopesOf(from));
  const isHidden = (/** @type {Element} */ element) => !isVisible(element) || lineageOf(element).some((above) => above.matches('[aria-hidden=true], [inert]'));
  return allElements().filter((element) => known.has(handles.get(element)) || (
    hasMarkupRole(element, role) && isHidden(element)
    && (!from || lineageOf(element).slice(1).some((above) => scopes.has(above)))
    && (!name || markupNames(element).some((text) => matchesPattern(text, name)))
    && Object.entries(states ?? {}).every(([state, value]) => markupState(element, state) === value)
  )).map(handleOf);
}
