// The one meaning of "seen": painted, somewhere that a person can scroll to.

// Stands between boxes that may touch, such as flex items: it reads as a space or as nothing.
const SEAM = '\u0001';
// White space that ends a line.
const BLOCK_EDGE = '\f';
// Pages hide these controls, and draw their own in the same place.
const RESTYLED = 'input:is([type=checkbox], [type=radio], [type=file], [type=range], [role=combobox]), select';
// The browser keeps every range up to date, so thousands of them would slow the page.
const measuringRange = new Range();

/**
 * @typedef {{ by: Element, how: string }} Concealer
 *
 * What an element's ancestors and its own style leave of it. `area` is where its box can come into
 * view, and `inner` where its content can. `ground` is the plain colour behind its text, if known.
 * @typedef {{ style?: CSSStyleDeclaration, hidden?: Concealer, turned?: Concealer, cut?: Edges, area?: ClipArea, inner: ClipArea, ground?: number[] | null }} View
 */

/** One look at the page. It remembers what it works out, so it is good until the page changes. */
class Sight {
  /** @param {Element} [root] With a root, only the styles from there down count, and colours and covers do not. */
  constructor(root) {
    this.root = root;
    /** @type {Map<Element, View>} */
    this.views = new Map();
    /** @type {Map<string, ReturnType<typeof listGrounds>>} */
    this.grounds = new Map();
    this.aria = new AriaReader();
    const whole = !root && document.documentElement;
    /** @type {View} */
    this.page = { inner: whole ? pageArea() : EVERYWHERE, ground: whole ? pageColour() : null };
    this.cover = whole ? findOpaqueCover() : undefined;
  }

  /** @param {Element | null} element @returns {View} */
  viewOf(element) {
    if (!element) return this.page;
    return this.views.get(element) ?? this.views.set(element, this.workOutView(element)).get(element);
  }

  /** @param {Element} element @returns {View} */
  workOutView(element) {
    const style = getComputedStyle(element);
    const { display, position, contentVisibility } = style;
    const parent = this.viewOf(element === this.root ? null : shownParentOf(element));
    if (display === 'none') return { style, hidden: parent.hidden ?? { by: element, how: 'display: none' }, area: EVERYWHERE, inner: EVERYWHERE };
    if (display === 'contents') return { ...parent, style, cut: undefined, area: parent.inner };

    const placed = position === 'absolute' || position === 'fixed';
    const apart = placed && isInTopLayer(element) && native(element).checkVisibility();
    const outer = apart ? { ...this.page, ground: null } : parent;
    const cut = cutOf(element, style, placed);
    const room = placed ? this.areaOfPlaced(element, position, apart) : outer.inner;
    const area = cut ? narrowArea(room, cut, element) : room;
    // Content that is not laid out until it nears the window has no true place yet.
    const waits = contentVisibility === 'auto' && showsIn(boxOf(element), area);

    const how = isFaded(style) ? 'opacity: 0' : contentVisibility === 'hidden' ? 'content-visibility: hidden' : '';
    const ownFace = outer.turned && outer.style.transformStyle === 'preserve-3d' && style.transform !== 'none';
    const turned = style.backfaceVisibility === 'hidden' && facesAway(element) ? { by: element, how: 'turned away' } : undefined;
    return {
      style, cut, area, inner: waits ? EVERYWHERE : overflowArea(element, style, area),
      hidden: outer.hidden ?? (how ? { by: element, how } : undefined),
      turned: (ownFace ? undefined : outer.turned) ?? turned,
      ground: apart ? null : undefined,
    };
  }

  /** Such a box escapes the `overflow` of the ancestors below its containing block. @param {Element} element @param {string} position @param {boolean} apart */
  areaOfPlaced(element, position, apart) {
    let area = position === 'fixed' ? windowArea() : this.page.inner;
    const cutters = [];
    for (let above = element; !apart && above !== this.root && (above = shownParentOf(above));) {
      const { style, cut, inner } = this.viewOf(above);
      if (style.display === 'contents') continue;
      if ((position === 'absolute' && style.position !== 'static') || holdsFixedBoxes(style)) {
        area = inner;
        break;
      }
      if (cut) cutters.push(above);
      if (position === 'fixed' && isInTopLayer(above)) break;
    }
    return cutters.reduce((left, cutter) => narrowArea(left, this.viewOf(cutter).cut, cutter), area);
  }

