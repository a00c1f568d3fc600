// The checks that need no geometry: images, names, headings, the head, links and speed.

/** @type {Element[]} */
let nameSuspects = [];

/** @param {Scene} scene */
async function checkImages(scene) {
  const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource'));
  const refused = new Map(entries.filter(({ responseStatus }) => responseStatus >= 400).map(({ name, responseStatus }) => [name, responseStatus]));
  /** @param {Element} element @param {string} url @param {Severity} severity */
  const report = (element, url, severity) => {
    const own = url.startsWith(`${location.origin}/`);
    const name = own ? url.slice(location.origin.length) : url.startsWith('data:') ? 'a data: URL' : url;
    addFinding('broken-image', own ? severity : 'medium', `${name} ${refused.has(url) ? `answers ${refused.get(url)}` : 'did not load as an image'}`, { element });
  };
  for (const { element, shown, style, rect, space } of scene.boxes.values()) {
    if (!shown) continue;
    if (element instanceof HTMLImageElement) {
      const isPixel = ['width', 'height'].some((side) => parseFloat(element.getAttribute(side) ?? '') <= 1);
      if (isPixel || !element.complete || element.naturalWidth || !element.currentSrc) continue;
      if (await element.decode().then(() => false, () => true)) report(element, element.currentSrc, 'high');
    } else if (refused.size && areaShows(areaShared(rect, space))) {
      for (const [, url] of style.backgroundImage.matchAll(/url\("(.*?)"\)/g)) if (refused.has(url)) report(element, url, 'medium');
    }
  }
}

/** Whether the tree is sure to give it a name, so that it need not be asked. @param {Element} element @param {Set<Element>} worded */
function isPlainlyNamed(element, worded) {
  if (element.hasAttribute('aria-labelledby')) return false;
  if (element.getAttribute('aria-label')?.trim()) return true;
  if (element instanceof HTMLImageElement) return element.hasAttribute('alt');
  return isLike(element, 'a:not([role]), button:not([role]), summary') && worded.has(element);
}

/** The controls and images whose names Chromium has to be asked for. */
function listNameSuspects() {
  const scene = /** @type {Scene} */ (lastScene);
  const worded = new Set(scene.texts.filter(({ box }) => !box.muted).map(({ box }) => box.element.closest('a, button, summary')));
  const suspects = [...scene.boxes.values()].filter(({ element, muted, style }) =>
    !muted && style.visibility === 'visible' && isLike(element, `${SCENE_CONTROLS}, img, [role=img]`) && !isPlainlyNamed(element, worded));
  nameSuspects = suspects.slice(0, 1000).map(({ element }) => element);
  if (suspects.length > nameSuspects.length) addUnchecked('missing-name', 'past the first 1,000 controls and images', suspects.length - nameSuspects.length);
  return nameSuspects;
}

/** @param {{ index: number, role: string, name: string }[]} answers What the tree has for the suspects. */
function reportNameless(answers) {
  // An icon font's glyph is in the name, and a screen reader has no word for it.
  const nameless = answers.filter(({ name }) => !/[^\s\p{Co}\p{Cf}]/u.test(name));
  const elements = new Set(nameless.map(({ index }) => nameSuspects[index]));
  for (const { index, role } of nameless) {
    const element = nameSuspects[index];
    const box = /** @type {SceneBox} */ (lastScene?.boxes.get(element));
    const seen = !box.space.gone && areaShows(areaShared(box.rect, box.space));
    const control = element.parentElement?.closest(SCENE_CONTROLS);
    // A control with no name is the one cause, for the picture or the field in it too.
    if ((control && elements.has(control)) || (!seen && isLike(element, 'img, [tabindex="-1"]'))) continue;
    if (role === 'image') {
      addFinding('missing-name', control ? 'low' : 'medium', `${describe(element)} has no alternative text`,
        { element, recommendation: 'Describe the image in alt (aria-label for role="img"), or set alt="" if it is decoration.' });
    } else if (!/^(generic|none|presentation)$/.test(role)) {
      // Other browsers and screen readers fall back on these.
      const hinted = (/^(textbox|searchbox|combobox)$/.test(role) && element.getAttribute('placeholder')) || element.querySelector('[title]:not([title=""], img, option)');
      reportNamelessControl(box, role.toLowerCase(), seen && !hinted && !isInactive(box) && !isLike(element, '[tabindex="-1"]'));
    }
  }
}

