// Colours, and WCAG's contrast between text and what is painted behind it.

/** @typedef {[number, number, number, number]} Rgba Channels to 255, and alpha to 1. */

/** @type {Map<string, Rgba>} */
const readColours = new Map();

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let colourCanvas;

/** A computed colour of any colour space, in sRGB. @param {string} css @returns {Rgba} */
function readColour(css) {
  let colour = readColours.get(css);
  if (colour) return colour;
  if (css.startsWith('rgb')) {
    const [red, green, blue, alpha = 1] = css.slice(css.indexOf('(') + 1, -1).split(',').map(Number);
    colour = [red, green, blue, alpha];
  } else {
    colourCanvas ??= /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true }));
    colourCanvas.clearRect(0, 0, 1, 1);
    colourCanvas.fillStyle = css;
    colourCanvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = colourCanvas.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  readColours.set(css, colour);
  return colour;
}

/** @param {Rgba} front @param {Rgba} back @param {number} [opacity] Of both together. @returns {Rgba} */
function colourOver(front, back, opacity = 1) {
  const alpha = front[3] + back[3] * (1 - front[3]);
  const mix = (/** @type {number} */ at) => (alpha ? (front[at] * front[3] + back[at] * back[3] * (1 - front[3])) / alpha : 0);
  return [mix(0), mix(1), mix(2), alpha * opacity];
}

