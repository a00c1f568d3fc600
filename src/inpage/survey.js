// Lists what the page offers, each with a selector that matches it alone. Needs name.js.

const SURVEY_LIMIT = 400;
const HANDLE_SIZE = 24;
const NATIVE_CONTROLS = 'a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable]:not([contenteditable=false]), [onclick], [draggable=true]';
const ROWS = 'li, tr, article, [role=row], [role=listitem]';
const REGIONS = 'dialog, form, fieldset, nav, header, footer, aside, main, [role=dialog], [role=alertdialog], [role=navigation], [role=menu]';

const LISTED_ROLES = wordSet(`alert alertdialog button checkbox combobox dialog heading link listbox menuitem menuitemcheckbox menuitemradio option
  radio searchbox slider spinbutton status switch tab textbox treeitem`);
const STATES = ['checked', 'disabled', 'expanded', 'pressed', 'selected', 'required', 'invalid', 'readonly'];

/** @param {Element} element @param {string} role */
function verbFor(element, role) {
  const own = /** @type {HTMLInputElement} */ (native(element));
  if (own.matches('input[type=file]')) return 'upload';
  if (own.localName === 'select') return 'select';
  if (own.matches('input[type=checkbox], input[type=radio]') || /^(checkbox|radio|switch)$/.test(role)) return 'check';
  const isField = own.matches('textarea, input:not([type=button], [type=submit], [type=reset], [type=image])');
  if (isField ? !own.readOnly : own.isContentEditable || /** @type {any} */ (own).editContext) return 'fill';
  if (role === 'combobox') return 'select';
  if (/^(heading|alert|status|dialog|alertdialog|listbox)$/.test(role) || isFrame(element)) return '';
  return !role && invitesDrags(element) ? 'drag' : 'click';
}

/** The outermost element that shows a hand, and holds no control. @param {Element} element */
function invitesClicks(element) {
  const hand = (/** @type {Element | null} */ each) => each && getComputedStyle(each).cursor === 'pointer';
  return hand(element) && !hand(shownParentOf(element)) && !native(element).closest('label') && !native(element).querySelector(NATIVE_CONTROLS);
}

/** What the cursor marks as a thing to move, or as a spot to draw from. @param {Element} element */
function invitesDrags(element) {
  if (attributeOf(element, 'draggable') === 'true') return true;
  const { cursor } = getComputedStyle(element);
  if (!/^(move|grab|all-scroll|crosshair)$/.test(cursor)) return false;
  const parent = shownParentOf(element);
  if (!parent || getComputedStyle(parent).cursor !== cursor) return true;
  // The ports of a diagram may have the same crosshair as its canvas.
  const { width, height } = boxOf(element);
  return cursor === 'crosshair' && element instanceof SVGGeometryElement && Math.max(width, height) <= HANDLE_SIZE;
}

/** A code editor hides its input, so steps name the outermost box that it fills. Any other element names itself. @param {Element} element */
function standInOf(element) {
  if (!isEditorInput(element) || attributeOf(element, 'aria-hidden') === 'true' || (isVisible(element) && !isSlit(boxOf(element)))) return element;
  const around = lineageOf(element).slice(1).filter((above) => !native(above).matches('body, html') && isVisible(above) && !isSlit(boxOf(above)));
  if (!around.length || !native(element).checkVisibility()) return element;
  const { width, height } = boxOf(around[0]);
  return around.findLast((above) => Math.abs(boxOf(above).width - width) + Math.abs(boxOf(above).height - height) <= 8);
}

/** The nearest of several like siblings. @param {Element} element */
function rowOf(element) {
  const lineage = lineageOf(element).slice(0, 7);
  return lineage[lineage.map(native).findIndex((above, depth) => above.matches(ROWS) || (depth > 0 && above.className
    && [above.previousElementSibling, above.nextElementSibling].map(native).some((other) =>
      other?.localName === above.localName && other.className === above.className && other.childElementCount === above.childElementCount)))];
}

/** The heading over the element's cell in a table or a grid, or ''. @param {Element} element */
function columnOf(element) {
  const cell = native(element).closest('td, [role=cell], [role=gridcell]');
  const rowAround = (/** @type {Element | null | undefined} */ inner) => inner?.closest('tr, [role=row]');
  const headings = cell?.closest('table, [role=table], [role=grid], [role=treegrid]')?.querySelectorAll('thead :is(th, td), tr:first-child > th:not([scope=row]), [role=columnheader]');
  if (!cell || !headings) return '';
  // Going by position also suits spans, and grids whose heading is laid out apart from their rows.
  const { left, width } = boxOf(cell);
  const isOver = (/** @type {Element} */ heading) => boxOf(heading).left <= left + width / 2 && left + width / 2 < boxOf(heading).left + boxOf(heading).width;
  const heading = [...headings].findLast((each) => rowAround(each) !== rowAround(cell) && isOver(each));
  return heading ? visibleText(heading) : '';
}

