// Runs in the page's own world before its scripts, and reports the crashes that never become
// uncaught errors: a framework or an error reporter took them, or the app only logged them.
// In a worker it watches only the log.
(() => {
  const { Error, TypeError, ReferenceError, Proxy, WeakSet, setTimeout } = globalThis;
  const { apply, defineProperty, ownKeys } = Reflect;
  const { debug } = console;
  const scope = /** @type {any} */ (globalThis);

  // "Failed to fetch" is the browser's own message, but "Failed to fetch orders" is an app's.
  const NETWORK_FAILURE = /Failed to fetch(?! (?!dynamically)\w)|fetch failed|network ?error|network request failed|Load failed|Loading (CSS )?chunk|Unable to preload/i;
  const NETWORK_NAMES = /^(Abort|Timeout|Axios|Fetch|Network|HTTP|Response|ChunkLoad|Cancel)/i;
  // V8's own words for a slip in the code, as against an error that the app chose to throw.
  const SLIP = /Cannot (read|set|destructure|convert undefined|access ')|is not (a function|defined|iterable|a constructor)|Assignment to constant|Maximum call stack/;
  const LOGGED_SLIP = new RegExp(`\\b(Type|Reference|Range)Error: .*(${SLIP.source})[^]*`);
  // Without the error's name, only words that no app would choose for itself are proof.
  const SLIP_MESSAGE = /Cannot (read|set) properties of (null|undefined) \((reading|setting) '[^]*|Cannot destructure property '[^]*/;

  /** @type {WeakSet<object>} */
  const told = new WeakSet();
  /** How much of what a look-ahead throws can be believed; see main-hook.js. Empty before one. */
  let trust = '';
  let vueIsHandling = false;

  /** @param {any} value */
  const isError = (value) => value instanceof Error;

  /** A failed request, or a framework's way to redirect or say "not found". @param {any} error */
  function isExpected(error) {
    const status = error.status ?? error.statusCode ?? error.response?.status;
    if (typeof status === 'number' && status < 500) return true;
    // Next gives a digest to its own signals and to the crashes of its server, whatever their cause.
    if (error.digest) return /^(NEXT_|BAILOUT_)/.test(error.digest);
    const message = error.message ?? error;
    // The browser only notes that a layout took another frame, but Angular makes an Error of that.
    if (/^ResizeObserver loop/.test(error.cause?.message ?? message)) return true;
    return !SLIP.test(message) && (NETWORK_NAMES.test(error.name) || NETWORK_FAILURE.test(message));
  }

  /** @param {any} error */
  const isSlip = (error) => error instanceof TypeError || error instanceof ReferenceError || (isError(error) && LOGGED_SLIP.test(String(error)));

  /** @param {any} error */
  function isBelievable(error) {
    if (trust === 'slips') return isSlip(error) && SLIP.test(error.message);
    return trust === 'names' ? error instanceof ReferenceError : trust !== 'nothing';
  }

  /** browser/console.c knows this message by its first word. @param {any} error @param {string} catcher */
  function tell(error, catcher) {
    if (error === null || error === undefined || told.has(error) || isExpected(error) || !isBelievable(error)) return;
    if (typeof error === 'object') told.add(error);
    debug('web-tester-crash', catcher, error);
  }

  /** A framework's error handler, which now also reports what it is given. @param {any} handler @param {string} catcher */
  const watchHandler = (handler, catcher) => handler && new Proxy(handler, {
    apply(call, self, values) {
      if (isError(values[0])) tell(values[0], catcher);
      return apply(call, self, values);
    },
  });

  /** @param {any} node */
  function findReactRoot(node) {
    const key = ownKeys(node).find((each) => typeof each === 'string' && each.startsWith('__reactContainer$'));
    return key ? node[key]?.stateNode : node._reactRootContainer?._internalRoot;
  }

  /** Whether a React error boundary has just taken an error. */
  function hasReactCaught() {
    const fibers = [document, ...document.querySelectorAll('*')].flatMap((node) => findReactRoot(node)?.current ?? []);
    for (let fiber; (fiber = fibers.pop());) {
      // This is the DidCapture flag of a class component, which moved in React 18.
      const captured = 'subtreeFlags' in fiber ? fiber.flags & 128 : (fiber.flags ?? fiber.effectTag) & 64;
      if (fiber.tag === 1 && captured) return true;
      fibers.push(...[fiber.sibling, fiber.child].filter(Boolean));
    }
    return false;
  }

  /** Who is logging an error, if it is a framework. Minifiers keep the names of properties. @param {any[]} values */
  function nameLogger(values) {
    if (!scope.document) return '';
    if (vueIsHandling) return 'Vue';
    if (values[0] === 'ERROR' && document.querySelector('[ng-version]')) return 'Angular';
    const stack = String(new Error().stack);
    if (/handleError\b.*(\/generated\/.*app\.js|\/hooks\.client\.|\/immutable\/entry\/app\.)/.test(stack)) return 'SvelteKit';
    return /\bcallback\b|componentDidCatch/.test(stack) && hasReactCaught() ? 'a React error boundary' : '';
  }

  /** A slip that a logged value holds, as `{ error }` or an error's `cause` does. No getter is run. @param {any} value */
  function findHeldSlip(value) {
    if (typeof value !== 'object' || value === null || Array.isArray(value) || ArrayBuffer.isView(value)) return undefined;
    return ownKeys(value).slice(0, 50).map((key) => Reflect.getOwnPropertyDescriptor(value, key)?.value)
      .find((held) => isSlip(held) && SLIP.test(held.message));
  }

  /** @param {any[]} values */
  function findLoggedSlip(values) {
    const text = values.filter((value) => typeof value === 'string').join(' ');
    return values.find(isSlip) ?? values.map(findHeldSlip).find(Boolean)
      ?? (values.some(isError) ? undefined : (text.match(LOGGED_SLIP) ?? text.match(SLIP_MESSAGE))?.[0]);
  }

  /** @param {any[]} values */
  function judgeLog(values) {
    const error = values.find(isError);
    const logger = error && !told.has(error) ? nameLogger(values) : '';
    if (logger) tell(error, logger);
    else if (!told.has(error)) tell(findLoggedSlip(values), 'code that logged it');
  }

  console.error = new Proxy(console.error, {
    apply(call, self, values) {
      try {
        judgeLog(values);
      } catch {
        // A value with getters that throw must still be logged.
      }
      return apply(call, self, values);
    },
  });

  if (!scope.document) return;

  // React 19 logs nothing if the app gives its root an onCaughtError, as error reporters ask for.
  // A new root shows itself by listening to every event, even to this obsolete one.
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(call, self, values) {
      const root = values[0] === 'dragexit' && self && findReactRoot(self);
      if (root?.onCaughtError) root.onCaughtError = watchHandler(root.onCaughtError, 'a React error boundary');
      return apply(call, self, values);
    },
  });

  /** For the errors of a root component, which has no parent to hear them. @param {any} config */
  function watchVueApp(config) {
    // Nuxt looks for its own handler by identity, and its root renders nothing but children.
    if (scope.useNuxtApp || scope.__NUXT__) return;
    let handler = watchHandler(config.errorHandler, 'Vue');
    defineProperty(config, 'errorHandler', {
      configurable: true,
      enumerable: true,
      set: (value) => (handler = watchHandler(value, 'Vue')),
      get() {
        // With no handler, Vue logs the error straight after it has looked for one.
        vueIsHandling = !handler;
        Promise.resolve().then(() => (vueIsHandling = false));
        return handler;
      },
    });
  }

  // Vue calls each function of this list with the component that it is setting up. An
  // errorCaptured hook (`ec`) then hears its children's errors before any handler of the app.
  /** @type {WeakSet<object>} */
  const watched = new WeakSet();
  /** @param {any} instance */
  function watchVueComponent(instance) {
    if (!instance?.appContext || watched.has(instance)) return;
    watched.add(instance);
    (instance.ec ??= []).push((/** @type {any} */ error) => {
      if (isError(error)) tell(error, 'Vue');
    });
    if (!instance.parent && !watched.has(instance.appContext)) watchVueApp(instance.appContext.config);
    watched.add(instance.appContext);
  }
  defineProperty(scope, '__VUE_INSTANCE_SETTERS__', { value: [watchVueComponent], configurable: true, writable: true });

  /** Finds an app's ErrorHandler in its injectors, and does not make one that is yet to be made. @param {any[]} rootView */
  function watchAngularApp(rootView) {
    const injectors = new Set(rootView.filter((slot) => slot?.parentInjector));
    for (const injector of injectors) {
      for (const link of ['parentInjector', 'injector', '_r3Injector', 'parent']) if (injector[link]) injectors.add(injector[link]);
      for (const [token, record] of injector.records instanceof Map ? injector.records : []) {
        // Many services have a handleError, but only Angular's own class logs like this.
        const method = Reflect.getOwnPropertyDescriptor(Object(token?.prototype), 'handleError')?.value;
        if (!record || typeof method !== 'function' || !/_console\.error\(.ERROR/.test(String(method))) continue;
        const watch = (/** @type {any} */ handler) => {
          if (typeof handler?.handleError === 'function') Reflect.set(handler, 'handleError', watchHandler(handler.handleError, 'Angular'));
          return handler;
        };
        watch(record.value);
        record.factory &&= new Proxy(record.factory, { apply: (call, self, values) => watch(apply(call, self, values)) });
      }
    }
  }

  // Angular marks its root element with the key under which it then puts the root view into a Map.
  defineProperty(Element.prototype, '__ngContext__', {
    configurable: true,
    set(value) {
      defineProperty(this, '__ngContext__', { value, configurable: true, enumerable: true, writable: true });
      if (typeof value !== 'number' || !this.hasAttribute('ng-version')) return;
      const { set } = Map.prototype;
      Promise.resolve().then(() => Map.prototype.set === noteView && (Map.prototype.set = set));
      const noteView = Map.prototype.set = function (/** @type {unknown} */ key, /** @type {unknown} */ view) {
        Map.prototype.set = set;
        try {
          if (key === value && Array.isArray(view)) watchAngularApp(view);
        } catch {
          // The app must start even if its injectors are not as we know them.
        }
        return apply(set, this, [key, view]);
      };
    },
  });

  // A Svelte boundary logs nothing. But in one of Svelte's own microtasks, it asks whether the error
  // that it took is a promise, and only then does Error.prototype have this getter.
  const notesError = {
    configurable: true,
    get() {
      tell(this, 'a Svelte boundary');
    },
  };
  scope.queueMicrotask = new Proxy(queueMicrotask, {
    apply: (call, self, [task]) => apply(call, self, [!scope.__svelte || typeof task !== 'function' ? task : () => {
      defineProperty(Error.prototype, 'then', notesError);
      try {
        task();
      } finally {
        Reflect.deleteProperty(Error.prototype, 'then');
      }
    }]),
  });

  /** @param {Event} event @param {any} error @param {boolean} counts */
  function onUncaught(event, error, counts) {
    if (trust) {
      // The page's own reporter must not hear of what has not happened yet.
      event.preventDefault();
      event.stopImmediatePropagation();
      tell(error, '');
    } else if (counts) {
      setTimeout(() => event.defaultPrevented && tell(error, `the page's ${event.type} listener`));
    }
  }

  addEventListener('error', (event) => onUncaught(event, event.error, true));
  // Libraries cancel the rejections that they use to call off their own work.
  addEventListener('unhandledrejection', (event) => onUncaught(event, event.reason, isSlip(event.reason)));
  addEventListener('web-tester-trust', (event) => (trust = /** @type {CustomEvent} */ (event).detail));
})();