/** @param {SceneBox} box @param {string} role @param {boolean} inUse */
function reportNamelessControl(box, role, inUse) {
  const { element } = box;
  const shows = element.hasAttribute('role') && !/^(textbox|searchbox)$/.test(role) && lastScene?.texts.find((text) => !text.box.muted && boxHolds(box, text.box));
  if (!shows) {
    addFinding('missing-name', inUse ? 'high' : 'low', `the ${role} ${describe(element)} has no accessible name`, { element });
    return;
  }
  // Its words still reach a screen reader, as its content. All such widgets come from one component.
  addFinding('missing-name', inUse ? 'medium' : 'low', `${describe(element)} shows ${quoteItem(shows)}, but has no accessible name: a ${role} takes none from its text`,
    { element, cause: `${element.localName} ${role} with text`, sitewide: true, recommendation: 'Name it with aria-label or aria-labelledby.' });
}

/** @param {Scene} scene */
function checkHeadings(scene) {
  let previous = 0;
  for (const { element, muted, style } of scene.boxes.values()) {
    if (muted || style.visibility !== 'visible' || !isLike(element, ':is(h1, h2, h3, h4, h5, h6):not([role]), [role=heading]')) continue;
    const level = Number(element.getAttribute('aria-level') ?? element.localName.match(/^h(\d)$/)?.[1] ?? 2);
    if (previous && level > previous + 1) {
      addFinding('heading-order', 'low', `${quoteText(element.textContent ?? '')} is a level ${level} heading after one of level ${previous}`, { element });
    }
    previous = level;
  }
}

function checkLanguage() {
  if (!document.documentElement.getAttribute('lang')?.trim()) addFinding('missing-lang', 'medium', '<html> has no lang', { sitewide: true });
}

/** @param {string} name */
function metaContents(name) {
  return [...document.querySelectorAll(`meta[name="${name}" i]`)].map((meta) => meta.getAttribute('content')?.trim() ?? '').filter(Boolean);
}

/** @param {string} robotsHeader The document's X-Robots-Tag. */
function checkHead(robotsHeader) {
  if (!document.title.trim()) addFinding('missing-title', 'medium', 'the page has no title', {});
  if (!metaContents('description').length) addFinding('missing-description', 'low', 'the page has no meta description', { sitewide: true });
  if (!metaContents('viewport').some((content) => /width|initial-scale/i.test(content))) {
    addFinding('missing-viewport', 'medium', 'with no viewport meta tag, phones lay the page out 980 px wide and shrink it', { sitewide: true });
  }
  const forbids = (/** @type {string} */ rules) => /(^|[,\n]|googlebot:)\s*(noindex|none)\s*($|[,\n])/i.test(rules);
  const source = [...metaContents('robots'), ...metaContents('googlebot')].some(forbids) ? 'a robots meta tag' : forbids(robotsHeader) && 'the X-Robots-Tag header';
  // On any page but the first it is usually meant.
  if (source) addFinding('noindex', location.pathname === '/' ? 'medium' : 'low', `${source} keeps the page out of search engines`, {});
}

/** The same-origin links that a click would load with a GET. */
function listPageLinks() {
  const scripted = '[onclick], [role=button], [data-method], [data-turbo-method], [data-remote], [data-confirm], [data-turbo-confirm], [hx-post], [hx-put], [hx-patch], [hx-delete]';
  /** @type {Map<string, { url: string, labels: unknown[], text: string, selector: string }>} */
  const links = new Map();
  for (const element of lastScene?.boxes.keys() ?? []) {
    if (!(element instanceof HTMLAnchorElement) || element.origin !== location.origin || !/^http/.test(element.protocol)) continue;
    const [url] = element.href.split('#');
    if (links.has(url) || url === location.href.split('#')[0] || isLike(element, scripted) || element.closest('[aria-disabled=true], .disabled')) continue;
    const labels = [element.title, element.ariaLabel, element.querySelector('[alt]')?.getAttribute('alt')].filter(Boolean);
    links.set(url, { url, labels, text: squeeze(element.textContent ?? '') || (element.getAttribute('aria-label') ?? ''), selector: isStableName(element.id) ? `#${element.id}` : `a[href=${quote(element.getAttribute('href') ?? '')}]` });
  }
  return [...links.values()];
}

