/** The matches that a person can see. */
function visible(locator: Locator) {
  return locator.filter({ visible: true });
}

/** The first match that a person can see. */
function first(locator: Locator) {
  return visible(locator).first();
}

/** Where the rest of a selector is sought: in the match, or in its page if it is a frame. */
async function within(holder: Locator) {
  if (!(await holder.count())) await settle(holder.page());
  return (await holder.locator('xpath=self::iframe | self::frame').count()) ? holder.first().contentFrame() : holder;
}

/** The text of each match that is painted somewhere a person can scroll to. A second line reads boxes that touch as one word. */
async function seen(matches: Locator, tries = 5): Promise<string[]> {
  return matches.evaluateAll((roots) => roots.flatMap((root) => {
    type Area = { left: number; right: number; top: number; bottom: number };
    type View = { own: Area; inner: Area; placed: Area; fixed: Area; faded: boolean; block?: Element };
    const screen = { left: 0, right: innerWidth, top: 0, bottom: innerHeight };
    const all = { left: getComputedStyle(document.documentElement).direction === 'rtl' ? -Infinity : -scrollX, right: Infinity, top: -scrollY, bottom: Infinity };
    const meets = (box: Area, area: Area) => Math.min(box.right, area.right) - Math.max(box.left, area.left) >= 1 && Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top) >= 1;
    const parentOf = (node: any): Element | undefined => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
    const views = new Map<Element, View>();
    function viewOf(node?: Element): View {
      if (!node || node === document.documentElement) return { own: all, inner: all, placed: all, fixed: screen, faded: false };
      if (views.has(node)) return views.get(node)!;
      const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
      const outer = viewOf(node.matches(':modal, :popover-open') ? undefined : parentOf(node));
      const own = style.position === 'fixed' ? outer.fixed : style.position === 'absolute' ? outer.placed : outer.inner;
      const inner = { ...own };
      const isInline = /^(inline|contents)$/.test(style.display);
      const takesWheel = [node, parentOf(node)].some((each) => each !== document.body && (each as any)?.[Symbol.for('takes the wheel')]);
      // The body's overflow is the window's, unless the root has one of its own.
      const isWindow = node === document.body && getComputedStyle(document.documentElement).overflow === 'visible';
      for (const [start, end, overflow] of isInline || isWindow ? [] : ([['left', 'right', style.overflowX], ['top', 'bottom', style.overflowY]] as const)) {
        if (overflow === 'visible') continue;
        const isOpen = Math.min(box.width, box.height) > 1 && meets(box, own);
        const scrolls = isOpen && (takesWheel || /auto|scroll/.test(overflow));
        [inner[start], inner[end]] = scrolls ? [-Infinity, Infinity] : isOpen ? [Math.max(own[start], box[start]), Math.min(own[end], box[end])] : [0, 0];
      }
      const holdsFixed = [style.transform, style.translate, style.scale, style.filter].some((effect) => effect !== 'none');
      // What lies outside the window may fade in once it is scrolled to.
      const isClear = style.opacity === '0' && (meets(box, screen) || !meets(box, box));
      const fadesIn = isClear && node.getAnimations().some(({ playState, currentTime, effect }: any) => playState === 'running' && effect.getTiming().delay - currentTime < 3000 && Number(effect.getKeyframes().at(-1)?.opacity) > 0);
      const faded = outer.faded || (isClear && !fadesIn) || /^inset\((50|100)%\)$/.test(style.clipPath);
      const placed = holdsFixed || style.position !== 'static' ? inner : outer.placed;
      views.set(node, { own, inner, placed, fixed: holdsFixed ? inner : outer.fixed, faded, block: isInline ? outer.block : node });
      return views.get(node)!;
    }
    const range = document.createRange();
    let [spaced, joined] = ['', ''];
    let last: { block?: Element; right: number; top: number } | undefined;
    function add(text: string | undefined, holder: Element, box: DOMRect) {
      const { inner, faded, block } = viewOf(holder);
      if (!text || faded || !meets(box, inner) || getComputedStyle(holder).visibility !== 'visible') return;
      const touches = last && Math.abs(box.left - last.right) < 1 && Math.abs(box.top - last.top) < box.height;
      spaced += (touches && block === last?.block ? '' : ' ') + text;
      joined += (touches || block === last?.block ? '' : ' ') + text;
      last = { block, right: box.right, top: box.top };
    }
    function walk(node: any) {
      if (getComputedStyle(node).display !== 'contents' && !node.checkVisibility()) return;
      const addDrawn = (text?: string) => text && add(text, node, node.getBoundingClientRect());
      const addGenerated = (style: CSSStyleDeclaration) => style.display !== 'none' && style.opacity !== '0' && addDrawn(style.content.match(/^"([^"\\]*)"$/)?.[1]);
      if (node.matches('input, textarea')) return addDrawn(/^(submit|button|reset)$/.test(node.type) ? node.value : '');
      if (node.matches('select')) return addDrawn(Array.from<any>(node.multiple || node.size > 1 ? node.options : node.selectedOptions, ({ label }) => label).join(' '));
      if (node.matches('br')) joined += ' ';
      addGenerated(getComputedStyle(node, '::before'));
      const slotted = node.matches('slot') ? node.assignedNodes() : [];
      for (const child of Array.from<any>(slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)) {
        if (child.nodeType === Node.ELEMENT_NODE) walk(child);
        if (child.nodeType !== Node.TEXT_NODE || node.matches('details:not([open])')) continue;
        if (!child.data.trim()) [spaced, joined] = [`${spaced} `, `${joined} `];
        else add(child.data, node, (range.selectNodeContents(child), range.getBoundingClientRect()));
      }
      addGenerated(getComputedStyle(node, '::after'));
    }
    walk(root);
    // Pages hide these controls, and draw their own in the same place.
    const isRestyled = root.matches('input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), select');
    const isPainted = (node: Element): boolean => {
      // A wrapper with no box of its own shows through what it holds.
      if (getComputedStyle(node).display === 'contents') return Array.from(node.children).some(isPainted);
      const [{ own, faded }, box] = [viewOf(node), node.getBoundingClientRect()];
      return node.checkVisibility({ visibilityProperty: true }) && meets(box, box) && (isRestyled || (!faded && meets(box, own)));
    };
    return isPainted(root) || spaced.trim() ? [[spaced, joined].map((line) => line.replace(/\s+/g, ' ').trim()).join('\0\n')] : [];
  })).catch((error) => {
    // A navigation cuts a look short.
    if (!tries) throw error;
    return seen(matches, tries - 1);
  });
}

