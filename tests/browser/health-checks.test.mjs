// Each check on a page where it must fire, and on near misses where it must not. One run at the
// phone's size takes all pages; a page must give exactly its `finds`: "check severity selector".
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { healthSite, page, steady } from '../support/health.mjs';

const WORDS = 'Hand-thrown stoneware from a small kiln by the harbour, glazed in sea green.';
const TALL = `<div style="height:1800px"><p>${WORDS}</p></div>`;
const BAR = 'position:fixed;left:0;right:0;height:70px;background:#123;color:#fff';
const VEIL = 'position:fixed;inset:0';
const DOT = 'width:14px;height:14px;padding:0;border:0;font-size:9px';
const whenSeen = (id, script) => `<script>new IntersectionObserver(([{ isIntersecting, target }], observer) => {
  if (isIntersecting) { observer.disconnect(); ${script} } }).observe(document.getElementById('${id}'))</script>`;

const PAGES = {
  'a box wider than the screen': {
    html: page(`<div id=wide style="width:600px">${WORDS}</div>`),
    finds: ['overflow high #wide'],
  },
  'text cut at the side, at the foot and on a button': {
    html: page(`<div id=side style="width:120px;overflow:hidden;white-space:nowrap">${WORDS}</div>
      <div id=foot style="width:200px;height:36px;overflow:hidden">${WORDS}</div>
      <div id=flex style="display:flex;width:120px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis">${WORDS}</div>
      <div style="overflow:hidden"><table style="white-space:nowrap"><tr><td>Teapot<td id=cell>${WORDS}</table></div>
      <input id=send type=submit value="Place your order" style="width:50px;height:30px">`),
    finds: ['clipped-text medium #side', 'clipped-text medium #foot', 'clipped-text medium #flex', 'clipped-text medium #cell', 'clipped-text medium #send'],
  },
  'ellipsis, line clamps, teasers, carousels, scrolling tables and marquees': {
    html: page(`<p style="width:120px;overflow:hidden;white-space:nowrap;text-overflow:ellipsis"><b>Teapot:</b> ${WORDS}</p>
      <p style="width:200px;overflow:hidden;display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2">${WORDS}</p>
      <div style="width:200px;max-height:40px;overflow:hidden">${WORDS}</div><button>Read more</button>
      <div style="overflow:hidden"><div style="display:flex">${`<div style="flex:0 0 300px">${WORDS} <button>Buy</button></div>`.repeat(3)}</div></div>
      <div style="position:relative;height:110px">${[1, 2].map((n) => `<div class=face style="position:absolute;inset:0;background:#fff">${n}. ${WORDS} <button>Go</button></div>`).join('')}</div>
      <div style="overflow-x:auto"><table style="white-space:nowrap"><tr><td>${WORDS}<td>${WORDS}<td><button>Edit</button></table></div>
      <div style="overflow:hidden;white-space:nowrap"><div style="animation:run 9s linear infinite">${WORDS}</div></div>
      <div style="height:0;overflow:hidden"><p>${WORDS}</p><button>Folded</button></div>
      <details><summary>Care</summary>${WORDS}</details>
      <h1 style="font-size:40px;line-height:1;overflow:hidden">Tight headings, two lines long</h1>`,
    '<style>@keyframes run { to { transform: translateX(-100%) } }</style>'),
    finds: [],
  },
  'screen-reader text, closed drawers, sticky headers and bars with room left': {
    html: page(`<a href=#main style="position:absolute;left:-9999px;color:#eee">Skip</a>
      <span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0);white-space:nowrap;color:#eee">${WORDS}</span>
      <span style="position:absolute;clip-path:inset(50%);color:#eee">Sale</span>
      <header style="position:sticky;top:0;height:60px;background:#fff;z-index:1"><a href=#main style="display:block;width:60px;overflow:hidden;text-indent:-999px">Shop</a></header>
      <nav style="position:fixed;top:0;right:0;width:300px;height:100%;background:#fff;transform:translateX(100%)"><button>Close</button>${TALL}</nav>
      <aside style="position:fixed;left:0;right:0;top:100%;height:400px"><button>Share</button></aside>
      <main id=main style="padding-bottom:80px">${`<p>${WORDS} <button>Add</button></p>`.repeat(20)}</main>
      <div style="${BAR};bottom:0">Cart</div>`),
    finds: [],
  },
  'a covered button, covered text and lines drawn over each other': {
    html: page(`<div style="position:relative"><button id=pay>Pay</button><div id=promo style="position:absolute;inset:0;width:150px;background:gold">Sale</div></div>
      <div style="position:relative"><p id=story>${WORDS}</p><div id=plate style="position:absolute;top:0;width:250px;height:30px;background:navy"></div></div>
      <p id=first style="height:0;margin:0">Harbour teapot</p><p style="margin:0">Twenty pounds</p>
      <h4 id=heading style="position:relative">User account management (total: 1)<button style="position:absolute;left:230px;top:-6px;width:150px;text-align:left">Create</button></h4>`),
    finds: ['overlap high #pay', 'overlap medium #story', 'overlap medium #first', 'overlap medium #heading'],
  },
  'fixed bars over the first heading and the last button': {
    html: page(`<div id=top style="${BAR};top:0">Shop</div><h1 id=title style="margin:0">Checkout today</h1>${TALL}<button id=order>Order</button><div id=end class=menu style="${BAR};bottom:0">Cart</div>`),
    finds: ['overlap high #order', 'overlap medium #title'],
  },
  'a backdrop that was left behind is one cause': {
    html: page(`<p><button id=one>One</button> <button>Two</button> <a href=#x>Three</a></p><div id=stuck class=modal-backdrop style="${VEIL}"></div>`),
    finds: ['overlap high #one'],
  },
  'badges, floating labels, styled inputs, stretched links, open menus and cookie notices': {
    html: page(`<p style="position:relative;width:90px"><button>Inbox</button><span style="position:absolute;top:-8px;right:10px;background:#900;color:#fff;font-size:10px">3</span></p>
      <p style="position:relative"><input id=mail style="height:40px"><label for=mail style="position:absolute;inset:0;width:180px">Email</label></p>
      <p style="position:relative"><button>Choose</button><input type=file aria-label=File style="position:absolute;inset:0;opacity:0"></p>
      <div style="position:relative"><button>Reload</button><div style="position:absolute;inset:0;background:#fffa">Wait</div></div>
      <div class=card style="position:relative"><p>${WORDS}</p><a href=#more>More</a></div>
      <div style="position:relative"><img src=/picture.svg alt="" height=100 width=300><p style="position:absolute;top:0;color:#fff;background:#000">Caption</p></div>
      <div style="position:relative"><button aria-expanded=true>Sort</button><div style="position:absolute;width:300px;height:80px;background:#fff"><button>Price</button></div></div>
      <p><button>Under the menu</button></p>${TALL}<button>Last</button><div style="${BAR};bottom:0">We use cookies <button>OK</button></div>`,
    '<style>.card a::after { content: ""; position: absolute; inset: 0 }</style>'),
    finds: [],
  },
  'an open <dialog> on a locked page': {
    html: page(`<button>Behind</button>${TALL}<button>End</button><dialog><p>Sure?</p><button>Yes</button></dialog><script>document.querySelector('dialog').showModal()</script>`, '<style>body { overflow: hidden }</style>'),
    finds: [],
    unchecked: /behind dialog/,
  },
  'an open modal of plain divs, which is itself checked': {
    html: page(`<button>Behind</button>${TALL}<button>End</button><div style="${VEIL};background:#0008"></div>
      <div style="position:fixed;top:0;left:20px;width:300px;background:#fff"><p id=faint style="color:#aaa">Sure?</p><button>Yes</button></div>`, '<style>body { overflow: hidden }</style>'),
    finds: ['contrast medium #faint'],
  },
  'small targets side by side': {
    html: page(`<div id=stars style="display:flex">${[1, 2, 3].map((n) => `<button id=star-${n} style="${DOT}">${n}</button>`).join('')}</div>`),
    finds: ['tap-target medium #star-1'],
  },
  'inline links, spaced targets, the browser\'s own, labels, twins and padded pseudo-elements': {
    html: page(`<p style="font-size:12px;line-height:1.1">Read the <a href=#a>terms</a>, the <a href=#b>policy</a><br>and the <a href=#c>prices</a> or <a href=#d>help</a>.</p>
      <p style="display:flex;font-size:12px"><a href=#g>1</a><a href=#h>2</a> of the results</p>
      <p style="display:flex;gap:12px">${`<button style="${DOT}">1</button>`.repeat(3)}</p>
      <p><input type=checkbox aria-label=A><input type=checkbox aria-label=B></p>
      <div>${['S', 'M'].map((size) => `<label style="display:inline-block;padding:6px 0"><input type=radio style="appearance:none;${DOT};margin:0">Size ${size}</label>`).join('')}</div>
      <p style="display:flex"><a href=#e style="${DOT}">E</a><a href=#f style="${DOT}">F</a></p><p><a href=#e style="padding:9px">Eggs</a> <a href=#f style="padding:9px">Figs</a></p>
      <p style="display:flex"><button class=grown style="${DOT}">x</button><button>Save</button></p>`,
    '<style>.grown { position: relative; margin-left: 9px } .grown::after { content: ""; position: absolute; inset: -6px }</style>'),
    finds: [],
  },
  'a page that is locked with no modal': {
    html: page(`${TALL}<p>The end</p>`, '<style>body { overflow: hidden }</style>'),
    finds: ['scroll-trap high body'],
  },
  'a modal taller than the screen': {
    html: page(`<div id=form role=dialog aria-modal=true aria-label=Form style="position:fixed;top:20px;background:#fff">${TALL}<button>Save</button></div>`),
    finds: ['scroll-trap high #form'],
  },
  'a map that fills the screen and takes the wheel': {
    html: page(`<div id=map style="height:100vh" onwheel="event.preventDefault()">Map</div>${TALL}`),
    finds: ['scroll-trap medium #map'],
  },
  'a pane that fills the screen and keeps its scrolling': {
    html: page(`<div id=pane style="height:100vh;overflow:auto;overscroll-behavior:contain">${TALL}</div>${TALL}`),
    finds: ['scroll-trap medium #pane'],
  },
  'an app that scrolls a pane, with its lazy content': {
    html: page(`<div style="height:100vh;overflow:auto;overscroll-behavior:contain">${TALL}${TALL}<p id=deep>More</p></div>${whenSeen('deep', 'target.style.color = "#bbb"')}`, '<style>body { overflow: hidden }</style>'),
    finds: ['contrast medium #deep'],
  },
  'a page that a script scrolls': {
    html: page(`<div id=track>${TALL}<p>The end</p></div><script>addEventListener('wheel', () => (track.style.translate = '0 -200px'))</script>`, '<style>body { overflow: hidden }</style>'),
    finds: [],
  },
  'a banner that pushes the page down': {
    html: page(`<div id=slot></div><main id=pushed style="padding:1px;background:#eee">${TALL}</main>
      <script>new PerformanceObserver(() => (slot.style.height = '400px')).observe({ type: 'paint' }); fetch('/reply?delay=400')</script>`),
    finds: ['layout-shift medium #pushed'],
  },
  'broken images, at once, lazy and in CSS': {
    html: page(`<img id=gone src=/gone.png alt=Teapot width=80 height=80><div id=ground style="height:40px;background:url(/ground.png)"></div>${TALL}${TALL}${TALL}
      <div id=spot style="height:90px"></div>${whenSeen('spot', `fetch('/reply?delay=100').then(() => (target.innerHTML = '<img id=late src=/late.png alt=Jug width=80 height=80>'))`)}`),
    finds: ['broken-image high #gone', 'broken-image medium #ground', 'broken-image high #late'],
  },
  'reserved space, lazy images, tracking pixels and hidden images': {
    html: page(`<img src=/picture.svg?delay=200 alt=Teapot width=360 height=500><p>${WORDS}</p><img src=/pixel.gif alt="" width=1 height=1><img src=/gone.png alt="" hidden>
      ${TALL}${TALL}<img loading=lazy src=/picture.svg?2 alt=Jug width=360 height=500>`),
    finds: [],
  },
  'controls and images with no name': {
    html: page(`<p><button id=icon><svg width=20 height=20></svg></button> <button id=glyph>&#xf00d;</button> <input id=query></p>
      <p><a id=logo href=#top><img src=/picture.svg width=40 height=40></a> <img id=photo src=/picture.svg width=40 height=40></p>
      <p><button id=dangling aria-labelledby=nothing style="height:30px"></button></p>
      <div id=sort role=combobox tabindex=0>Newest</div><div role=combobox class=other tabindex=0>All</div><div id=host></div><script>host.attachShadow({ mode: 'open' }).innerHTML = '<select id=inner style="height:30px"></select>'</script>`),
    finds: ['missing-name high #icon', 'missing-name high #glyph', 'missing-name high #query', 'missing-name high #logo', 'missing-name medium #photo', 'missing-name high #dangling', 'missing-name high #inner', 'missing-name medium #sort'],
  },
  'names from labels, titles, hidden text and pictures; headings that step back': {
    html: page(`<h1>Shop</h1><h2>Pots</h2><h3>Tea</h3><h2>Jugs</h2><h5 hidden>Old</h5>
      <form><p><label>Name <input name=id></label></p><p><input name=matches placeholder=Search></p></form><p><button title=Close style="height:30px"></button>
      <button style="height:30px"><span style="position:absolute;clip:rect(0,0,0,0)">Menu</span></button>
      <a href=#top><img src=/picture.svg alt=Home width=40 height=40></a> <img src=/picture.svg alt="" width=40 height=40> <svg width=20 height=20></svg>
      <button aria-hidden=true tabindex=-1></button><button hidden></button></p>`),
    finds: [],
  },
  'faint text by severity, and a skipped heading': {
    html: page(`<h1>Shop</h1><h4 id=skip>Pots</h4><p id=white style="color:#fefefe">${WORDS}</p><p id=near style="color:#777">${WORDS}</p>
      <div style="background:#000"><p id=dimmed style="color:#fff;opacity:.3">${WORDS}</p></div><p id=modern style="color:oklch(0.75 0.1 250)">${WORDS}</p>
      <p id=sky style="color:#fff;background:linear-gradient(#9cf, #8bf)">${WORDS}</p>`),
    finds: ['heading-order low #skip', 'contrast high #white', 'contrast low #near', 'contrast medium #dimmed', 'contrast medium #modern', 'contrast medium #sky'],
  },
  'light text on pictures, layers and pseudo-elements; large and disabled text': {
    html: page(`<div style="color:#fff"><p style="background:linear-gradient(#000, #333)">${WORDS}</p><p style="background:linear-gradient(#000 90%, #fff)">${WORDS}</p>
      <div style="position:relative"><img src=/picture.svg alt="" style="position:absolute;width:100%;height:100%;pointer-events:none"><p style="position:relative">${WORDS}</p></div>
      <div style="position:relative"><div style="position:absolute;inset:0;background:#000"></div><p style="position:relative">${WORDS}</p></div>
      <p class=ribbon>${WORDS}</p><p style="text-shadow:0 0 3px #000">${WORDS}</p></div>
      <p style="color:#767676">${WORDS}</p><p style="font-size:24px;color:#909090">Large</p><button disabled style="color:#ccc">Sold out</button><p style="color:#ddd">|</p>`,
    '<style>.ribbon { position: relative } .ribbon::before { content: ""; position: absolute; inset: 0; z-index: -1; background: #000 }</style>'),
    finds: [],
    unchecked: /over a picture/,
  },
  'a bare head and an app that drew nothing': {
    html: '<!doctype html><meta name=ROBOTS content="NoIndex, follow"><div id=root></div>',
    finds: ['blank-page medium', 'missing-lang medium', 'missing-title medium', 'missing-viewport medium', 'missing-description low', 'noindex low'],
  },
  'a broken link and an error while scrolling': {
    html: page(`<p>See <a id=dead href=/no-such-page>this</a> or <a href="/reply?status=403">that</a>, <a href=/logout>leave</a>, <a href=/gone data-method=put>save</a>,
      <a href=/picture.svg#top>look</a> or <a href=mailto:shop@example.test>write</a>.</p>${TALL}<p id=end>End</p>${whenSeen('end', 'null.price')}`, '<meta name=robots content="max-image-preview:none">'),
    finds: ['broken-link high #dead', 'page-error high'],
  },
};