/** Every entry of that type since the page began to load. @param {string} type @returns {any[]} */
function performanceEntries(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/**
 * The worst burst of layout shifts, as CLS counts them. No input has been sent, so none is excused;
 * Chromium takes the start of phone emulation for input.
 * @param {number} since
 */
function worstShifts(since = 0) {
  /** @type {any[][]} */
  const bursts = [];
  for (const shift of performanceEntries('layout-shift').filter(({ startTime }) => startTime >= since)) {
    const burst = bursts.at(-1);
    if (burst && shift.startTime - burst[burst.length - 1].startTime < 1000 && shift.startTime - burst[0].startTime < 5000) burst.push(shift);
    else bursts.push([shift]);
  }
  const scored = bursts.map((shifts) => ({ shifts, score: shifts.reduce((sum, { value }) => sum + value, 0) }));
  return scored.sort((a, b) => b.score - a.score)[0] ?? { shifts: [], score: 0 };
}

/** Whether the last file to arrive before that moment was a font, and only just. @param {number} time */
function followsFont(time) {
  const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource'));
  const [last] = entries.filter(({ name, responseEnd }) => responseEnd < time && !/\.svg($|\?)|favicon/.test(name)).sort((a, b) => b.responseEnd - a.responseEnd);
  return Boolean(last) && /\.(woff2?|[ot]tf)($|[?#])/.test(last.name) && time - last.responseEnd < 500;
}

/** @param {number} budget */
function checkShifts(budget) {
  // A page that is drawn half parsed shifts on a busy machine, and not on an idle one.
  const { shifts, score } = worstShifts(performanceEntries('navigation')[0]?.domInteractive);
  if (score <= budget) return;
  /** @type {{ node: Node | null, previousRect: DOMRect, currentRect: DOMRect }[]} */
  const sources = shifts.sort((a, b) => b.value - a.value)[0].sources;
  // One that was pushed off the screen has an empty rectangle.
  const travel = (/** @type {typeof sources[0]} */ { previousRect: from, currentRect: to }) => (areaShows(to) ? Math.hypot(to.x - from.x, to.y - from.y) : 0);
  const [moved] = sources.filter(({ node }) => node?.isConnected && node !== document.body).sort((a, b) => travel(b) - travel(a) || a.previousRect.top - b.previousRect.top);
  const element = (moved?.node instanceof Element ? moved.node : moved?.node?.parentElement) ?? undefined;
  const distance = moved && Math.round(travel(moved));
  const font = followsFont(shifts[0].startTime) && {
    cause: 'font', sitewide: true, recommendation: 'Preload the font, match its fallback with size-adjust, or use font-display: optional.',
  };
  const measured = `${element ? describe(element) : 'content'} jumps${distance ? ` ${distance} px` : ''} ${font ? 'when a web font arrives' : 'after it is shown'} (shift score ${score.toFixed(2)})`;
  // Which element moves most differs between sizes and runs, so the page is the cause.
  addFinding('layout-shift', 'medium', measured, { element, cause: '', ...font });
}

/** The figures of the load, taken before any scrolling. */
async function measureLoad() {
  // A paint's entry comes a few frames after the paint.
  const hasContent = document.body?.innerText.trim() || document.images.length;
  for (let frame = 0; hasContent && frame < 20 && !performanceEntries('largest-contentful-paint').length; frame++) await nextFrame();
  const paint = performanceEntries('largest-contentful-paint').at(-1);
  const devScripts = 'script[src*="/@vite/client"], script[src*="webpack-dev-server"], script[src*="hmr-client"], script[src*="react-refresh"], script[src*="livereload"], script[src*="browser-sync"], nextjs-portal';
  return {
    lcpMs: paint ? Math.round(paint.startTime) : null,
    cls: Math.round(worstShifts().score * 1000) / 1000,
    longTasks: performanceEntries('longtask').map(({ duration }) => duration),
    devServer: Boolean(document.querySelector(devScripts)),
    isHtml: /html/.test(document.contentType),
    asksPassword: [...document.querySelectorAll('input[type=password]')].some((field) => field.checkVisibility()),
  };
}

/** Runs the project's axe-core, which has been loaded into this world, in place of our own checks. */
async function runAxe() {
  const { axe } = /** @type {any} */ (globalThis);
  // The layout and content checks cover these.
  const rules = { 'document-title': { enabled: false }, 'target-size': { enabled: false } };
  const { violations, incomplete } = await axe.run(document, { iframes: false, preload: false, elementRef: true, selectors: false, rules });
  for (const { id, impact, tags, help, helpUrl, nodes } of violations) {
    const severity = tags.includes('best-practice') ? 'low' : impact === 'critical' ? 'high' : impact === 'serious' ? 'medium' : 'low';
    for (const { element, any } of nodes) {
      const { fgColor, bgColor } = any[0]?.data ?? {};
      const colours = fgColor && { cause: `${fgColor} on ${bgColor}`, sitewide: true };
      const whole = element === document.documentElement && { cause: '', sitewide: true };
      addFinding(`axe-${id}`, severity, colours ? any[0].message : help, { element, recommendation: `See ${helpUrl.split('?')[0]}`, ...colours, ...whole });
    }
  }
  for (const { id, nodes } of incomplete) addUnchecked(`axe-${id}`, 'axe-core could not decide', nodes.length);
  return axe.version;
}