/** The text of a <label> that stands just before the field or its wrapper but is tied to no control, or ''. @param {Element} element */
function looseLabelOf(element) {
  const before = lineageOf(element).slice(0, 3).map((above) => native(above).previousElementSibling);
  const label = before.find((each) => each instanceof HTMLLabelElement && !each.control);
  return label && native(label.nextElementSibling).querySelectorAll('input:not([type=hidden]), select, textarea').length < 2 ? visibleText(label) : '';
}

/** Says which elements a person could use now. */
class Usability {
  sight = new Sight();
  isInert = inertTest();
  // What is under a layer that takes the pointer all over the window, such as a dialog's backdrop, cannot be used.
  backdrop = stackAt(innerWidth / 2, innerHeight / 2).find((element) => fillsWindow(element) && !lineageOf(element).some(isDevOverlay));

  /** @param {Element} element @param {string} verb */
  allows(element, verb) {
    // A checkbox that is hidden outright is checked through its label, and a file input needs no showing.
    const [label] = verb === 'check' && !isVisible(element) ? ariaReader.labelsOf(element) : [];
    const shown = label ?? standInOf(element);
    if (verb !== 'upload' && this.sight.concealerOf(shown)) return false;
    if (this.isInert(element) || (this.backdrop && isPaintedUnder(element, this.backdrop))) return false;
    const byPointer = /^(click|drag)$/.test(verb) && ariaStateOf(element, 'disabled') !== 'true';
    return !byPointer || [element, ...childrenOf(element)].some((each) => getComputedStyle(each).pointerEvents !== 'none');
  }

  /** Whether something that scrolls along with it, such as an open menu, lies all over it. @param {Element} element */
  isOverlaid(element) {
    const { left, top, width, height } = boxOf(element);
    const own = lineageOf(element);
    const isPinned = (/** @type {Element} */ each) => /fixed|sticky/.test(getComputedStyle(each).position);
    return [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]].every(([across, down]) => {
      const stack = stackAt(left + width * across, top + height * down);
      const over = lineageOf(stack[0] ?? null).filter((above) => !own.includes(above));
      if (!stack.includes(element) || !over.length || lineageOf(stack[0]).includes(element) || over.some(isDevOverlay)) return false;
      // A page can be scrolled clear of a bar, but a popup stays by what opened it.
      return own.some(isPinned) || !over.some(isPinned) || over.some((above) => native(above).matches('[role=menu], [role=listbox], [role=dialog], :popover-open'));
    });
  }
}

class Surveyor {
  /** @param {string} testId */
  constructor(testId) {
    startQuery();
    this.testId = testId;
    this.all = elementsBelow(document);
    /** @type {Map<Element, string>} */
    this.lowerTexts = new Map();
    /** @type {Map<string, Set<Element>>} */
    this.insides = new Map();
    /** @type {Map<string, Map<string, Element[]>>} */
    this.namesakes = new Map();
    this.byRole = Map.groupBy(this.all, ariaRoleOf);
    this.fields = matchAll(this.all, 'input, textarea, select, button, meter, output, progress, [aria-label], [aria-labelledby]');
  }

  /** What `role=ROLE[name="NAME"]` matches. @param {string} role @param {string} name */
  named(role, name) {
    if (!this.namesakes.has(role)) {
      const exposed = this.byRole.get(role).filter((element) => !ariaReader.isHidden(element));
      this.namesakes.set(role, Map.groupBy(exposed, (element) => squeeze(withoutIcons(ariaReader.nameOf(element)))));
    }
    return this.namesakes.get(role).get(name) ?? [];
  }