/** What `seen` gives for the matches in the page and in each frame that shows. */
async function seenInFrames(page: Page, find: (frame: ReturnType<Page['mainFrame']>) => ReturnType<Page['locator']>) {
  const texts = [];
  // What lies below the window may fade in once it is scrolled to.
  const isOpaque = (holder: any) => holder.checkVisibility({ opacityProperty: true }) || holder.getBoundingClientRect().top >= innerHeight;
  for (const frame of page.frames()) {
    const isShown = !frame.parentFrame() || (await frame.frameElement().then(async (holder) => (await holder.isVisible()) && holder.evaluate(isOpaque)).catch(() => false));
    if (isShown) texts.push(...(await seen(find(frame)).catch((error) => (frame.isDetached() && !page.isClosed() ? [] : Promise.reject(error)))));
  }
  return texts;
}

/** The text that a person can see in the page and its frames. */
async function pageText(page: Page) {
  return (await seenInFrames(page, (frame) => frame.locator('xpath=/*'))).join('\0\n');
}

/** The seen text of each element whose whole text this is, or in which the RegExp finds something. */
async function matchedText(page: Page, wanted: string | RegExp, options: { exact?: boolean } = {}) {
  const texts = await seenInFrames(page, (frame) => frame.getByText(wanted, options));
  if (typeof wanted === 'string') return String(texts);
  // Playwright matches hidden children too, and puts no space between two blocks.
  return String([...texts, await pageText(page)].flatMap((text) => text.split('\0\n')).filter((line) => line.search(wanted) >= 0));
}

/** Finds text in any case, and with any white space. */
function anywhere(text: string) {
  return new RegExp(inRegExp(text.trim()).replace(/\s+/g, '\\s+'), 'i');
}

function env(name: string) {
  const value = process.env[name];
  if (!value) throw new Error(`Set the environment variable ${name}`);
  return value;
}

function kept(name: string) {
  if (!captured.has(name)) throw new Error(`No step has captured ${name}`);
  return captured.get(name)!;
}

function inCss(value: string) {
  return value.replace(/[^a-z]/giu, (letter) => `\\${letter.codePointAt(0)!.toString(16)} `);
}