  /** The plain colour that the element and its ancestors put behind its text, else null. @param {Element | null} element @returns {number[] | null} */
  groundOf(element) {
    const view = this.viewOf(element);
    if (view.ground === undefined || (view.ground === null && view.style)) {
      const colour = channelsOf(view.style.backgroundColor);
      if (view.style.backgroundImage !== 'none' || (colour[3] > 0 && colour[3] < 255)) return null;
      if (colour[3] > 0) view.ground = colour;
      else if (view.ground === undefined) view.ground = this.groundOf(shownParentOf(element));
    }
    return view.ground;
  }

  /** Whether text in `box` leaves no mark. In doubt it does leave one. @param {Element} element @param {CSSStyleDeclaration} style @param {Edges} box */
  blendsIn(element, style, box) {
    if (this.root) return false;
    if (element instanceof SVGElement) return element instanceof SVGTextContentElement && isUnpainted(style.fill, style.fillOpacity) && isUnpainted(style.stroke, style.strokeOpacity);
    const ink = channelsOf(style.webkitTextFillColor);
    const ground = ink[3] > 0 && this.groundOf(element);
    if (ink[3] > 0 && !(ground && isSameColour(ink, ground))) return false;
    if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0 || hasSolidBackground(style) && style !== this.viewOf(element).style) return false;

    const lineage = lineageOf(element);
    const isAltered = (/** @type {CSSStyleDeclaration} */ each) =>
      each.backgroundClip.includes('text') || each.mixBlendMode !== 'normal' || each.filter !== 'none' || each.backdropFilter !== 'none' || each.boxShadow.includes('inset');
    if ([style, ...lineage.map((above) => this.viewOf(above).style)].some(isAltered)) return false;