  /** The role is '' unless it is a listed one. @param {Element} element */
  identify(element) {
    const role = ariaRoleOf(element);
    return { role: LISTED_ROLES.has(role) ? role : '', name: squeeze(withoutIcons(ariaReader.nameOf(element))) };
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
    const { role, name } = this.identify(element);
    /** @param {string} selector @param {Element[]} among @param {(other: Element) => boolean} [test] */
    const offer = (selector, among, test) => ({ selector, rivals: matchAll(among, selector, test) });
    const testId = attributeOf(element, this.testId);
    if (testId) yield offer(`testid=${/^[\w-]+$/.test(testId) ? testId : quote(testId)}`, this.all, (other) => attributeOf(other, this.testId) === testId);
    if (role && name && name.length <= 60) yield { selector: `role=${role}[name=${quote(name)}]`, rivals: this.named(role, name) };
    const [label] = labelsOf(element);
    if (label?.length <= 60) yield offer(`label=${quote(label)}`, this.fields, (other) => labelsOf(other).includes(label));
    for (const css of ownNames(element).slice(0, -1)) yield offer(css, this.all);
    for (const attribute of ['placeholder', 'title']) {
      const hint = squeeze(attributeOf(element, attribute));
      if (hint && hint.length <= 60) yield offer(`${attribute}=${quote(hint)}`, matchAll(this.all, `[${attribute}]`), (other) => squeeze(attributeOf(other, attribute)) === hint);
    }
    const text = squeeze(contentOf(element));
    const pattern = { text, op: '=' };
    const [word] = text.split(' ');
    if (text && text.length <= 40 && matchesTextEngine(element, pattern)) {
      yield offer(`text=${quote(text)}`, this.all, (other) => this.lowerTextOf(other).includes(word.toLowerCase()) && matchesTextEngine(other, pattern));
    } else if (text && text.length <= 40) {
      const [css] = ownNames(element);
      yield offer(`${css}:has-text(${quote(text)})`, matchAll(this.all, css), (other) => this.lowerTextOf(other).includes(text.toLowerCase()));
    }
    if (role && !ariaReader.isHidden(element)) yield offer(`role=${role}`, this.byRole.get(role), (other) => !ariaReader.isHidden(other));
  }

  /** Selectors for what lies around the element, with everything that each one matches. @param {Element} element */
  * surroundings(element) {
    const row = rowOf(element);
    const words = row && row !== element ? allElements(row).map((inner) => squeeze(contentOf(inner))).concat(squeeze(contentOf(row))) : [];
    for (const text of [...new Set(words)].filter((each) => each && each.length <= 40).slice(0, 4)) {
      const css = native(row).matches('li, tr, article') ? row.localName : native(row).matches('[role=row]') ? '[role=row]' : ownNames(row).find((name) => name[0] !== '#');
      const prefix = `${css}:has-text(${quote(text)})`;
      const lower = text.toLowerCase();
      const scopes = matchAll(matchAll(this.all, css), prefix, (other) => this.lowerTextOf(other).includes(lower));
      yield { prefix, scopes };
      // "Row 1" is a part of "Row 10" too.
      const whole = `${css}:has(:text-is(${quote(text)}))`;
      const holdsWhole = (/** @type {Element} */ other) => allElements(other).some((inner) => matchesTextEngine(inner, { text, op: '=' }));
      yield { prefix: whole, scopes: matchAll(scopes, whole, holdsWhole) };
    }
    for (const above of lineageOf(element).slice(1).filter((each) => native(each).matches(REGIONS) || isLastingName(native(each).id)).slice(0, 3)) {
      const css = native(above).matches('header, footer, main') ? above.localName : native(above).matches('[role=dialog]') ? '[role=dialog]' : ownNames(above)[0];
      yield { prefix: css, scopes: matchAll(this.all, css) };
    }
  }

  /** @param {Element} element */
  selectorOf(element) {
    const shared = [];
    for (const candidate of this.candidates(element)) {
      if (!candidate.rivals.includes(element)) continue;
      if (candidate.rivals.length === 1) return candidate.selector;
      shared.push(candidate);
    }
    for (const { prefix, scopes } of shared.length ? this.surroundings(element) : []) {
      const inside = this.insideOf(prefix, scopes);
      const alone = inside.has(element) && shared.find(({ rivals }) => !rivals.some((other) => other !== element && inside.has(other)));
      if (alone) return `${prefix} >> ${alone.selector}`;
    }
    return cssPath(element, this.all, isLastingName);
  }

  /** @param {Element} element @param {boolean} hidden */
  describe(element, hidden) {
    const own = /** @type {any} */ (native(element));
    const { role, name } = this.identify(element);
    const verb = verbFor(element, role);
    const row = rowOf(element);
    const region = native(lineageOf(element).slice(1).find((above) => native(above).matches(REGIONS)));
    const heading = region?.matches('dialog, form, fieldset, [role$=dialog]') && region.querySelector('legend, h1, h2, h3');
    const given = (/** @type {string} */ attribute) => own.getAttribute(attribute) || undefined;
    const holdsValue = verb === 'fill' || verb === 'select' || own.matches('input:read-only:not([type]), input[readonly], textarea');
    return {
      handle: handleOf(element), selector: this.selectorOf(standInOf(element)), role, tag: own.localName, verb,
      states: STATES.filter((state) => ariaStateOf(element, state) === 'true'),
      level: role === 'heading' ? Number(ariaStateOf(element, 'level')) || 2 : undefined,
      name: clip(name || labelsOf(element)[0] || (holdsValue ? looseLabelOf(element) : visibleText(element) || squeeze(contentOf(element))), 200),
      id: given('id'), testId: given(this.testId), classes: given('class'), field: given('name'), type: given('type'), placeholder: given('placeholder'), href: given('href'),
      value: holdsValue && own.type !== 'password' ? clip(own.matches('input, textarea, select') ? own.value : visibleText(element), 200) || undefined : undefined,
      options: element instanceof HTMLSelectElement ? [...element.options].slice(0, 50).map(({ label }) => squeeze(label)) : undefined,
      within: clip((row && row !== element && visibleText(row)) || region?.getAttribute('aria-label') || (heading ? visibleText(heading) : region?.localName) || '', 80) || undefined,
      column: (verb !== 'click' || !name) && clip(columnOf(element), 40) || undefined,
      row: row ? `${handleOf(parentOf(row))}` : undefined,
      rowIndex: row ? Array.prototype.indexOf.call(native(native(row).parentNode).childNodes, row) : undefined,
      hidden: hidden || undefined,
    };
  }
}