test('the checks of health', async (t) => {
  const rows = Object.entries(PAGES).map(([name, row]) => ({ name, url: `/${name.replace(/\W+/g, '_').slice(0, 30)}`, ...row }));
  const { health, site } = await healthSite(t, Object.fromEntries(rows.map(({ url, html }) => [url, html])));
  const { json } = await health(1, ...rows.map(({ url }) => url), '--viewport', 'phone');
  for (const { name, url, finds, unchecked } of rows) {
    await t.test(`${finds.length ? 'finds' : 'passes'} ${name}`, () => {
      const found = steady(json.findings).filter(({ urls }) => urls.includes(url));
      const brief = found.map(({ check, severity, selector }) => [check, severity, selector?.match(/#[\w-]+$/)?.[0] ?? selector].join(' ').trim());
      assert.deepEqual(brief.sort(), [...finds].sort(), `${JSON.stringify(brief)}\n${found.map(({ measured }) => measured).join('\n')}`);
      assert.ok(json.pages.find((each) => each.url === url).views[0].checked);
      if (unchecked) assert.match(json.unchecked.filter(({ urls }) => urls.includes(url)).map(({ reason }) => reason).join('\n'), unchecked);
    });
  }
  await t.test('opens no link that might sign out or write', () => {
    assert.deepEqual(site.requests.filter(({ url }) => url === '/logout' || url === '/gone').map(({ url }) => url), []);
  });
});
