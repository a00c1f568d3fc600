// Lists what the page offers, each with a selector that matches it alone. Needs name.js.

const SURVEY_LIMIT = 400;
const NATIVE_CONTROLS = 'a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable]:not([contenteditable=false]), [onclick], [draggable=true]';
const ROWS = 'li, tr, article, [role=row], [role=listitem]';
const REGIONS = 'dialog, form, fieldset, nav, header, footer, aside, main, [role=dialog], [role=alertdialog], [role=navigation], [role=menu]';

/** @typedef {{ handle: number, role: string, name: string, states: string[], level?: number }} AxNode */

/** @param {any} element @param {string} role */
function verbFor(element, role) {
  if (element.matches('input[type=file]')) return 'upload';
  if (element.localName === 'select') return 'select';
  if (element.matches('input[type=checkbox], input[type=radio]') || /^(checkbox|radio|switch)$/.test(role)) return 'check';
  if (element.matches('textarea, input:not([type=button], [type=submit], [type=reset], [type=image])') || element.isContentEditable) return 'fill';
  return /^(heading|alert|status|dialog|alertdialog)$/.test(role) || isFrame(element) ? '' : 'click';
}

/** The outermost element that shows a hand, and holds no control. @param {Element} element */
function invitesClicks(element) {
  const hand = (/** @type {Element | null} */ each) => each && getComputedStyle(each).cursor === 'pointer';
  return hand(element) && !hand(shownParentOf(element)) && !element.matches('label') && !element.querySelector(NATIVE_CONTROLS);
}

/** The nearest of several like siblings. @param {Element} element */
function rowOf(element) {
  return lineageOf(element).slice(0, 7).find((above) => above.matches(ROWS) || (above !== element && above.className
    && [above.previousElementSibling, above.nextElementSibling].some((other) => other?.localName === above.localName && other.className === above.className && other.childElementCount === above.childElementCount)));
}

class Surveyor {
  /** @param {AxNode[]} nodes @param {string} testId @param {boolean} knowsAllRoles */
  constructor(nodes, testId, knowsAllRoles) {
    textCache = new Map();
    this.testId = testId;
    this.knowsAllRoles = knowsAllRoles;
    this.all = allElements();
    /** @type {Map<Element, string>} */
    this.lowerTexts = new Map();
    /** @type {Map<string, Set<Element>>} */
    this.insides = new Map();
    /** @type {Map<Element, AxNode>} */
    this.known = new Map(nodes.filter(({ handle }) => handle).map((node) => [elementsByHandle.get(node.handle).deref(), { ...node, name: plainName(node.name) }]));
    this.named = Map.groupBy(nodes, ({ role, name }) => `${role} ${plainName(name).toLowerCase()}`);
    this.fields = this.all.filter((element) => element.matches('input, textarea, select, button, meter, output, progress, [aria-label], [aria-labelledby]'));
  }

  /** @param {Element} element */
  lowerTextOf(element) {
    return this.lowerTexts.get(element) ?? this.lowerTexts.set(element, squeeze(contentOf(element)).toLowerCase()).get(element);
  }

  /** @param {string} selector @param {Element[]} scopes Its matches. */
  insideOf(selector, scopes) {
    return this.insides.get(selector) ?? this.insides.set(selector, new Set(scopes.flatMap((scope) => allElements(scope)))).get(selector);
  }

  /** The selectors that name the element for what it is, with whether each matches another element too. @param {Element} element */
  * candidates(element) {
    const { role, name } = this.known.get(element) ?? {};
    /** @param {string} selector @param {Element[]} among @param {(other: Element) => boolean} [test] */
    const offer = (selector, among, test) => ({ selector, rivals: matchAll(among, selector, test) });
    const testId = element.getAttribute(this.testId);
    if (testId) yield offer(`testid=${/^[\w-]+$/.test(testId) ? testId : quote(testId)}`, this.all, (other) => other.getAttribute(this.testId) === testId);
    if (this.knowsAllRoles && role && name && name.length <= 60) {
      const rivals = this.named.get(`${role} ${name.toLowerCase()}`).map(({ handle }) => elementsByHandle.get(handle)?.deref());
      yield { selector: `role=${role}[name=${quote(name)}]`, rivals };
    }
    const [label] = labelsOf(element);
    if (label?.length <= 60) yield offer(`label=${quote(label)}`, this.fields, (other) => labelsOf(other).includes(label));
    for (const css of ownNames(element).slice(0, -1)) yield offer(css, this.all);
    const hint = squeeze(element.getAttribute('placeholder'));
    if (hint) yield offer(`placeholder=${quote(hint)}`, matchAll(this.all, '[placeholder]'), (other) => squeeze(other.getAttribute('placeholder')) === hint);
    const text = squeeze(contentOf(element));
    const pattern = { text, op: '=' };
    const [word] = text.split(' ');
    if (text && text.length <= 40 && ownsText(element, pattern)) yield offer(`text=${quote(text)}`, this.all, (other) => contentOf(other).includes(word) && ownsText(other, pattern));
  }