/**
 * How far down a list each element is: the greatest number of like siblings that come before it or
 * before one of its ancestors, counting only those that hold one of the elements. `row` is that sibling.
 * @param {Element[]} elements In document order. @returns {Map<Element, { depth: number, row?: Element }>}
 */
function placeInLists(elements) {
  /** @type {Map<Element, { depth: number, row?: Element }>} */
  const places = new Map([[null, { depth: 0 }]]);
  /** @type {Map<Element, Map<string, number>>} */
  const counts = new Map();
  /** @param {Element | null} element @returns {{ depth: number, row?: Element }} */
  const placeOf = (element) => {
    if (places.has(element)) return places.get(element);
    const parent = parentOf(element);
    const kinds = counts.get(parent) ?? counts.set(parent, new Map()).get(parent);
    const kind = `${native(element).localName} ${native(element).classList[0]}`;
    const depth = kinds.get(kind) ?? 0;
    kinds.set(kind, depth + 1);
    const outer = placeOf(parent);
    return places.set(element, depth > outer.depth ? { depth, row: element } : outer).get(element);
  };
  return new Map(elements.map((element) => [element, placeOf(element)]));
}

/** Whether its markup says that it is something to list, whatever its cursor. @param {Element} element */
function isMarkedUp(element) {
  return (LISTED_ROLES.has(ariaRoleOf(element)) && !ariaReader.isHidden(element)) || native(element).matches(NATIVE_CONTROLS) || isFrame(element);
}

/** @param {number[] | null} from @param {boolean} withHidden @param {string} testId */
function survey(from, withHidden, testId) {
  const surveyor = new Surveyor(testId);
  const usability = new Usability();
  const scopes = from && new Set(scopesOf(from));
  const offered = appElements().filter((element) => !(element instanceof HTMLOptionElement)
    && (!scopes || lineageOf(element).some((above) => scopes.has(above)))
    && (isMarkedUp(element) || invitesClicks(element) || invitesDrags(element))
    && !(/^(alert|status)$/.test(ariaRoleOf(element)) && !visibleText(element)));

  // When there is too much, the longest lists lose their ends, so that what follows them is kept.
  const places = placeInLists(offered);
  const levels = [...Map.groupBy(offered, (element) => places.get(element).depth)].sort(([one], [other]) => one - other);
  /** @type {Set<Element>} */
  const usable = new Set();
  /** @type {Set<Element>} */
  const unusable = new Set();
  for (const [, level] of levels) {
    if (usable.size >= SURVEY_LIMIT) break;
    // A level is finished if it can be, since half of a row would not look like the rows before it.
    for (const element of level) {
      if (usable.size >= 2 * SURVEY_LIMIT) break;
      const verb = verbFor(element, ariaRoleOf(element));
      const works = usability.allows(element, verb) && !(/^(click|drag)$/.test(verb) && usability.isOverlaid(element));
      (works ? usable : unusable).add(element);
    }
  }
  const hidden = new Set(withHidden ? [...unusable].filter(isMarkedUp).slice(0, Math.max(SURVEY_LIMIT - usable.size, 0)) : []);

  /** @type {(ReturnType<Surveyor['describe']> & { rowsLeftOut?: number })[]} */
  const items = [];
  const rowsLeftOut = new Set();
  for (const element of offered) {
    const { row } = places.get(element);
    if (usable.has(element) || hidden.has(element)) {
      items.push(surveyor.describe(element, hidden.has(element)));
    } else if (!unusable.has(element) && !rowsLeftOut.has(row) && items.length && isVisible(element)) {
      rowsLeftOut.add(row);
      items.at(-1).rowsLeftOut = (items.at(-1).rowsLeftOut ?? 0) + 1;
    }
  }
  return items;
}

/** @param {Element} element @param {string} testId */
function surveyOne(element, testId) {
  return new Surveyor(testId).describe(element, !isVisible(element));
}
