// What could be done next on a page, as steps. Needs name.js, survey.js, samples.js and links.js.
/* exported listOffers, findPhrases, showChange */

const CONTROLS_OFFERED = 250;
const ALIKE_OFFERED = 3;
const OPTIONS_TRIED = 4;
const FIELDS_FILLED = 30;
const REVEALERS = 'summary, [role=tab]:not([aria-selected=true]), [aria-expanded=false], [aria-haspopup]:not([aria-expanded=true]), [popovertarget], [commandfor]';
const SUBMITTERS = 'button:not([type=button], [type=reset]), input[type=submit], input[type=image]';

/**
 * @typedef {{ index: number, tag: string, events: string[], code: string, keys: string[], components: string[], given: string, file?: string }} Listening
 * @typedef {{ elements?: Listening[], page?: { events: string[], code: string, keys: string[] } }} Listeners
 * @typedef {{ css: string, verb: string }} RuleSelector
 */

/** The texts of the page when it was last surveyed. @type {Set<string> | null} */
let earlierTexts = null;

/** @param {Listeners | null} listeners @returns {Map<Element, Listening>} */
function matchListeners(listeners) {
  const all = document.querySelectorAll('*');
  return new Map((listeners?.elements ?? []).filter(({ index, tag }) => all[index]?.localName === tag).map((each) => [all[each.index], each]));
}

/** A CSS module gives each class a longer name. @param {string} css */
function findStyled(css) {
  for (const form of [css, css.replace(/\.([A-Za-z_][\w-]*)/g, '[class*="$1"]')]) {
    try {
      const found = [...document.querySelectorAll(form)].find((element) => isVisible(element));
      if (found) return found;
    } catch {
      // A preprocessor's own syntax is no selector.
    }
  }
  return null;
}

class Offers {
  /** @param {Listeners | null} listeners @param {string} testId */
  constructor(listeners, testId) {
    this.surveyor = new Surveyor(testId);
    this.usability = new Usability();
    this.listening = matchListeners(listeners);
    /** @type {Map<Element, string>} */
    this.selectors = new Map();
    /** @type {Map<string, number>} */
    this.counts = new Map();
    /** @type {object[]} */
    this.list = [];
    this.controls = appElements().filter((element) => this.isControl(element));
    this.fields = this.controls.filter((element) => /^(fill|select|check)$/.test(this.verbOf(element)));
  }

  /** @param {Element} element */
  verbOf(element) {
    return verbFor(element, ariaRoleOf(element));
  }

  /** @param {Element} element */
  isControl(element) {
    const own = native(element);
    if (own.matches('html, body, form, option, :disabled, [aria-disabled=true]')) return false;
    const listens = Boolean(this.listening.get(element)?.events.length);
    const verb = this.verbOf(element);
    if (!listens && !(verb && (own.matches(NATIVE_CONTROLS) || LISTED_ROLES.has(ariaRoleOf(element)) || invitesClicks(element)))) return false;
    return isOfferedControl(own) && this.usability.allows(element, verb || 'click') && !this.usability.isOverlaid(element);
  }

  /** @param {Element} element */
  selectorOf(element) {
    return this.selectors.get(element) ?? this.selectors.set(element, this.surveyor.selectorOf(standInOf(element))).get(element);
  }

  /** @param {string} key */
  count(key) {
    return this.counts.set(key, (this.counts.get(key) ?? -1) + 1).get(key);
  }

