// Roles, states and accessible names, worked out from the markup as ARIA says and Playwright does.
// Chromium's own tree would not do: it leaves out what is hidden, inert or not yet drawn.

const wordSet = (/** @type {string} */ words) => new Set(words.split(/\s+/));

const ARIA_ROLES = wordSet(`alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
  complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid gridcell group heading img insertion
  link list listbox listitem log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option
  paragraph presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status
  strong subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);
const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row
  rowheader switch tab tooltip treeitem`);
const NEVER_NAMED = wordSet('caption code definition deletion emphasis generic insertion mark paragraph presentation strong subscript superscript term time');
// These have no name from their content, but lend it to an ancestor's.
const LENDS_CONTENT = new Set(['', ...NEVER_NAMED, ...wordSet('contentinfo list listitem none region rowgroup table')]);
const CAN_BE_DISABLED = wordSet(`application button checkbox columnheader combobox grid gridcell group link listbox menu menubar menuitem menuitemcheckbox
  menuitemradio option radio radiogroup row rowheader scrollbar searchbox separator slider spinbutton switch tab tablist textbox toolbar tree treegrid treeitem`);

const ROLE_OF_TAG = new Map(Object.entries({
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption', code: 'code', datalist: 'listbox',
  dd: 'definition', del: 'deletion', details: 'group', dfn: 'term', dialog: 'dialog', dt: 'term', em: 'emphasis', fieldset: 'group', figure: 'figure',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', hr: 'separator', html: 'document', ins: 'insertion',
  li: 'listitem', main: 'main', mark: 'mark', math: 'math', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group',
  option: 'option', output: 'status', p: 'paragraph', progress: 'progressbar', search: 'search', strong: 'strong', sub: 'subscript',
  sup: 'superscript', svg: 'img', table: 'table', tbody: 'rowgroup', textarea: 'textbox', tfoot: 'rowgroup', thead: 'rowgroup', time: 'time',
  tr: 'row', ul: 'list',
}));
const ROLE_OF_INPUT = new Map(Object.entries({
  button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton', radio: 'radio', range: 'slider',
  reset: 'button', search: 'searchbox', submit: 'button',
}));
const SECTIONING = ':is(article, aside, main, nav, section):not([role]), [role=article], [role=complementary], [role=main], [role=navigation], [role=region]';
const LABELLED = '[aria-label], [aria-labelledby]';
// An element that takes the focus, or that ARIA says more about, cannot be mere presentation.
const KEEPS_ROLE = `${LABELLED}, [aria-describedby], [aria-controls], [aria-current], [aria-live], [aria-owns], [tabindex],
  :is(a, area)[href], :is(button, input, select, textarea):enabled, details`;

/** @param {Element} element @param {string} name */
function attributeOf(element, name) {
  return native(element).getAttribute(name) ?? '';
}

/** @param {HTMLTableCellElement} cell */
function headerRoleOf(cell) {
  if (cell.scope) return cell.scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const neighbours = [cell.previousElementSibling, cell.nextElementSibling].filter(Boolean);
  if (!neighbours.length) return cell.closest('table')?.rows.length <= 1 ? '' : 'columnheader';
  return neighbours.some((other) => other.localName === 'td' && (other.textContent.trim() || other.children.length)) ? 'rowheader' : 'columnheader';
}

