// What the page that a run ended on shows: nothing at all, a sign-in form, broken pictures.

// A page with more text than this has a sign-in box, but is about something else.
const SIGN_IN_TEXT_LIMIT = 1500;

/** @param {Element} element */
function drawsSomething(element) {
  if (!native(element).checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const { width, height } = native(element).getBoundingClientRect();
  const style = getComputedStyle(element);
  if (['::before', '::after'].some((part) => !/^(none|normal)$/.test(getComputedStyle(element, part).content))) return true;
  if (!width || !height) return false;
  if (native(element).matches('img, svg, canvas, video, audio, iframe, frame, embed, object, input, textarea, select, button, progress, meter, hr')) return true;
  // A custom element may draw in a closed shadow root.
  if (native(element).matches(':defined') && native(element).localName.includes('-') && !element.shadowRoot && !element.children.length) return true;
  // An empty root that fills the window with one colour is still an empty page.
  const isBackdrop = native(element).matches('html, body') || (width >= innerWidth * 0.9 && height >= innerHeight * 0.9);
  const isPainted = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || parseFloat(style.borderTopWidth) > 0 || style.boxShadow !== 'none';
  return style.backgroundImage.includes('url(') || (!isBackdrop && (isPainted || style.backgroundImage !== 'none'));
}

function isBlank() {
  if (document.contentType !== 'text/html' || document.body?.innerText?.trim()) return false;
  return !visibleText() && !allElements().some(drawsSomething);
}

/** The words by which an expectation can name the page's sign-in form, and whether it asks for a password. */
function readSignInForm() {
  const fields = allElements().filter((element) => native(element).matches('input[type=password]') && isVisible(element));
  const form = fields[0]?.closest('form') ?? document.querySelector('form');
  return {
    asksForPassword: fields.length === 1 && !fields[0].matches('[autocomplete=new-password]') && visibleText().length < SIGN_IN_TEXT_LIMIT,
    formText: form ? visibleText(form) : '',
    headings: [document.title, ...[...document.querySelectorAll('h1, h2')].map((heading) => visibleText(heading))],
  };
}

/** The addresses of images that have ended with nothing to draw. */
async function listUndrawnImages() {
  const empty = [...document.images].filter((image) => image.complete && image.currentSrc && !image.naturalWidth && image.checkVisibility());
  // A drawing with no size of its own has no width either, but it decodes.
  const urls = await Promise.all(empty.map((image) => image.decode().then(() => '', () => (image.width > 1 ? image.currentSrc : ''))));
  return [...new Set(urls.filter(Boolean))].slice(0, 20);
}

async function readArrival() {
  return { blank: isBlank(), undrawn: await listUndrawnImages() };
}