    // A picture or a coloured box that is no ancestor may lie behind the text.
    const rows = this.grounds.get(`${ink}`) ?? this.grounds.set(`${ink}`, listGrounds(ink)).get(`${ink}`);
    const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
    return !rows.get(Math.floor(y / PAINT_ROW_HEIGHT))?.some((other) => (other.decorated || !lineage.includes(other.element))
      && other.box.left <= x && x <= other.box.right && other.box.top <= y && y <= other.box.bottom);
  }

  /** What keeps a box that the element paints from being seen, else null. @param {Element} element @param {Edges} box @param {ClipArea} area @returns {Concealer | null} */
  concealerOfBox(element, box, area) {
    const { hidden, turned } = this.viewOf(element);
    if (hidden ?? turned) return hidden ?? turned;
    if (!showsIn(box, area)) {
      while (area.outer && !showsIn(box, area.outer)) area = area.outer;
      if (!area.by) return { by: element, how: 'off the screen' };
      return { by: area.by, how: isSlit(boxOf(area.by)) ? 'no size' : 'clipped away' };
    }
    return this.cover && isPaintedUnder(element, this.cover) ? { by: element, how: `covered by ${describe(this.cover)}` } : null;
  }

  /** The same for text in `box`. @param {Element} element @param {Edges} box @param {CSSStyleDeclaration} style @returns {Concealer | null} */
  concealerOfText(element, box, style = this.viewOf(element).style) {
    const found = this.concealerOfBox(element, box, this.viewOf(element).inner);
    if (found) return found;
    if (style.visibility !== 'visible') return { by: element, how: 'visibility: hidden' };
    if (box.right - box.left <= 0 || box.bottom - box.top <= 0) return { by: element, how: 'no size' };
    return this.blendsIn(element, style, box) ? { by: element, how: 'in the colour of its background' } : null;
  }

  /** What keeps the element from being seen, else null. @param {Element} element @returns {Concealer | null} */
  concealerOf(element) {
    if (element instanceof HTMLAreaElement && isVisible(element)) return this.concealerOf(imageOf(element));
    const { style, hidden, area } = this.viewOf(element);
    if (!isVisible(element)) {
      // A wrapper with no size of its own is seen by what it holds, such as a dialog.
      if (native(element).checkVisibility() && this.showsText(element)) return null;
      if (hidden) return hidden;
      if (style.visibility !== 'visible') return { by: element, how: 'visibility: hidden' };
      const scaled = /** @type {HTMLElement} */ (native(element)).offsetWidth > 0 && /** @type {HTMLElement} */ (native(element)).offsetHeight > 0;
      return { by: element, how: native(element).closest('details:not([open])') ? 'in a closed <details>' : scaled ? 'scaled to nothing' : 'no size' };
    }
    const box = boxOf(element);
    const found = this.concealerOfBox(element, box, area);
    if (!found) return this.isBareText(element) && this.blendsIn(element, style, box) && !this.showsText(element) ? this.concealerOfText(element, box) : null;
    if (native(element).matches(RESTYLED) && (found.by === element || found.by === parentOf(element))) {
      const labels = this.aria.labelsOf(element).filter(isVisible);
      if ((labels.length ? labels : [parentOf(element)]).some((standIn) => standIn && !this.concealerOfBox(standIn, boxOf(standIn), this.viewOf(standIn).area))) return null;
    }
    return found;
  }

  /** Whether the element paints nothing but its text. @param {Element} element */
  isBareText(element) {
    const { style } = this.viewOf(element);
    if (native(element).childElementCount || !squeeze(native(element).textContent)) return false;
    const colour = channelsOf(style.backgroundColor);
    const behind = this.groundOf(shownParentOf(element));
    return style.borderStyle === 'none' && style.boxShadow === 'none' && style.backgroundImage === 'none' && (colour[3] === 0 || Boolean(behind && isSameColour(colour, behind)));
  }

  /** @param {Element} element */
  showsText(element) {
    return /[^\s\u0001]/.test(this.read(element).written);
  }

  /** What is seen of a text node: all of it, less the lines that are clipped away. @param {Text} node @param {Element} element Its parent as rendered. */
  seenPartOf(node, element) {
    const { inner, style } = this.viewOf(element);
    if (!node.data.trim()) return style.visibility === 'visible' ? node.data : '';
    const range = measuringRange;
    const boxOfPart = (/** @type {number} */ start, /** @type {number} */ end) => {
      range.setStart(node, start);
      range.setEnd(node, end);
      return range.getBoundingClientRect();
    };
    // The browser draws a list's options itself.
    const box = element instanceof HTMLOptionElement ? boxOf(element) : boxOfPart(0, node.length);
    if (this.concealerOfText(element, box)) return '';
    if (this.root || element instanceof HTMLOptionElement) return node.data;
    const start = box.top < inner.top ? firstOffset(node.length, (at) => boxOfPart(0, at + 1).bottom > inner.top + 1) : 0;
    const end = box.bottom > inner.bottom ? firstOffset(node.length, (at) => boxOfPart(at, node.length).top >= inner.bottom - 1) : node.length;
    return node.data.slice(start, end);
  }

  /** The seen text of a ::before or ::after, whose place is taken to be its element's. @param {Element} element @param {string} pseudo */
  generatedTextOf(element, pseudo) {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    const text = content.includes('"') ? withoutIcons(parseContent(content).drawn) : '';
    if (!text || style.display === 'none' || isFaded(style) || style.fontSize === '0px') return '';
    const flat = style.overflow !== 'visible' && Math.min(parseFloat(style.width), parseFloat(style.height)) <= 1;
    const scaledAway = style.scale === '0' || Number.isNaN(new DOMMatrix(style.transform).inverse().a);
    const { left, top, right, bottom } = boxOf(element);
    // An element that holds only a placed ::after has no size of its own.
    const box = { left, top, right: Math.max(right, left + 2), bottom: Math.max(bottom, top + 2) };
    if (flat || scaledAway || this.concealerOfText(element, box, style)) return '';
    return style.display === 'inline' ? text : ` ${text} `;
  }

  /** The text that stands for all that is inside the element, else null. @param {Element} element */
  captionOf(element) {
    return captionOf(element);
  }

  /**
   * The seen text below `root`, with its seams: as `written` in the DOM, and as `drawn`.
   * @param {Element | null} root @param {{ generated?: boolean, appOnly?: boolean }} options
   *   With `generated`, `drawn` has what CSS adds. With `appOnly`, a dev server's overlay is left out.
   */
  read(root, { generated = false, appOnly = false } = {}) {
    /** @type {(string | { generated: string })[]} */
    const pieces = [];
    /** Returns whether the element shows any text. @param {Element} element @param {boolean} inRow @returns {boolean} */
    const collect = (element, inRow) => {
      const { style, hidden, inner } = this.viewOf(element);
      const { display } = style;
      if (display === 'none' || hidden?.how === 'content-visibility: hidden' || (appOnly && isDevOverlay(element))) return false;
      const caption = this.captionOf(element);
      if (caption === null && /^(noscript|iframe|textarea|canvas|video|audio|title|desc|defs)$/.test(native(element).localName)) return false;
      const flows = /^(inline|contents)$/.test(display) && !(element instanceof HTMLBRElement);
      const edge = flows ? '' : inRow || display.startsWith('inline') ? SEAM : display === 'table-cell' ? ' ' : BLOCK_EDGE;
      const start = pieces.push(edge) - 1;
      let shows = false;
      const add = (/** @type {string} */ text, isGenerated = false) => {
        if (text) pieces.push(isGenerated ? { generated: text } : text);
        shows ||= Boolean(text.trim());
      };
      if (caption !== null) {
        if (style.fontSize !== '0px' && !this.concealerOfText(element, boxOf(element))) add(caption);
      } else {
        const folded = element instanceof HTMLDetailsElement && !element.open;
        const isRow = display.includes('flex') && style.flexDirection.startsWith('row');
        if (generated && !hidden) add(this.generatedTextOf(element, '::before'), true);
        for (const child of shownChildrenOf(element)) {
          if (folded && native(child).nodeName !== 'SUMMARY') continue;
          if (child instanceof Element) shows = collect(child, isRow) || shows;
          else if (child instanceof Text && !hidden) add(this.seenPartOf(child, element));
        }
        if (generated && !hidden) add(this.generatedTextOf(element, '::after'), true);
      }
      // A box that is not seen parts no words.
      if (!shows && (hidden || isSlit(inner) || (edge && /absolute|fixed/.test(style.position)))) pieces.length = start;
      else pieces.push(edge);
      return shows;
    };
    if (root) collect(root, false);
    return {
      written: pieces.filter((piece) => typeof piece === 'string').join(''),
      drawn: pieces.map((piece) => (typeof piece === 'string' ? piece : piece.generated)).join(''),
    };
  }
}