  /** Selectors for what lies around the element, with everything that each one matches. @param {Element} element */
  * surroundings(element) {
    const row = rowOf(element);
    const words = row && row !== element ? allElements(row).map((inner) => squeeze(contentOf(inner))).concat(squeeze(contentOf(row))) : [];
    for (const text of [...new Set(words)].filter((each) => each && each.length <= 40).slice(0, 4)) {
      const css = row.matches('li, tr, article') ? row.localName : ownNames(row).find((name) => name[0] !== '#');
      const prefix = `${css}:has-text(${quote(text)})`;
      const lower = text.toLowerCase();
      yield { prefix, scopes: matchAll(matchAll(this.all, css), prefix, (other) => this.lowerTextOf(other).includes(lower)) };
    }
    for (const above of lineageOf(element).slice(1).filter((each) => each.matches(REGIONS) || isStableName(each.getAttribute('id'))).slice(0, 3)) {
      const css = above.matches('header, footer, main') ? above.localName : ownNames(above)[0];
      yield { prefix: css, scopes: matchAll(this.all, css) };
    }
  }

  /** @param {Element} element */
  selectorOf(element) {
    const shared = [];
    for (const candidate of this.candidates(element)) {
      if (candidate.rivals.length === 1) return candidate.selector;
      shared.push(candidate);
    }
    for (const { prefix, scopes } of shared.length ? this.surroundings(element) : []) {
      const inside = this.insideOf(prefix, scopes);
      const alone = inside.has(element) && shared.find(({ rivals }) => !rivals.some((other) => other !== element && (!other || inside.has(other))));
      if (alone) return `${prefix} >> ${alone.selector}`;
    }
    return cssPath(element, this.all);
  }

  /** @param {any} element */
  describe(element) {
    const { role = '', name, states = [], level } = this.known.get(element) ?? {};
    const verb = verbFor(element, role);
    const row = rowOf(element);
    const region = lineageOf(element).slice(1).find((above) => above.matches(REGIONS));
    const heading = region?.matches('dialog, form, fieldset, [role$=dialog]') && region.querySelector('legend, h1, h2, h3');
    const given = (/** @type {string} */ attribute) => element.getAttribute(attribute) || undefined;
    return {
      handle: handleOf(element), selector: this.selectorOf(element), role, tag: element.localName, verb, states, level,
      name: clip(name || labelsOf(element)[0] || (verb === 'fill' || verb === 'select' ? '' : visibleText(element) || squeeze(contentOf(element))), 200),
      id: given('id'), testId: given(this.testId), classes: given('class'), field: given('name'), type: given('type'), placeholder: given('placeholder'), href: given('href'),
      value: (verb === 'fill' || verb === 'select') && element.type !== 'password' ? clip(element.value ?? visibleText(element), 200) || undefined : undefined,
      options: verb === 'select' ? [...element.options].slice(0, 50).map(({ label }) => squeeze(label)) : undefined,
      within: clip((row && row !== element && visibleText(row)) || region?.getAttribute('aria-label') || (heading ? visibleText(heading) : region?.localName) || '', 80) || undefined,
      row: row ? `${handleOf(parentOf(row))}` : undefined,
      rowIndex: row ? Array.prototype.indexOf.call(row.parentNode.childNodes, row) : undefined,
      hidden: !isVisible(element) || undefined,
    };
  }
}

/** What the markup says, where there is no accessibility tree. @returns {AxNode[]} */
function guessNodes() {
  return allElements().filter((element) => element.matches('h1, h2, h3, h4, a[href], [role=alert], [role=button], [role=tab]')).map((element) => ({
    handle: handleOf(element), name: '', states: /** @type {string[]} */ ([]), level: Number(element.localName[1]) || undefined,
    role: element.getAttribute('role') ?? (element.localName === 'a' ? 'link' : 'heading'),
  }));
}

/** @param {AxNode[] | null} nodes @param {number[] | null} from @param {boolean} withHidden @param {string} testId */
function survey(nodes, from, withHidden, testId) {
  const surveyor = new Surveyor(nodes ?? guessNodes(), testId, Boolean(nodes));
  const scopes = from && scopesOf(from);
  const modal = document.querySelector('dialog:modal');
  const items = surveyor.all.filter((element) => {
    if (scopes && !lineageOf(element).some((above) => scopes.includes(above))) return false;
    const role = surveyor.known.get(element)?.role;
    const plain = role === undefined && !element.matches(NATIVE_CONTROLS) && !isFrame(element);
    if (plain && !invitesClicks(element)) return false;
    if (element.localName === 'option' || (/^(alert|status)$/.test(role) && !visibleText(element))) return false;
    const usable = isVisible(element) && (!modal || lineageOf(element).includes(modal));
    return usable || (withHidden && !plain) || element.matches('input[type=file]');
  });
  // What can be seen comes first when there is too much.
  const kept = new Set([...new Set([...items.filter(isVisible), ...items])].slice(0, SURVEY_LIMIT));
  return items.filter((element) => kept.has(element)).map((element) => surveyor.describe(element));
}

/** @param {Element} element @param {AxNode} node @param {string} testId */
function surveyOne(element, node, testId) {
  return new Surveyor([node], testId, false).describe(element);
}