function inRegExp(value: string) {
  return value.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Finds text that does not begin inside a word, nor begin or end inside a number. */
function words(text: string) {
  const [plain, letter] = [text.trim(), '[A-Za-zÀ-ÖØ-öø-ԯ]'];
  const start = /^\d/.test(plain) ? '(?<!\\d[.,]?)' : new RegExp(`^${letter}`).test(plain) ? `(?<!${letter})` : '';
  const end = /\d$/.test(plain) ? '(?!\\d|[.,](?!00?(?!\\d))\\d)' : '';
  return new RegExp(start + anywhere(plain).source + end, 'i');
}

/** Accepts a URL with that part, unless the part begins in an address that the URL only carries. */
function urlWith(part: string) {
  const carried = /([?&#](?:(?:next|continue|redirect|return|callback)[\w-]*=|[^=&#?/]*=(?=\.*(?:\/|%2F|%252F)|https?(?::|%3A))))[^&#]+/gi;
  const decode = (text: string) => text.replace(/(%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replace(/%/g, ''), 'hex').toString());
  return ({ href }: URL) => {
    const own = href.replace(carried, (all, name) => name.padEnd(all.length, '\0'));
    return own.split('').some((letter, at) => letter !== '\0' && [href.slice(at), decode(href.slice(at))].some((rest) => rest.startsWith(part)));
  };
}

function inScript(value: string) {
  return value.replace(/\W/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function report(kind: string, text: string) {
  const excused = allow.some((rule) => rule === kind || (rule.startsWith(`${kind}=`) && text.includes(rule.slice(kind.length + 1))));
  if (failOn.includes(kind) && !excused) problems.push(`${kind}: ${text}`);
}

async function checkWidth(page: Page) {
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  if (excess > 1) report('overflow', `${page.url()} is ${excess} px wider than the viewport`);
}

/** Records the requests, and the trouble that fails this test even when every step passes. */
function watch(context: BrowserContext) {
  context.on('weberror', (event) => report('page-errors', String(event.error().stack || event.error())));
  context.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) report('console-errors', message.text());
  });
  context.on('requestfailed', (request) => {
    const reason = request.failure()?.errorText ?? '';
    if (!/ABORTED|BLOCKED_BY_CLIENT|INTERNET_DISCONNECTED/.test(reason)) report('failed-requests', `${request.method()} ${request.url()} ${reason}`);
  });
  context.on('response', (response) => {
    const [request, status] = [response.request(), response.status()];
    if (status < 400 || response.headers()['x-mocked'] || response.url().endsWith('/favicon.ico')) return;
    const isPage = request.isNavigationRequest() && !request.frame().parentFrame();
    report(status >= 500 ? 'http-5xx' : isPage ? 'document-4xx' : 'http-4xx', `${request.method()} ${response.url()} ${status}`);
  });
  context.on('request', (request) => {
    const sent: (typeof requests)[0] = { method: request.method(), url: request.url() };
    requests.push(sent);
    request.response().catch(() => null).then((response) => (sent.status = response?.status() ?? 0));
  });
  return context.addInitScript(() => {
    // Scrollbar libraries hide a pane's overflow, and scroll it themselves.
    const listen = EventTarget.prototype.addEventListener;
    EventTarget.prototype.addEventListener = function (this: any, ...args: Parameters<typeof listen>) {
      if (args[0] === 'wheel' && this instanceof Element) (this as any)[Symbol.for('takes the wheel')] = true;
      listen.apply(this, args);
    };
    // A short timer is often a debounce, whose work the next step relies on.
    const due = new Map<unknown, number>();
    // This is the real time, even once page.clock has put its own in place.
    const now = performance.now.bind(performance);
    (window as any)[Symbol.for('time to the last timer')] = () => Array.from(due.values()).reduce((last, time) => Math.max(last, time), 0) - now();
    window.setTimeout = new Proxy(setTimeout, {
      apply(set, self, args) {
        const id = Reflect.apply(set, self, args);
        for (const [old, time] of due) if (time < now()) due.delete(old); else break;
        if (args[1] > 0 && args[1] <= 1000) due.set(id, now() + Number(args[1]));
        return id;
      },
    });
    window.clearTimeout = new Proxy(clearTimeout, { apply: (clear, self, args) => (due.delete(args[0]), Reflect.apply(clear, self, args)) });
  }).then(() => {});
}

/** Waits for the load and the short timers, and for a while for the answers to the page's own requests. */
async function settle(page: Page) {
  await page.waitForLoadState();
  await breathe(page);
  for (const end = Date.now() + settleMs; Date.now() < end; ) {
    await page.waitForTimeout(100);
    if (requests.every((sent) => sent.status !== undefined)) return;
  }
  // A request that stays open, such as a long poll, is waited for only once.
  for (const sent of requests) sent.status ??= 0;
}

/** Runs a step that may fail. */
async function attempt(step: () => Promise<unknown>) {
  await step().catch(() => {});
}

/** Runs a script in the page. One that is a function is called. */
function evaluate(page: Page, script: string) {
  return page.evaluate((source) => {
    const value = (0, eval)(source);
    return typeof value === 'function' ? value() : value;
  }, script);
}

/** Whether a script gives a true value. A function that it spells out is called; any other is not true. */
function holds(page: Page, script: string) {
  return page.evaluate(async (source) => {
    const given = await (0, eval)(source);
    const isSpelledOut = typeof given === 'function' && /^[\s(]*$/.test(source.split(String(given))[0]);
    const value = isSpelledOut ? await given() : given;
    return typeof value !== 'function' && Boolean(value);
  }, script).catch(() => false);
}

/** A field's value, or any other element's text. */
function read(locator: Locator) {
  return locator.evaluate((node: any) => (node.matches('input, textarea, select') ? node.value : node.innerText.trim()));
}

/** Lets the page draw and run the short timers that the last input set, as it would before a person's next move. */
async function breathe(page: Page) {
  const done = page.evaluate(async () => {
    const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    await drawn();
    const ms = (window as any)[Symbol.for('time to the last timer')]?.();
    if (ms > 0) await new Promise((resolve) => setTimeout(resolve, ms)).then(drawn);
  });
  await Promise.race([done.catch(() => {}), new Promise((resolve) => setTimeout(resolve, 2000))]);
}

/** The first visible match, or else the input of a code editor, which has no size. */
async function keyTarget(matches: Locator) {
  await breathe(matches.page());
  await matches.first().waitFor({ state: 'attached' });
  if (await visible(matches).count()) return first(matches);
  const editor = await matches.evaluateAll((nodes) => nodes.findIndex((node: any) => node.editContext && node.checkVisibility())).catch(() => -1);
  return editor < 0 ? first(matches) : matches.nth(editor);
}

/** A code editor such as Monaco draws its own text, so only its own keys can select all of that. */
async function fill(matches: Locator, text: string) {
  const field = await keyTarget(matches);
  const isEditor = await field.evaluate((node: any) => {
    const takesKeys = (each: any) => each.editContext || (each.matches('textarea') && (each.role === 'textbox' || each.clientWidth < 2 || getComputedStyle(each).opacity === '0'));
    const candidates = node.isContentEditable || node.control ? [] : [node, ...node.querySelectorAll('*')];
    const input = candidates.find((each) => takesKeys(each) && each.ariaHidden !== 'true' && !each.disabled && !each.readOnly);
    input?.focus();
    return Boolean(input?.matches(':focus'));
  });
  if (!isEditor) return field.fill(text);
  const { keyboard } = field.page();
  await keyboard.press('ControlOrMeta+a');
  await (text ? keyboard.insertText(text) : keyboard.press('Delete'));
}

/** A field that has the focus keeps its caret and its selection. Any other is typed into at its end. */
async function typeInto(matches: Locator, text: string) {
  const field = await keyTarget(matches);
  const hasFocus = await field.evaluate((node: any) => (node.control ?? node).matches(':focus-within') || Boolean(node.closest('[contenteditable]:focus')));
  if (!hasFocus) await field.press('ControlOrMeta+End');
  await field.page().keyboard.type(text);
}

/** Options for a point from the element's corner, or else for one where the pointer would reach it. */
async function at(element: Locator, point?: { x: number; y: number }) {
  await breathe(element.page());
  // Playwright aims at the middle, which a line or a ring does not fill, and which a badge may cover.
  const found = await element.evaluate((node, given) => {
    // Playwright counts from inside the border.
    if (given) return { x: given.x - node.clientLeft, y: given.y - node.clientTop, fromMiddle: false };
    if (node instanceof SVGElement) node.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = node.getBoundingClientRect();
    const parts = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95];
    const grid = parts.flatMap((down) => parts.map((across) => ({ x: box.left + box.width * across, y: box.top + box.height * down })));
    const shapes = Array.from<Element>([node]).concat(Array.from(node.querySelectorAll('svg *, path, line, polyline')).slice(0, 5));
    const outline = shapes.flatMap((shape) => (shape instanceof SVGGeometryElement && shape.checkVisibility() ? parts.map((part) => shape.getPointAtLength(shape.getTotalLength() * part).matrixTransform(shape.getScreenCTM()!)) : []));
    const hitAt = ({ x, y }: { x: number; y: number }) => (node.getRootNode() as Document).elementFromPoint(x, y);
    const reaches = (each: { x: number; y: number }) => node.contains(hitAt(each));
    const free = hitAt(grid[0]) && !reaches(grid[0]) && (getComputedStyle(node).fill === 'none' ? [...outline, ...grid] : [...grid, ...outline]).find(reaches);
    return free ? { x: free.x - grid[0].x - node.clientLeft, y: free.y - grid[0].y - node.clientTop, fromMiddle: true } : null;
  }, point).catch((error) => {
    // The middle will do where a navigation or a page's own DOM polyfill keeps this from running.
    if (point || error.name === 'TimeoutError') throw error;
  });
  if (!found) return {};
  const { width = 0, height = 0 } = (found.fromMiddle && (await element.boundingBox())) || {};
  return { position: { x: found.x + width / 2, y: found.y + height / 2 } };
}

async function click(element: Locator, options: Parameters<Locator['click']>[0] = {}) {
  await element.click({ ...(await at(element)), ...options });
}

async function hover(element: Locator) {
  await element.hover(await at(element));
}

/** Holds still for a moment first, and moves in steps, as many pages require. */
async function drag(from: Locator, to: Locator, start?: { x: number; y: number }, end?: { x: number; y: number }) {
  const page = from.page();
  await from.hover(await at(from, start));
  await page.mouse.down();
  await page.waitForTimeout(300);
  await to.scrollIntoViewIfNeeded();
  const box = (await to.boundingBox())!;
  const [x, y] = [box.x + (end?.x ?? box.width / 2), box.y + (end?.y ?? box.height / 2)];
  await page.mouse.move(x, y, { steps: 8 });
  // A sortable list ignores moves while its rows make room, so the pointer rests and moves again.
  await page.waitForTimeout(300);
  await breathe(page);
  await page.mouse.move(x, y);
  await page.mouse.up();
}

async function holdKeys(page: Page, way: 'down' | 'up', chord: string) {
  for (const key of chord.split(/(?<=.)\+(?=.)/)) await page.keyboard[way](key);
}

async function scrollUntil(target: Locator, pane: Locator) {
  await search(target, pane);
  await first(target).scrollIntoViewIfNeeded();
}

/** Turns the wheel over the pane, down and then up, until the target is there. Returns whether it is. */
async function search(target: Locator, pane: Locator) {
  const page = target.page();
  const mark = () => first(pane).evaluate((node) => node.textContent + JSON.stringify([...node.querySelectorAll('*')].at(-1)?.getBoundingClientRect()));
  for (const sign of [1, -1]) {
    for (let still = 0; still < 5 && !(await visible(target).count()); ) {
      const [box, before] = [(await first(pane).boundingBox())!, await mark()];
      const [top, bottom] = [Math.max(box.y, 0), Math.min(box.y + box.height, page.viewportSize()!.height)];
      if (bottom <= top) await first(pane).scrollIntoViewIfNeeded();
      await page.mouse.move(box.x + box.width / 2, (top + bottom) / 2);
      await page.mouse.wheel(0, sign * Math.max(bottom - top, 0) * 0.8);
      await page.waitForTimeout(still ? 250 : 50);
      still = (await mark()) === before ? still + 1 : 0;
    }
  }
  return (await visible(target).count()) > 0;
}

/** Chooses an option of a <select>, or of an ARIA combobox. */
async function choose(field: Locator, label: string) {
  const page = field.page();
  const box = (await field.elementHandle())!;
  if (await box.evaluate((node: any) => (node.control ?? node).matches('select'))) return void (await field.selectOption(label));
  await field.click();
  const id = (await box.getAttribute('aria-controls')) ?? (await box.getAttribute('aria-owns'));
  const named = id ? page.locator(`[id="${inCss(id)}"]`) : first(page.getByRole('listbox'));
  // A virtual list may name a stand-in of no size, and draw its rows beside that.
  const list = visible(named.locator('xpath=. | ..')).last();
  const option = list.getByText(label, { exact: true });
  const isEditable = await box.evaluate((node: any) => (node.control ?? node).matches('input:read-write') || Boolean(node.querySelector('input:read-write')));
  const isOpen = await list.waitFor(isEditable ? { timeout: 2000 } : {}).then(() => true, () => false);
  // A long or remote list has an option only once its name is typed.
  if (!(isOpen && (await search(option, list))) && isEditable) {
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.type(label);
  }
  await first(option).click();
  await page.waitForTimeout(100);
  if ((await box.getAttribute('aria-expanded').catch(() => null)) === 'true') await page.keyboard.press('Escape');
}

async function screenshot(page: Page, name: string, fullPage = false) {
  await test.info().attach(name || 'screenshot', { contentType: 'image/png', body: await page.screenshot({ fullPage }) });
}

async function upload(page: Page, target: Locator, list: string) {
  const paths = list.split(',').map((path) => path.trim());
  if (await target.first().evaluate((node) => node.matches('input[type=file]'))) return target.first().setInputFiles(paths);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser', { timeout: 3000 }).catch(() => null), first(target).click()]);
  if (chooser) return chooser.setFiles(paths);
  // With no chooser it is a drop zone. An input of our own turns the paths into files.
  const input = await first(target).evaluateHandle((zone) => zone.appendChild(Object.assign(document.createElement('input'), { type: 'file', multiple: true, hidden: true })));
  await input.evaluate((node) => ['input', 'change'].forEach((type) => node.addEventListener(type, (event) => event.stopPropagation())));
  await input.setInputFiles(paths);
  const accepted = await input.evaluate((node) => {
    const [zone, dataTransfer] = [node.parentElement!, new DataTransfer()];
    for (const file of Array.from(node.files!)) dataTransfer.items.add(file);
    node.remove();
    const send = (type: string) => !zone.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    return ['dragenter', 'dragover', 'drop'].map(send)[1];
  });
  expect(accepted, 'the element takes a file by a chooser or a drop').toBe(true);
}

async function download(page: Page, link: Locator) {
  const [file] = await Promise.all([page.waitForEvent('download'), link.click()]);
  await file.saveAs(test.info().outputPath(file.suggestedFilename()));
}

async function clearState(page: Page) {
  await page.context().clearCookies();
  await page.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
}

/** An open tab by its number, from 1; or the newest, once there is another than this one. */
async function tab(page: Page, which: string) {
  const pick = () => page.context().pages().at(which === 'last' ? -1 : Number(which) - 1);
  await expect.poll(() => Boolean(pick()) && (which !== 'last' || pick() !== page), 'the tab to open').toBe(true);
  await pick()!.waitForLoadState();
  return pick()!;
}

/** The tab to go on in: this one, or the one that opened it if it has closed itself. */
async function openTab(page: Page) {
  const opener = await page.opener();
  // The page that closes a popup is often the answer to its form, so it has to load first.
  await settle(page).then(() => settle(page)).catch((error) => page.isClosed() || Promise.reject(error));
  // The page knows that it is closing before Playwright hears of it.
  const isClosing = await page.evaluate(() => window.closed).catch((error) => /closed/.test(error.message));
  if (isClosing && !page.isClosed()) await page.waitForEvent('close');
  return page.isClosed() ? opener ?? page.context().pages().at(-1)! : page;
}

/** A blank tab with cookies of its own. */
async function newPerson(page: Page) {
  const context = await page.context().browser()!.newContext();
  await watch(context);
  return context.newPage();
}

/** Answers later requests with a status or a file, or with "abort". */
function mock(page: Page, glob: string, answer: 'abort' | { status?: number; path?: string }) {
  const headers = { 'x-mocked': 'true', 'access-control-allow-origin': '*' };
  const wild: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]', '{': '(', '}': ')', ',': '|' };
  const pattern = new RegExp(`^(${glob.replace(/\*\*\/?|\W/g, (sign) => wild[sign] ?? inRegExp(sign))})(\\?.*)?$`);
  const matches = ({ href, pathname, search }: URL) => [href, pathname + search, pathname.slice(1) + search].some((form) => pattern.test(form));
  return page.context().route(matches, (route) => {
    if (answer === 'abort') return route.abort('blockedbyclient');
    return route.fulfill({ headers, ...answer, json: answer.path ? undefined : {} });
  });
}

/** Waits until the URL has stayed the same for that long. */
async function urlStable(page: Page, quietMs: number) {
  await settle(page);
  for (let url = ''; url !== page.url(); await page.waitForTimeout(quietMs)) url = page.url();
}

async function waitUntil(page: Page, done: Locator, failures: Locator[], seconds: number, reloadEvery?: number) {
  const end = Date.now() + seconds * 1000;
  const either = failures.reduce((all, failure) => all.or(failure), done);
  for (;;) {
    const timeout = Math.max(1, Math.min(end - Date.now(), (reloadEvery ?? seconds) * 1000));
    if (await first(either).waitFor({ timeout }).then(() => true, () => false)) break;
    if (Date.now() >= end || !reloadEvery) throw new Error(`${done} did not appear in ${seconds} s`);
    await page.reload();
  }
  for (const failure of failures) expect(await visible(failure).count(), `the process failed: ${failure}`).toBe(0);
}

/** How many requests match "[METHOD ]PART[ STATUS]". With no status, they may have to have succeeded. */
function countRequests(description: string, succeeded = false) {
  const [, method, part, status] = description.match(/^(?:(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\s+)?(.*?)(?:\s+(\d{3}|any))?$/i)!;
  const fits = (got = 0) => (status ? !Number(status) || got === Number(status) : !succeeded || (got > 0 && got < 400));
  return requests.filter((sent) => sent.url.includes(part) && (!method || sent.method === method.toUpperCase()) && fits(sent.status)).length;
}

/** Waits for the checks to pass, then repeats them for that long. */
async function persist(page: Page, ms: number, checks: (check: typeof expect) => Promise<void>) {
  await checks(expect);
  const brief = expect.configure({ timeout: 250 });
  // A poll's own timeout would race its first look on a busy machine.
  const once = (read: () => unknown, not = false): unknown => new Proxy({}, {
    get: (_, matcher) => (matcher === 'not' ? once(read, true) : async (wanted: unknown) => ((not ? expect(await read()).not : expect(await read())) as any)[matcher](wanted)),
  });
  const check = new Proxy(brief, { get: (target, name) => (name === 'poll' ? once : Reflect.get(target, name)) });
  for (const end = Date.now() + ms; Date.now() < end; await page.waitForTimeout(20)) await checks(check);
}

/** The chosen value and label of the element with that data-attr-name. */
async function selectedAttr(page: Page, name: string) {
  const element = page.locator(`[data-attr-name="${inCss(name)}"]`).first();
  return [await element.getAttribute('data-attr-selected-value'), await element.getAttribute('data-attr-selected-label')];
}

/** Keeps each dialog's message. With a listener, Playwright no longer answers by itself. */
function recordDialogs(context: BrowserContext) {
  context.on('dialog', (dialog) => {
    dialogs.push(dialog.message());
    const answeredByStep = (dialog.page() as any)?.listenerCount('dialog');
    if (!answeredByStep) (dialog.type() === 'beforeunload' ? dialog.accept() : dialog.dismiss()).catch(() => {});
  });
}

function lastCopy(page: Page) {
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Gives the tab an authenticator that agrees to everything. Only Chromium has one. */
async function addPasskeys(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send('WebAuthn.enable');
  await session.send('WebAuthn.addVirtualAuthenticator', {
    options: { protocol: 'ctap2', transport: 'internal', hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
  });
}

/** An authenticator app's code (RFC 6238). A server takes each code once, so this may wait for the next. */
async function totp(key: string) {
  const settings = new URLSearchParams(key.includes('://') ? key.trim().split('?')[1] : { secret: key });
  const secret = settings.get('secret')!.toUpperCase().replace(/[\s=-]/g, '');
  const bits = [...secret].map((letter) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0')).join('');
  const periodMs = Number(settings.get('period') ?? 30) * 1000;
  const period = Math.max(Math.floor((Date.now() + Math.min(3000, periodMs / 2)) / periodMs), (spentPeriods.get(secret) ?? 0) + 1);
  spentPeriods.set(secret, period);
  await new Promise((resolve) => setTimeout(resolve, Math.max(period * periodMs - Date.now(), 0)));
  const hash = (settings.get('algorithm') ?? 'SHA1').toUpperCase().replace('SHA', 'SHA-');
  const bytes = Uint8Array.from(bits.match(/.{8}/g)!, (byte) => parseInt(byte, 2));
  const counter = new DataView(new ArrayBuffer(8));
  counter.setUint32(4, period);
  const digest = new DataView(await crypto.subtle.sign('HMAC', await crypto.subtle.importKey('raw', bytes, { name: 'HMAC', hash }, false, ['sign']), counter));
  const number = digest.getUint32(digest.getUint8(digest.byteLength - 1) & 15) & 0x7fffffff;
  return String(number).padStart(10, '0').slice(-Number(settings.get('digits') ?? 6));
}

function inJson(value: string) {
  return JSON.stringify(value).slice(1, -1);
}

function asJson(value: string) {
  return /^(-?(0|[1-9]\d*)(\.\d+)?|true|false|null)$/.test(value) ? value : JSON.stringify(value);
}

/** Sends a request with the page's cookies and its token against forgery, and keeps the reply. */
async function api(page: Page, name: string, method: string, path: string, data?: string) {
  const url = new URL(path, startURL);
  const cookies = await page.context().cookies(url.href);
  const cookie = (wanted: string) => cookies.find((each) => each.name === wanted)?.value ?? '';
  const meta = page.url().startsWith(`${url.origin}/`) && (await page.evaluate(() => document.querySelector('meta[name="csrf-token"]')?.getAttribute('content')));
  const all = { Origin: url.origin, Accept: 'application/json, */*;q=0.8', 'Content-Type': data && 'application/json', 'X-CSRF-Token': meta, 'X-XSRF-TOKEN': decodeURIComponent(cookie('XSRF-TOKEN')), 'X-CSRFToken': cookie('csrftoken') };
  const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value)) as Record<string, string>;
  captured.delete(name);
  const reply = await page.request.fetch(url.href, { method, headers, data: data && Buffer.from(data) });
  expect(reply.status(), `the status of ${method} ${url.pathname}`).toBeLessThan(400);
  // A sign-in page answers 200, though the request did nothing.
  const landed = new URL(reply.url());
  const namesSignIn = ({ pathname }: URL) => /\/(wp-)?((log|sign)[-_]?in|logon)(\/|\.\w+$|$)|\/sessions?\/new$/i.test(pathname);
  const wasTurnedAway = namesSignIn(landed) && !namesSignIn(url) && !/(log|sign)[-_]?(out|off)/i.test(url.href);
  if (landed.origin !== url.origin || wasTurnedAway) throw new Error(`${method} ${url.pathname} was sent on to ${landed.origin}${landed.pathname}`);
  captured.set(name, (await reply.text()).trim());
}

/** A reply, or the member of it that a path such as "reply.post.id" names. */
function replied(path: string) {
  const [name, ...keys] = path.split('.');
  const value = keys.reduce((node, key) => node?.[key], keys.length ? JSON.parse(kept(name)) : kept(name));
  if (value === undefined) throw new Error(`The reply has no ${path}`);
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Puts the app's data back, but only for a server on this machine. Run such specs with --workers 1. */
async function resetData(url: string, command: string, cwd: string, variables: Record<string, string>) {
  if (!/^(localhost|.*\.localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(new URL(url).hostname)) return;
  const { execSync } = await import('node:child_process');
  execSync(command, { cwd, env: { ...process.env, ...variables, WEB_TESTER_BASE_URL: url } });
}

/** A styled checkbox is often hidden or lies under its own label, which is then what a person clicks. */
async function setChecked(box: Locator, checked: boolean) {
  await breathe(box.page());
  const handle = await box.evaluateHandle((node: any) => {
    const { pointerEvents, clip, zIndex } = getComputedStyle(node);
    const isHidden = pointerEvents === 'none' || clip !== 'auto' || Number(zIndex) < 0 || node.offsetWidth <= 1;
    return (isHidden && !node.closest('label') && Array.from<Element>(node.labels ?? []).find((label) => label.checkVisibility())) || null;
  });
  const label = handle.asElement();
  if (label && (await box.isChecked()) !== checked) await label.click();
  if (label) return expect(box).toBeChecked({ checked });
  const force = await box.evaluate((node: any) => !node.disabled && Boolean(node.closest('label')) && node.matches('input'));
  await box.setChecked(checked, { force });
}

/** Loads a URL, or a path on the page's own origin. */
async function goTo(page: Page, target: string) {
  const here = page.url().startsWith('http') ? page.url() : startURL;
  await page.goto(new URL(target, /^[?#.]/.test(target) ? here : new URL(here).origin).href);
}

/** Scrolls the open dialog, else the page, else its largest pane. */
function scroll(page: Page, top: number) {
  return page.evaluate((wanted) => {
    const root = document.scrollingElement ?? document.documentElement;
    const scrolls = (pane: Element) => pane.scrollHeight > pane.clientHeight + 1 && (pane === root || /auto|scroll/.test(getComputedStyle(pane).overflowY));
    const isModal = (node: Element) => node.matches(':modal, [aria-modal=true]') || getComputedStyle(document.body).pointerEvents === 'none' || getComputedStyle(document.body).overflowY === 'hidden';
    const dialog = Array.from(document.querySelectorAll('dialog, [role=dialog], [role=alertdialog]')).filter((node) => node.checkVisibility() && isModal(node)).at(-1);
    const scope = dialog ?? root;
    const inner = Array.from(scope.querySelectorAll('*')).filter(scrolls).sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
    const around: Element[] = [];
    for (let node = scope.parentElement; node; node = node.parentElement) around.push(node);
    const pane = [scope, ...inner, ...around].find(scrolls) ?? root;
    pane.scrollTo({ top: Math.min(wanted, pane.scrollHeight), behavior: 'instant' });
  }, top);
}