/** @param {Rgba} one @param {Rgba} other */
function contrastRatio(one, other) {
  const linear = (/** @type {number} */ value) => (value <= 10.31 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const [light, dark] = [one, other].map(([red, green, blue]) => 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05).sort((a, b) => b - a);
  return light / dark;
}

/** @param {Rgba} colour */
function colourHex(colour) {
  return `#${colour.slice(0, 3).map((value) => Math.round(value).toString(16).padStart(2, '0')).join('')}`;
}

/** The one of a failing pair that is further from black and white: a link colour is one cause on every pale ground. @param {Rgba} ink @param {Rgba} ground */
function weakerColour(ink, ground) {
  const [inkIs, groundIs] = [ink, ground].map((colour) => Math.min(contrastRatio(colour, [0, 0, 0, 1]), contrastRatio(colour, [255, 255, 255, 1])));
  const shade = (/** @type {Rgba} */ colour) => (contrastRatio(colour, [0, 0, 0, 1]) > 4.58 ? 'light' : 'dark');
  return inkIs >= groundIs ? `${colourHex(ink)} on ${shade(ground)}` : `${shade(ink)} on ${colourHex(ground)}`;
}

/** Whether it paints more than a flat colour. @param {SceneBox} box */
function paintsPicture({ element, style }) {
  return SCENE_GRAPHICS.test(element.localName) || style.backgroundImage !== 'none' || style.borderImageSource !== 'none';
}

/** @param {SceneBox} box */
function paintsAnything(box) {
  return box.shown && (paintsPicture(box) || readColour(box.style.backgroundColor)[3] > 0 || box.style.backdropFilter !== 'none');
}

/** Whether a ::before, an ::after or an inner shadow may lie behind a line of text. @param {SceneBox} box @param {Area} line */
function mayPaintBehind({ element, style }, line) {
  if (/\d\d+px inset/.test(style.boxShadow)) return true;
  return ['::before', '::after'].some((name) => {
    const { content, position, width, height, backgroundImage, backgroundColor, borderTopWidth } = getComputedStyle(element, name);
    if (content === 'none' || position === 'static') return false;
    const border = 2 * parseFloat(borderTopWidth);
    const large = parseFloat(width) + border > areaWidth(line) / 2 && parseFloat(height) + border > areaHeight(line) / 2;
    return large && (backgroundImage !== 'none' || readColour(backgroundColor)[3] > 0 || border > areaHeight(line) / 2);
  });
}

/** @returns {Rgba} */
function canvasColour() {
  const declared = getComputedStyle(document.documentElement).colorScheme;
  const scheme = declared === 'normal' ? document.querySelector('meta[name=color-scheme i]')?.getAttribute('content') ?? '' : declared;
  const dark = /dark/.test(scheme) && (!/light/.test(scheme) || matchMedia('(prefers-color-scheme: dark)').matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/**
 * The colours of the text and of its ground as they reach the screen, and the boxes that the ground
 * comes from; null where a picture or a filter takes part.
 * @param {SceneBox} box @param {SceneBox[]} layers From the text backwards. @param {Spot} spot @param {Rgba} canvas
 * @param {{ layer: SceneBox, colour: Rgba }} [stop] A gradient to take as one of its colours.
 */
function blendLayers(box, layers, spot, canvas, stop) {
  let ink = readColour(box.style.webkitTextFillColor);
  /** @type {Rgba} */
  let ground = [0, 0, 0, 0];
  const through = [];
  for (const layer of layers) {
    const { style, element } = layer;
    const around = boxHolds(layer, box);
    if (around && (style.mixBlendMode !== 'normal' || !/^(none|drop-shadow)/.test(style.filter))) return null;
    const here = layer.display !== 'contents' && layer.shown &&
      (areaHolds(layer.rect, spot) || layer.inner.layer === layer || !around || element === document.body || !layer.parent);
    if (here && ground[3] < 0.99) {
      if ((paintsPicture(layer) && layer !== stop?.layer) || style.backdropFilter !== 'none') return null;
      through.push(layer);
    }
    const [red, green, blue, alpha] = colourOver(layer === stop?.layer ? stop.colour : [0, 0, 0, 0], readColour(style.backgroundColor));
    /** @type {Rgba} */
    const paint = [red, green, blue, here ? alpha * (around ? 1 : layer.opacity) : 0];
    const opacity = around ? Number(style.opacity) : 1;
    [ink, ground] = [colourOver(ink, paint, opacity), colourOver(ground, paint, opacity)];
  }
  return { ink: colourOver(ink, canvas), ground: colourOver(ground, canvas), through };
}

/**
 * The blend that decides the matter. Over a gradient there is one only if all its colours pass, or
 * all fail.
 * @param {SceneBox} box @param {SceneBox[]} layers @param {Spot} spot @param {Rgba} canvas @param {number} needed
 */
function decidingBlend(box, layers, spot, canvas, needed) {
  const flat = blendLayers(box, layers, spot, canvas);
  const layer = flat ? undefined : layers.find(paintsPicture);
  const image = layer?.style.backgroundImage ?? '';
  if (!layer || layer.style.backgroundSize !== 'auto' || layer.style.backgroundClip === 'text' || !/^[a-z-]+gradient\((?!.*(gradient|url)\()/.test(image)) return flat;
  const blends = (image.match(/\b(rgba?|(ok)?l(ab|ch)|color)\([^)]*\)/g) ?? []).map((css) => blendLayers(box, layers, spot, canvas, { layer, colour: readColour(css) }));
  if (!blends.length || blends.includes(null)) return null;
  const ratioOf = (/** @type {typeof flat} */ blend) => (blend ? contrastRatio(blend.ink, blend.ground) : 0);
  blends.sort((a, b) => ratioOf(b) - ratioOf(a));
  return ratioOf(blends[0]) < needed || ratioOf(blends.at(-1)) >= needed ? blends[0] : null;
}

/** @param {SceneBox} box @param {Rgba} ink */
function hasOutline({ style }, ink) {
  const shadows = style.textShadow.match(/[a-z]+\([^)]*\)/g) ?? [];
  return parseFloat(style.webkitTextStrokeWidth) > 0 || shadows.some((shadow) => contrastRatio(colourOver(readColour(shadow), ink), ink) >= 3);
}

/** WCAG asks nothing of inactive controls and their labels. @param {SceneBox} box */
function isInactive({ element }) {
  const label = element.closest('label');
  return Boolean(element.closest(':disabled, [aria-disabled=true], .disabled, [inert]') || label?.control?.matches(':disabled'));
}

/** Text in fields and on input buttons, which is in no text node. @param {Scene} scene */
function fieldTexts(scene) {
  return scene.controls.flatMap((control) => {
    const { element } = control.box;
    const worded = element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && /^(text|search|email|url|tel|number|submit|button|reset)$/.test(element.type));
    return worded && element.value && readColour(control.box.style.webkitTextFillColor)[3] > 0 ? [control] : [];
  });
}

/** @param {Scene} scene */
function checkContrast(scene) {
  const canvas = canvasColour();
  let unknown = 0;
  for (const item of [...scene.texts, ...fieldTexts(scene)]) {
    const { box, seen: [line] } = item;
    if (!line || isInactive(box)) continue;
    const spot = areaCentre(line);
    const strangers = strangersAt(scene, box, spot).filter(paintsAnything);
    let layers = boxLineage(box);
    if (strangers.length) {
      const [stack] = stacksAt(scene, box, [spot]);
      const depth = depthIn(stack, box);
      if (depth < 0 || strangers.some(({ style }) => style.pointerEvents === 'none')) {
        unknown++;
        continue;
      }
      if (stack.slice(0, depth).some((other) => paintsAnything(other) && !boxHolds(other, box))) continue;
      layers = [...new Set([box, ...stack.slice(depth), ...layers])];
    }
    const size = parseFloat(box.style.fontSize);
    const large = size >= 24 || (size >= 18.66 && Number(box.style.fontWeight) >= 700);
    const needed = large ? 3 : 4.5;
    const blend = box.unsure ? null : decidingBlend(box, layers, spot, canvas, needed);
    const ratio = blend ? contrastRatio(blend.ink, blend.ground) : 0;
    if (ratio >= needed) continue;
    if (!blend || hasOutline(box, blend.ink) || blend.through.some((layer) => mayPaintBehind(layer, line))) {
      unknown++;
      continue;
    }
    const colours = `${colourHex(blend.ink)} on ${colourHex(blend.ground)}`;
    const severity = ratio < 1.5 && !large ? 'high' : ratio < needed - 0.5 ? 'medium' : 'low';
    addFinding('contrast', severity, `${quoteItem(item)} is ${colours}, ${(Math.floor(ratio * 100) / 100).toFixed(2)}:1 where ${needed}:1 is needed`,
      { element: box.element, cause: weakerColour(blend.ink, blend.ground), sitewide: true });
  }
  if (unknown) addUnchecked('contrast', 'text over a picture, a steep gradient or an effect', unknown);
}