/** The first offset below `length` that passes a test which all later ones pass too, else `length`. @param {number} length @param {(offset: number) => boolean} test */
function firstOffset(length, test) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The text that the browser draws on a control, or null for any other element. @param {Element} element */
function captionOf(element) {
  if (element instanceof HTMLInputElement) return /^(submit|button|reset)$/.test(element.type) ? element.value : '';
  return element instanceof HTMLSelectElement && !element.multiple && element.size < 2 ? element.selectedOptions[0]?.label ?? '' : null;
}

/** @param {string} seamed */
function withoutSeams(seamed) {
  return squeeze(seamed.replaceAll(SEAM, ' '));
}

/** The seen text of the app. For an element, the text that it shows wherever it is itself seen. @param {Element} [element] */
function visibleText(element) {
  return withoutSeams(new Sight(element).read(element ?? document.documentElement, { appOnly: !element }).written);
}

/** @param {Concealer | null} found @param {Element} element */
function describeConcealer(found, element) {
  return found ? `${found.how}${found.by === element ? '' : ` on ${describe(found.by)}`}` : '';
}

/** Why an element cannot be seen, else ''. @param {Element} element */
function whyHidden(element) {
  return describeConcealer(new Sight().concealerOf(element), element);
}

/** Some pages keep a part hidden until it is scrolled to. Returns whether it scrolled. @param {Element} element @param {Concealer | null} found */
function reveal(element, found = new Sight().concealerOf(element)) {
  if (!found || !/^(opacity|clipped)/.test(found.how) || !isVisible(found.by)) return false;
  // Scrolling to what another element clips would move a pane that a person cannot.
  const box = boxOf(found.by);
  const { area, cut } = new Sight().viewOf(found.by);
  if (showsIn(box, windowArea()) || !showsIn(box, cut ? area.outer : area)) return false;
  native(found.by).scrollIntoView({ block: 'center', behavior: 'instant' });
  return true;
}
