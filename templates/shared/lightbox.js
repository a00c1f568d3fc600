// Pictures that open at full size. The arrow keys move through all of the page's pictures.
import { el, fileUrl, nodes, thumbnailUrl } from './dom.js';

/** @typedef {{ path: string, caption: string, marks?: () => import('./dom.js').Child }} Shown Its marks are drawn over it. */

/** @type {WeakMap<Element, Shown>} */
const pictures = new WeakMap();

/** @param {Shown[]} list @param {number} index */
export function openLightbox(list, index = 0) {
  const image = el('img');
  // A page that was copied alone has only the thumbnails of some pictures.
  image.onerror = () => {
    const small = new URL(thumbnailUrl(list[index].path), location.href).href;
    if (image.src !== small) image.src = small;
  };
  const caption = el('span', 'grow clipped');
  const marks = el('span');
  const move = (/** @type {number} */ by) => {
    index = (index + by + list.length) % list.length;
    caption.textContent = image.alt = list[index].caption;
    image.src = fileUrl(list[index].path);
    marks.replaceChildren(nodes(list[index].marks?.()));
  };
  const dialog = el('dialog', {
    class: 'lightbox',
    'aria-label': 'Picture',
    onclose: () => dialog.remove(),
    onclick: (/** @type {Event} */ event) => event.target instanceof HTMLButtonElement || dialog.close(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      event.stopPropagation();
      if (event.key === 'ArrowLeft') move(-1);
      if (event.key === 'ArrowRight') move(1);
    },
  },
  el('div', 'row', caption,
    list.length > 1 && [
      el('button', { onclick: () => move(-1), 'aria-label': 'Previous picture' }, '←'),
      el('button', { onclick: () => move(1), 'aria-label': 'Next picture' }, '→'),
    ],
    el('button', { onclick: () => dialog.close(), autofocus: true }, 'Close')),
  el('div', { class: 'lightbox-view', tabindex: 0 }, el('span', 'marked', image, marks)));
  move(0);
  document.body.append(dialog);
  dialog.showModal();
}

/** A small picture that opens the lightbox. @param {string} path @param {string} caption */
export function picture(path, caption) {
  const open = () => {
    const all = [...document.querySelectorAll('.picture')];
    openLightbox(all.map((each) => /** @type {Shown} */ (pictures.get(each))), all.indexOf(button));
  };
  const button = el('button', { class: 'picture', onclick: open },
    el('img', { loading: 'lazy', src: thumbnailUrl(path), alt: caption }));
  pictures.set(button, { path, caption });
  return button;
}
