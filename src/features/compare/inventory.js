// What a page shows and where: the facts that a later run is compared with.

/** @param {DOMRect} rect */
function inventoryBox({ left, top, right, bottom }) {
  const [x, y] = [Math.floor(left), Math.floor(top)];
  return [x, y, Math.ceil(right) - x, Math.ceil(bottom) - y];
}

/** [x, y, width, height] in the frame's viewport. @param {Element} element */
function inventoryBoxOf(element) {
  return inventoryBox(element.getBoundingClientRect());
}

/** Where an iframe's own viewport starts. @param {Element} iframe */
function inventoryOriginOf(iframe) {
  const [x, y] = inventoryBoxOf(iframe);
  const style = getComputedStyle(iframe);
  return [x + iframe.clientLeft + parseFloat(style.paddingLeft), y + iframe.clientTop + parseFloat(style.paddingTop)];
}

/**
 * Each visible element that has text of its own, and each other one in the picture, in document order.
 * @param {boolean} wholePage Whether the picture goes beyond the viewport.
 * @param {number} limit
 */
function takeInventory(wholePage, limit) {
  /** @type {{ element: string, text?: string, box: number[] }[]} */
  const items = [];

  /** @param {Element} element @param {string} scope The nearest id above it. */
  function visit(element, scope) {
    if (items.length >= limit) return;
    const id = element.getAttribute('id');
    let text = '';
    let gap = '';
    for (let node = element.localName === 'textarea' ? null : element.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.ELEMENT_NODE && text) gap = ' … ';
      if (!(node instanceof Text && (text || node.data.trim()))) continue;
      // Frameworks split one sentence into many nodes; an element within it has an item of its own.
      if (node.data.trim()) [text, gap] = [text + gap + node.data, ''];
      else text += ' ';
    }
    text = text.trim().slice(0, 2000);
    const rect = element.getBoundingClientRect();
    const pictured = element !== document.body && (wholePage || (rect.bottom > 0 && rect.top < innerHeight));
    if ((text || pictured) && rect.width > 1 && rect.height > 1 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) {
      const [firstClass] = element.classList;
      const name = id ? `${element.localName}#${CSS.escape(id)}` : `${scope}${element.localName}${firstClass ? `.${CSS.escape(firstClass)}` : ''}`;
      items.push({ element: name, text: text || undefined, box: inventoryBox(rect) });
    }
    const inner = id ? `#${CSS.escape(id)} ` : scope;
    for (const child of element.shadowRoot?.children ?? []) visit(child, inner);
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) visit(child, inner);
  }

  if (document.body) visit(document.body, '');
  // A phone zooms out of a wide page, and a picture of the whole page is taken without that zoom.
  const { offsetLeft = 0, offsetTop = 0, scale = 1 } = visualViewport ?? {};
  const views = { viewport: [-offsetLeft, -offsetTop, devicePixelRatio * scale], page: [scrollX, scrollY, devicePixelRatio] };
  // Thousands of small objects cross the protocol far faster as one string.
  return JSON.stringify({ items, views });
}
