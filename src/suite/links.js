// The links of a page, for the crawler.

const LINKS_LISTED = 5000;

/** What a person, or a screen reader, would call it. @param {Element} link */
function labelsOfLink(link) {
  const inner = link.querySelector('[alt], [aria-label]');
  const labels = [
    link.textContent, link.getAttribute('aria-label'), link.getAttribute('title'),
    inner?.getAttribute('alt'), inner?.getAttribute('aria-label'),
  ];
  return labels.map((label) => squeeze(label ?? '').slice(0, 120)).filter(Boolean);
}

/** Whether a script sends it with another method, so that its address is not where it leads. @param {Element} link */
function isScriptedLink(link) {
  const method = link.getAttribute('data-method') ?? link.getAttribute('data-turbo-method') ?? 'get';
  return method.toLowerCase() !== 'get' || link.matches('[hx-post], [hx-put], [hx-patch], [hx-delete]');
}

function listLinks() {
  const links = new Map();
  for (const element of allElements(document)) {
    if (links.size === LINKS_LISTED) break;
    if (!(element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement)) continue;
    // href="" and href="#" only give a script something to be clicked by.
    const isButton = /^#?$/.test(element.getAttribute('href')?.trim() ?? '');
    if (isButton || element.origin !== location.origin || isScriptedLink(element)) continue;
    const link = {
      url: element.href,
      labels: labelsOfLink(element),
      asksFirst: element.matches('[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*="confirm("]'),
      download: element.hasAttribute('download'),
    };
    links.set(JSON.stringify(link), link);
  }
  return { url: location.href, isHtml: /html/.test(document.contentType), links: [...links.values()] };
}