/** @param {any} element @returns {string} */
function implicitRoleOf(element) {
  const own = native(element);
  switch (own.localName) {
    case 'a':
    case 'area': return own.hasAttribute('href') ? 'link' : '';
    case 'header': return own.closest(SECTIONING) ? '' : 'banner';
    case 'footer': return own.closest(SECTIONING) ? '' : 'contentinfo';
    case 'form': return own.matches(LABELLED) ? 'form' : '';
    case 'section': return own.matches(LABELLED) ? 'region' : '';
    case 'img': return own.getAttribute('alt') === '' && !own.title && !own.matches(KEEPS_ROLE) ? 'presentation' : 'img';
    case 'input': return own.list && /^(text|search|email|tel|url)$/.test(own.type) ? 'combobox' : ROLE_OF_INPUT.get(own.type) ?? 'textbox';
    case 'select': return own.multiple || own.size > 1 ? 'listbox' : 'combobox';
    case 'td': return own.closest('table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th': return headerRoleOf(element);
    default: return ROLE_OF_TAG.get(own.localName) ?? '';
  }
}

/** '' for an element that has none. @param {Element} element @returns {string} */
function ariaRoleOf(element) {
  const own = native(element);
  const given = own.getAttribute('role')?.split(' ').find((role) => ARIA_ROLES.has(role));
  if (given) return /^(none|presentation)$/.test(given) && own.matches(KEEPS_ROLE) ? implicitRoleOf(element) : given;
  // The parts of a list or a table that is only for layout are so too.
  const whole = own.localName === 'li' ? parentOf(element) : /^t(body|head|foot|r|d|h)$/.test(own.localName) ? own.closest('table') : null;
  const inherited = whole && native(whole).matches('ul, ol, table') && ariaRoleOf(whole);
  return inherited === 'none' || inherited === 'presentation' ? inherited : implicitRoleOf(element);
}

/** A state such as "checked" or "level" as text: "true", "mixed", "2". '' where it does not apply. @param {any} element @param {string} name */
function ariaStateOf(element, name) {
  const own = native(element);
  const given = attributeOf(element, `aria-${name}`).toLowerCase();
  const flag = given === 'true' || given === 'mixed' ? given : 'false';
  switch (name) {
    case 'checked': return own.matches('input:is([type=checkbox], [type=radio])') ? (own.indeterminate ? 'mixed' : `${own.checked}`) : flag;
    case 'selected': return element instanceof HTMLOptionElement ? `${element.selected}` : flag;
    case 'expanded': return element instanceof HTMLDetailsElement ? `${element.open}` : given && flag;
    case 'level': return /^h([1-6])$/.exec(own.localName)?.[1] ?? given;
    case 'disabled': {
      const nearest = CAN_BE_DISABLED.has(ariaRoleOf(element)) && lineageOf(element).map((above) => attributeOf(above, 'aria-disabled').toLowerCase()).find(Boolean);
      return `${own.matches(':disabled') || nearest === 'true'}`;
    }
    case 'required': return own.matches(':required') ? 'true' : flag;
    case 'readonly': return own.matches('input[readonly], textarea[readonly]') ? 'true' : flag;
    case 'invalid': return own.matches(':user-invalid') ? 'true' : flag;
    default: return flag;
  }
}

/** The elements that an attribute such as aria-labelledby lists. @param {Element} element @param {string} name @returns {Element[]} */
function referencesOf(element, name) {
  const ids = attributeOf(element, name);
  const root = /** @type {Document} */ (ids && native(element).getRootNode());
  return ids ? [...new Set(ids.split(/\s+/).map((id) => root.getElementById(id)))].filter(Boolean) : [];
}

/**
 * How a name's walk came to an element. `within` is what it is inside of: the target's own
 * content, a label, or something that aria-labelledby lists.
 * @typedef {{ visited: Set<Element>, withHidden: boolean, within?: 'content' | 'label' | 'reference' }} NameWalk
 */

/** Works out names. It remembers what is hidden, so it is good until the page changes. */
class AriaReader {
  /** @type {Map<Element, boolean>} */
  removed = new Map();
  /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
  labelIndex = new Map();

  /** As element.labels, which searches the whole document for each element. @param {Element} element */
  labelsOf(element) {
    const root = /** @type {Document} */ (native(element).getRootNode());
    if (!this.labelIndex.has(root)) this.labelIndex.set(root, Map.groupBy(root.querySelectorAll('label'), (label) => label.control));
    return this.labelIndex.get(root).get(element) ?? [];
  }

  /** Whether it is hidden along with all that it holds. @param {Element | null} element @returns {boolean} */
  isRemoved(element) {
    if (!element) return false;
    if (!this.removed.has(element)) {
      const { parentElement, assignedSlot } = native(element);
      const unslotted = Boolean(native(parentElement)?.shadowRoot) && !assignedSlot;
      const hidden = unslotted || attributeOf(element, 'aria-hidden').toLowerCase() === 'true' || getComputedStyle(element).display === 'none';
      this.removed.set(element, hidden || this.isRemoved(parentOf(element)));
    }
    return this.removed.get(element);
  }

  /** Whether it is hidden from assistive technology. @param {Element} element @returns {boolean} */
  isHidden(element) {
    const own = native(element);
    if (/^(style|script|noscript|template)$/.test(own.localName)) return true;
    if (element instanceof HTMLAreaElement) return !isVisible(element);
    if (this.isRemoved(element)) return true;
    if (own.matches('slot, select option')) return false;
    if (getComputedStyle(element).display !== 'contents') return !own.checkVisibility({ visibilityProperty: true });
    return [...own.childNodes].every((child) => (child instanceof Element ? this.isHidden(child) : !boxOf(child).width));
  }

  /** @param {Element} element @param {boolean} [withHidden] */
  nameOf(element, withHidden = false) {
    return NEVER_NAMED.has(ariaRoleOf(element)) ? '' : squeeze(this.textOf(element, { visited: new Set(), withHidden }));
  }

  /** @param {Element[]} sources @param {NameWalk} walk @param {'label' | 'reference'} within */
  textOfAll(sources, walk, within) {
    const inside = (/** @type {Element} */ source) => ({ ...walk, within: walk.within === 'reference' ? walk.within : within, withHidden: walk.withHidden || this.isHidden(source) });
    return sources.map((source) => this.textOf(source, inside(source))).filter(Boolean).join(' ');
  }

  /** @param {Element} element @param {NameWalk} walk @returns {string} */
  textOf(element, walk) {
    if (walk.visited.has(element) || native(element).matches('style, script, noscript, template')) return '';
    if (!walk.withHidden && this.isHidden(element)) {
      // Playwright does not come back to it, even where aria-labelledby names it later.
      walk.visited.add(element);
      return '';
    }
    const references = referencesOf(element, 'aria-labelledby');
    const referenced = walk.within === 'reference' ? '' : this.textOfAll(references, walk, 'reference');
    if (referenced) return referenced;

    walk.visited.add(element);
    const role = ariaRoleOf(element);
    const value = walk.within && !references.includes(element) ? this.valueOf(element, role, walk) : null;
    if (value !== null) return value;
    if (attributeOf(element, 'aria-label').trim()) return attributeOf(element, 'aria-label');

    const presentational = role === 'none' || role === 'presentation';
    const fromMarkup = presentational ? null : this.markupTextOf(element, walk);
    if (fromMarkup !== null) return fromMarkup;
    const readsContent = NAMED_BY_CONTENT.has(role) || native(element).localName === 'summary' || (walk.within === 'content' ? LENDS_CONTENT.has(role) : walk.within);
    const content = readsContent ? this.contentTextOf(element, { ...walk, within: walk.within ?? 'content' }) : '';
    if (walk.within ? content : content.trim()) return content;
    return presentational ? '' : attributeOf(element, 'title');
  }

  /** A control inside another's name stands for its value. Null for any other element. @param {any} element @param {string} role @param {NameWalk} walk */
  valueOf(element, role, walk) {
    if (role === 'textbox' || role === 'searchbox') return native(element).value ?? native(element).textContent;
    if (/^(progressbar|scrollbar|slider|spinbutton|meter)$/.test(role)) return ['aria-valuetext', 'aria-valuenow', 'value'].map((name) => attributeOf(element, name)).find(Boolean) ?? '';
    if (role !== 'combobox' && role !== 'listbox') return role === 'menu' ? '' : null;
    if (element instanceof HTMLInputElement) return element.value;
    const chosen = element instanceof HTMLSelectElement ? element.selectedOptions : native(element).querySelectorAll('[role=option][aria-selected=true]');
    return [...chosen].map((option) => this.textOf(option, walk)).join(' ');
  }

  /** The name that HTML or SVG gives the element, or null where they give none. @param {any} element @param {NameWalk} walk @returns {string | null} */
  markupTextOf(element, walk) {
    const first = (/** @type {string[]} */ ...names) => names.map((name) => attributeOf(element, name)).find((text) => text.trim()) ?? '';
    if (element instanceof HTMLInputElement && /^(submit|reset|button)$/.test(element.type)) {
      return first('value') || { submit: 'Submit', reset: 'Reset' }[element.type] || first('title');
    }
    const tag = native(element).localName;
    const labels = /^(input|textarea|select|button|output|meter|progress)$|-/.test(tag) ? this.labelsOf(element) : [];
    if (labels.length) return this.textOfAll(labels, walk, 'label');
    if (tag === 'input' && element.type === 'image') return first('alt', 'title') || 'Submit';
    if (tag === 'input' && element.type === 'file') return 'Choose File';
    if (/^(input|textarea|select)$/.test(tag)) return first('title', 'placeholder');
    if (/^opt(ion|group)$/.test(tag) && first('label')) return first('label');
    if (tag === 'img' || tag === 'area') return first('alt', 'title');
    const captionTag = element instanceof SVGElement ? 'title' : tag === 'fieldset' ? 'legend' : tag === 'figure' ? 'figcaption' : tag === 'table' ? 'caption' : '';
    const caption = captionTag && childrenOf(element).find((child) => native(child).localName === captionTag);
    if (caption) return this.textOfAll([caption], walk, 'label');
    return (tag === 'table' && first('summary')) || (tag === 'a' && first('xlink:title')) || null;
  }

  /** @param {Element} element @param {NameWalk} walk */
  contentTextOf(element, walk) {
    const generated = (/** @type {string} */ pseudo) => {
      const style = getComputedStyle(element, pseudo);
      if (!style.content.includes('"') || style.display === 'none' || style.visibility === 'hidden') return '';
      const { spoken } = parseContent(style.content);
      return style.display === 'inline' ? spoken : ` ${spoken} `;
    };
    const folded = element instanceof HTMLDetailsElement && !element.open && !walk.withHidden;
    const inner = [...shownChildrenOf(element), ...referencesOf(element, 'aria-owns')].map((child) => {
      if (!(child instanceof Element)) return child instanceof Text && !folded ? child.data : '';
      const text = this.textOf(child, walk);
      return getComputedStyle(child).display === 'inline' && !(child instanceof HTMLBRElement) ? text : ` ${text} `;
    });
    return generated('::before') + inner.join('') + generated('::after');
  }
}
