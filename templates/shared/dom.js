// What every page builds on: its data, its embedded files, and elements whose text stays text.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | ChildList} Child Lists are flattened, and null, undefined and false left out. */
/** @typedef {Array<Leaf | Array<Leaf | Array<Leaf | Leaf[]>>>} ChildList */

/** @param {string} id */
const readJson = (id) => JSON.parse(document.getElementById(id)?.textContent ?? '{}');

/** The document that the page was written from, such as a result.json. @type {any} */
export const data = readJson('data');

/** @type {Map<string, number | null>} */
const files = new Map(Object.entries(readJson('files')));

/** @type {Map<number, string>} */
const fileUrls = new Map();

/** @param {Child[]} children */
export function nodes(...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(4)) {
    if (child instanceof Node) fragment.append(child);
    else if (child || child === 0) fragment.append(String(child));
  }
  return fragment;
}

/**
 * el('button', { class: 'quiet', onclick: copy }, 'Copy'). A string in place of the attributes is
 * the class. An attribute that is false, null or undefined is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, unknown>} [attributes]
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes || null } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), (event) => value(event));
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(nodes(children.flat(3)));
  return element;
}

/** A link to a web address. Any other scheme gives plain text. @param {string} url @param {Child} [label] */
export function link(url, label = url) {
  return /^https?:\/\//i.test(url) ? el('a', { href: url, rel: 'noreferrer' }, label) : el('span', '', label);
}

/** A URL of the run's own site from its path on. @param {string} url */
export function shortUrl(url) {
  const [origin] = /^https?:\/\/[^/]+/.exec(data.requestedUrl ?? data.baseUrl ?? '') ?? [];
  return origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

/** The URL of a file, by its path from the page's folder. @param {string} path */
export function siblingUrl(path) {
  return `./${path.split('/').map(encodeURIComponent).join('/')}`;
}

/** The URL of an embedded file, or else of the file beside the page. @param {string} path */
export function fileUrl(path) {
  const number = files.get(path);
  if (!number) return siblingUrl(path);
  if (!fileUrls.has(number)) {
    const holder = /** @type {HTMLScriptElement} */ (document.getElementById(`file-${number}`));
    const text = atob(holder.text);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    fileUrls.set(number, URL.createObjectURL(new Blob([bytes], { type: holder.type })));
  }
  return /** @type {string} */ (fileUrls.get(number));
}

/** The URL of a picture's embedded thumbnail, or else of the picture. @param {string} path */
export function thumbnailUrl(path) {
  return fileUrl(files.get(`thumbnail:${path}`) ? `thumbnail:${path}` : path);
}

/** How many files did not fit in the page. */
export const filesLeftOut = [...files.values()].filter((number) => number === null).length;

/** "3 steps". @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** "45 ms", "1.4 s" or "2 min 5 s". @param {number} ms */
export function duration(ms) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A moment in the reader's time zone. @param {string | number | undefined} time */
export function date(time) {
  return time ? new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }) : '';
}