  /**
   * @param {Element} element
   * @param {string} kind style, reveal, form, act, other or link; features/verify/worth.c says what each is worth
   * @param {string} way Tells this offer from the element's others.
   * @param {() => string[]} makeSteps
   * @param {Element[]} [helpers] The form and fields that it uses too.
   */
  add(element, kind, way, makeSteps, helpers = []) {
    const own = native(element);
    const label = clip(this.surveyor.identify(element).name || labelsOf(element)[0] || (own.matches('select') ? '' : squeeze(contentOf(element))), 60);
    const names = ['id', 'name', 'placeholder', 'formaction', this.surveyor.testId].map((name) => own.getAttribute(name) ?? '');
    const heard = [element, ...helpers].map((each) => this.listening.get(each)).filter(Boolean);
    const look = [way, own.localName, own.getAttribute('type'), own.classList[0]].join(' ');
    const identity = `${look} ${label} ${names[1]}`.replace(/\d+/g, '0');
    // The controls of a list's rows differ only in their records, so a few stand for all.
    const twins = this.count(identity);
    const rank = rowOf(element) && !own.matches('[role^=menuitem], [role=tab]') ? this.count(`row ${look} ${names[1]} ${heard[0]?.code}`) : twins;
    if (twins >= ALIKE_OFFERED || this.list.length >= CONTROLS_OFFERED) return;
    const steps = makeSteps();
    if (!steps.length || steps.some((step) => step.includes('{{'))) return;
    this.list.push({
      key: `${identity} ${twins}`, kind, rank, label, steps,
      url: element instanceof HTMLAnchorElement && way === 'click' && element.origin === location.origin && !/^#?$/.test(element.getAttribute('href') ?? '') ? element.href : undefined,
      asksFirst: own.matches('[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*="confirm("]'),
      names: [...names, ...own.classList, ...helpers.map((each) => native(each).getAttribute('action') ?? '')].map((name) => name.replace(/^\?\//, '')).filter(Boolean).slice(0, 8),
      code: heard.map(({ code, given }) => `${code} ${given}`).join('\n'),
      components: heard[0]?.components ?? [], file: heard[0]?.file,
      isButton: own.matches('button, [role=button]'),
      isSiteWide: Boolean(own.closest('header, nav, footer, aside') && !own.closest('main')),
    });
  }

  /** The options that could be chosen in place of the current one. @param {HTMLSelectElement} select */
  otherOptions(select) {
    return [...select.options].filter(({ value, disabled, selected }) => value.trim() && !disabled && !selected && !/[,\n]/.test(value));
  }

  /** With `all`, it also changes what is optional or has a value already. @param {Element[]} fields @param {boolean} all */
  fillingSteps(fields, all) {
    const groups = new Set();
    return fields.slice(0, FIELDS_FILLED).flatMap((element) => {
      const field = /** @type {HTMLInputElement} */ (element);
      const verb = this.verbOf(field);
      if (element instanceof HTMLSelectElement) {
        const [option] = this.otherOptions(element);
        return option && (all || element.validity.valueMissing) ? [`select:${this.selectorOf(field)}=${option.value}`] : [];
      }
      if (verb === 'check') {
        const isWanted = field.checked === false && (all || field.required) && !groups.has(field.name);
        groups.add(field.name);
        return isWanted ? [`check:${this.selectorOf(field)}`] : [];
      }
      const value = verb === 'fill' && this.sampleOf(field);
      const isKept = field.value && !(all && field.type === 'textarea');
      return value && !isKept ? [`fill:${this.selectorOf(field)}=${value}`] : [];
    });
  }

  /** @param {HTMLInputElement} field */
  sampleOf(field) {
    if (field.type === 'range') return field.value === (field.max || '100') ? field.min || '0' : field.max || '100';
    if (field.type === 'color') return '#336699';
    if (!field.matches('input, textarea')) return 'test';
    if (field.type === 'text' && /(\b|_)date|Date|birth/.test(`${field.name} ${field.className}`)) return SAMPLES_BY_TYPE.date;
    return /^(numeric|decimal)$/.test(field.inputMode) && !field.pattern ? '12' : sampleFor(field);
  }

  /** The fields that a button may read: its form's, or else those close to it. @param {Element} button */
  fieldsFor(button) {
    const { form } = /** @type {HTMLButtonElement} */ (button);
    if (form) return this.fields.filter((field) => /** @type {HTMLInputElement} */ (field).form === form || native(form).contains(field));
    const around = lineageOf(button).slice(1, 4).filter((above) => !native(above).matches('body, html'));
    const holder = native(button).closest('dialog, [role=dialog]') ?? around.find((above) => this.fields.some((field) => native(above).contains(field)));
    return this.fields.filter((field) => holder && native(holder).contains(field) && !(/** @type {HTMLInputElement} */ (field).form));
  }

  /** @param {Element} element */
  addClicks(element) {
    const own = native(element);
    const { form } = /** @type {HTMLButtonElement} */ (element);
    const click = () => `click:${this.selectorOf(element)}`;
    const submits = Boolean(form && own.matches(SUBMITTERS));
    const fields = submits || (own.matches('button, [role=button]') && !own.matches(REVEALERS) && !form) ? this.fieldsFor(element) : [];
    const [needed, all] = [false, true].map((everything) => this.fillingSteps(fields, everything));
    const helpers = submits ? [form] : [];
    if (submits && needed.length) this.add(element, 'form', 'filled', () => [...needed, click()], helpers);
    // A form that is sent as it stands shows its own checks.
    this.add(element, own.matches(REVEALERS) ? 'reveal' : !submits ? 'act' : needed.length ? 'other' : 'form', 'click', () => [click()], helpers);
    if (all.length > (submits ? needed.length : 0)) this.add(element, submits ? 'form' : 'other', 'all filled', () => [...all, click()], helpers);
  }

  /** @param {Element} element @param {Listening | undefined} heard */
  addField(element, heard) {
    const field = /** @type {HTMLInputElement} */ (element);
    const hasButton = field.form && native(field.form).querySelector(SUBMITTERS);
    // A field that nothing listens to matters only when its form is sent.
    const kind = heard?.events.length || !hasButton ? 'act' : 'other';
    const verb = this.verbOf(element);
    if (element instanceof HTMLSelectElement) {
      for (const { value } of this.otherOptions(element).slice(0, kind === 'act' ? OPTIONS_TRIED : 1)) this.add(element, kind, `select ${value}`, () => [`select:${this.selectorOf(element)}=${value}`]);
    } else if (verb !== 'fill') {
      if (field.type === 'radio' && field.checked) return;
      this.add(element, verb === 'select' ? 'reveal' : kind, 'click', () => [`click:${this.selectorOf(element)}`]);
    } else {
      const fill = () => `fill:${this.selectorOf(element)}=${this.sampleOf(field)}`;
      const leaves = heard?.events.some((event) => /^(blur|focusout|change)$/.test(event));
      if (heard?.events.length || !field.form) this.add(element, kind, 'fill', () => [fill(), ...(leaves ? [`press:${this.selectorOf(element)}=Tab`] : [])]);
      if (!hasButton && field.matches('input')) this.add(element, 'form', 'enter', () => [fill(), `press:${this.selectorOf(element)}=Enter`], field.form ? [field.form] : []);
    }
  }

  /** What only its listeners tell of an element. @param {Element} element @param {Listening} heard */
  addGestures(element, { events, keys }) {
    const hears = (/** @type {RegExp} */ pattern) => events.some((event) => pattern.test(event));
    const step = (/** @type {string} */ verb, value = '') => `${verb}:${this.selectorOf(element)}${value && `=${value}`}`;
    if (hears(/^dblclick$/)) this.add(element, 'act', 'dblclick', () => [step('dblclick')]);
    if (hears(/^contextmenu$/)) this.add(element, 'act', 'right-click', () => [step('right-click')]);
    if (hears(/enter|over|move|leave/) && !native(element).matches('a[href]')) this.add(element, 'act', 'hover', () => [step('hover'), ...(hears(/leave/) ? ['try:hover:html >> at=1,1'] : [])]);
    const takesKeys = hears(/^key/) && /** @type {HTMLElement} */ (element).tabIndex >= 0;
    for (const key of takesKeys ? (keys.length ? keys : ['ArrowDown']) : []) this.add(element, keys.length ? 'act' : 'other', `press ${key}`, () => [step('press', key)]);
    const target = hears(/^dragstart$/) && [...this.listening].findLast(([other, { events: its }]) => its.includes('drop') && !other.contains(element) && isVisible(other))?.[0];
    if (target) this.add(element, 'act', 'drag', () => [step('drag', this.selectorOf(target))], [target]);
  }

  /** @param {Element} element */
  addControl(element) {
    const own = native(element);
    const heard = this.listening.get(element);
    const verb = this.verbOf(element);
    const isLink = own.matches('a[href]') && !isScriptedLink(own) && !/^(#|javascript:|$)/.test(own.getAttribute('href').trim());
    if (heard) this.addGestures(element, heard);
    if (this.fields.includes(element)) {
      this.addField(element, heard);
    } else if (isLink) {
      // Its address is visited anyway. A click differs where it saves a file, or a script hears it.
      const link = /** @type {HTMLAnchorElement} */ (element);
      const isHeard = heard?.events.includes('click') || link.hasAttribute('download');
      if (link.origin === location.origin) this.add(element, isHeard ? 'other' : 'link', 'click', () => [`click:${this.selectorOf(element)}`]);
    } else if (verb === 'click' && (own.matches(NATIVE_CONTROLS) || !heard?.events.length || heard.events.some((event) => /^click$|(mouse|pointer)(down|up)$/.test(event)))) {
      this.addClicks(element);
    }
  }

  /** @param {Listeners['page']} heard @param {RuleSelector[]} selectors */
  addWholePage(heard, selectors) {
    const offer = (/** @type {string} */ kind, /** @type {string} */ step, code = '') => this.list.push({ key: step, kind, rank: 0, label: '', steps: [step], names: [], code, components: [] });
    for (const key of heard?.keys ?? []) offer('act', `press:${key}`, heard.code);
    if (document.querySelector('dialog[open], [role=dialog], [role=menu]')) offer('other', 'press:Escape');
    if (document.documentElement.scrollHeight > innerHeight * 1.2) offer('other', 'scroll:bottom', heard?.code);
    for (const { css, verb } of selectors) {
      const element = verb && findStyled(css);
      const focusable = '[tabindex], a[href], button, input, select, textarea';
      const target = element && (verb === 'hover' || element.matches(focusable) ? element : element.querySelector(focusable));
      if (target) offer('style', verb === 'hover' ? `hover:${this.selectorOf(target)}` : `press:${this.selectorOf(target)}=Shift`);
    }
  }
}

/** Each text that a person can see, with its element. */
function listShownTexts() {
  const owners = appElements().filter((element) => !native(element).matches('script, style, noscript, template, option'));
  return owners.flatMap((element) => {
    const hasText = [...native(element).childNodes].some((node) => node instanceof Text && node.data.trim());
    return hasText && isVisible(element) ? [{ element, text: squeeze(native(element).textContent ?? '') }] : [];
  });
}

/** What a step can change that outlasts the page. */
function describeStorage() {
  try {
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie.replace(/[\w-]*(csrf|xsrf)[^;]*(; )?/gi, '')]).slice(0, 20000);
  } catch {
    return '';
  }
}

/** @param {Listeners | null} listeners @param {RuleSelector[]} selectors @param {string} testId */
function listOffers(listeners, selectors, testId) {
  const offers = new Offers(listeners, testId);
  // A long menu of links must not crowd out the page's own controls.
  const isLink = (/** @type {Element} */ element) => Number(native(element).matches('a[href]:not([href="#"])'));
  for (const element of offers.controls.toSorted((one, other) => isLink(one) - isLink(other))) offers.addControl(element);
  offers.addWholePage(listeners?.page, selectors);
  earlierTexts = new Set(listShownTexts().map(({ text }) => text));
  return { ...listLinks(), offers: offers.list, storage: describeStorage() };
}

/** The phrases that are in the page's markup. @param {{ text: string }[]} phrases */
function findPhrases(phrases) {
  const markup = squeeze(document.documentElement.outerHTML);
  return phrases.map(({ text }) => text).filter((text) => markup.includes(squeeze(text)));
}

/**
 * Scrolls to the element that shows a change best, and describes it. That is one with a new text of the
 * changed lines, or one that a changed rule styles, else what the last step brought up, else what
 * the changed component made.
 * @param {{ texts: { text: string, isNew: boolean }[], selectors?: RuleSelector[], name?: string, path: string }} change
 * @param {Listeners | null} listeners
 */
function showChange({ texts, selectors = [], name, path }, listeners) {
  const shown = listShownTexts().sort((one, other) => Number(one.element.contains(other.element)) - Number(other.element.contains(one.element)));
  const [spelled, kept] = [true, false].map((isNew) => texts.filter((each) => each.isNew === isNew).map((wanted) => shown.find(({ text }) => text.includes(wanted.text))).find(Boolean));
  const styled = selectors.map(({ css }) => findStyled(css)).find(Boolean);
  const fresh = earlierTexts ? shown.filter(({ text }) => !earlierTexts.has(text)) : [];
  const made = [...matchListeners(listeners)].find(([element, { components, file }]) => isVisible(element) && (components[0] === (name ?? null) || (file && path.endsWith(file))))?.[0];
  const element = spelled?.element ?? styled ?? fresh[0]?.element ?? kept?.element ?? made;
  if (!element) return {};
  if (!element.matches(':hover')) element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { left, top, width, height } = boxOf(element);
  return {
    text: styled && !spelled ? undefined : clip(visibleText(element), 100) || undefined,
    box: { left: left / innerWidth, top: top / innerHeight, width: width / innerWidth, height: height / innerHeight },
  };
}
