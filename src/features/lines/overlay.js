// The build error that a dev server's overlay shows. Overlays for runtime errors are passed over.
/* exported readOverlay, closeViteOverlay, closeForeignOverlay */

const OVERLAY_MS = 2000;

/** @param {ParentNode | null | undefined} root @param {string[]} selectors */
function overlayText(root, ...selectors) {
  return selectors.map((selector) => /** @type {HTMLElement | null | undefined} */ (root?.querySelector(selector))?.innerText ?? '').join('\n').trim();
}

function closeViteOverlay() {
  document.querySelector('vite-error-overlay')?.remove();
}

/** When a page fails after its first bytes, Astro ends it with a second copy of Vite's client. */
function isCutShort() {
  const clients = document.querySelectorAll('script[src$="/@vite/client"]');
  return clients.length > 1 && clients[clients.length - 1] === [...document.scripts].at(-1);
}

function closeForeignOverlay() {
  if (isCutShort()) return;
  const watcher = new MutationObserver(close);
  function close() {
    if (!document.querySelector('vite-error-overlay')) return;
    closeViteOverlay();
    watcher.disconnect();
  }
  watcher.observe(document, { childList: true, subtree: true });
  close();
}

async function readOverlay() {
  // The error follows such a page after a moment.
  for (let left = isCutShort() ? OVERLAY_MS : 0; left > 0 && !document.querySelector('vite-error-overlay'); left -= 20) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const vite = document.querySelector('vite-error-overlay')?.shadowRoot;
  if (vite) return overlayText(vite, '.message-body', '.file', '#message-content', '#code h2') || overlayText(vite, '.window, div') || 'Vite shows an error';

  for (const { shadowRoot } of document.querySelectorAll('nextjs-portal')) {
    if (/Build Error|Failed to compile/.test(overlayText(shadowRoot, '#nextjs__container_errors_label', '#nextjs__container_build_error_label'))) {
      return overlayText(shadowRoot, '#nextjs__container_errors_desc', '[data-nextjs-codeframe], [data-nextjs-terminal]');
    }
  }

  const frame = /** @type {HTMLIFrameElement | null} */ (document.querySelector('iframe#webpack-dev-server-client-overlay'));
  return overlayText(frame?.contentDocument, 'body').match(/^ERROR in (?!Uncaught runtime)[^]*/m)?.[0] ?? null;
}
