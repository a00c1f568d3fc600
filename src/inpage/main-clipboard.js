// Reports each text that the page copies. The real clipboard is never read: runs that share a
// browser share it too, and in a browser with a window it is the user's own.
(() => {
  const scope = /** @type {any} */ (window);
  /** @type {(text: string) => void} */
  const report = scope.webTesterCopied;
  delete scope.webTesterCopied;
  if (!report) return;
  const { apply } = Reflect;
  const { MessageChannel, Proxy } = window;

  /** @param {any} owner @param {string} name @param {(call: Function, self: any, values: any[]) => any} around */
  function wrap(owner, name, around) {
    if (owner) owner[name] = new Proxy(owner[name], { apply: around });
  }

  /** @param {ClipboardItem} item */
  async function readItem(item) {
    const type = item.types.includes('text/plain') ? 'text/plain' : item.types.find((each) => each.startsWith('text/'));
    return type ? (await item.getType(type)).text() : '';
  }

  // A write that the browser refuses has copied nothing.
  const clipboard = scope.Clipboard?.prototype;
  wrap(clipboard, 'writeText', (call, self, values) => apply(call, self, values).then(() => report(String(values[0]))));
  wrap(clipboard, 'write', (call, self, values) => apply(call, self, values).then(() => {
    readItem([...values[0]][0]).then(report, () => {});
  }));

  /** @type {WeakMap<DataTransfer, string>} */
  const given = new WeakMap();
  wrap(DataTransfer.prototype, 'setData', (call, self, values) => {
    apply(call, self, values);
    if (/^text(\/plain)?$/i.test(values[0])) given.set(self, String(values[1]));
  });

  /** The selection is copied, unless a handler cancels that and gives a text of its own. @param {ClipboardEvent} event */
  function onCopy(event) {
    if (!event.isTrusted) return;
    const selected = String(getSelection());
    const data = /** @type {DataTransfer} */ (event.clipboardData);
    const afterHandlers = new MessageChannel();
    afterHandlers.port1.onmessage = () => {
      const text = event.defaultPrevented ? given.get(data) : selected;
      if (text) report(text);
    };
    afterHandlers.port2.postMessage(0);
  }
  addEventListener('copy', onCopy, true);
  addEventListener('cut', onCopy, true);
})();
