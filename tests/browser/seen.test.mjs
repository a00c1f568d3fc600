import assert from 'node:assert/strict';
import { cases } from '../support/cases.mjs';

const PANE = 'width:200px;height:40px';
const PICTURE = `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><rect width='999' height='999'/></svg>`;

// In each, @ stands for an element with a text of its own.
const SEEN = {
  'below the fold': '<div style="margin-top:3000px">@</div>',
  'far down a pane that scrolls': `<div style="${PANE};overflow:auto"><div style="height:900px"></div>@</div>`,
  'far up a reversed pane': `<div style="${PANE};overflow:auto;display:flex;flex-direction:column-reverse"><div style="flex:0 0 9000px"></div>@</div>`,
  'far along a right-to-left pane': `<div dir=rtl style="${PANE};overflow:auto;display:flex"><div style="flex:0 0 9000px"></div>@</div>`,
  'far down a pane that the wheel moves': `<div style="${PANE};overflow:hidden" onwheel="this.scrollTop += event.deltaY"><div style="height:900px"></div>@</div>`,
  'far up a pane whose wrapper takes the wheel': `<div><div style="height:40px;overflow:hidden"><div style="translate:0 -900px">@<div style="height:900px"></div></div></div>
    <script>document.currentScript.parentNode.addEventListener('wheel', (event) => (event.currentTarget.firstChild.firstChild.style.translate = '0'))</script></div>`,
  'placed out of a clipping box that does not contain it': '<div style="height:0;overflow:hidden"><div style="position:absolute">@</div></div>',
  'fixed, in a wrapper with no size': '<div style="height:0;overflow:hidden;position:relative"><div style="position:fixed;top:0;right:0">@</div></div>',
  'cut short by an ellipsis': '<div style="width:30px;overflow:hidden;text-overflow:ellipsis;white-space:nowrap">@</div>',
  'inside a clip-path': '<div style="clip-path:inset(0 calc(50% - 2px) 0 0 round 4px)">@</div>',
  'turned twice': '<div style="transform-style:preserve-3d;rotate:y 180deg"><div style="transform:rotateY(180deg);backface-visibility:hidden">@</div></div>',
  'white on a picture beside it': `<div style="position:relative;color:#fff"><img src="${PICTURE}" style="position:absolute;width:100%;height:100%"><div style="position:relative">@</div></div>`,
  'white on a ::before': '<style>.pill::before{content:"";position:absolute;inset:0;background:#000;z-index:-1}</style><div class=pill style="position:relative;color:#fff">@</div>',
  'white with a shadow': '<div style="color:#fff;text-shadow:0 0 2px #000">@</div>',
  'filled with a gradient': '<div style="background:linear-gradient(red,blue);background-clip:text;color:transparent">@</div>',
  'in a drawing, with only a stroke': '<svg height=30><text y=20 fill=none stroke=red>@</text></svg>',
  'in a section that is drawn late': '<div style="height:3000px"></div><section style="content-visibility:auto">@</section>',
  'in a popover of a transparent parent': '<div style="opacity:0"><div popover=manual id=tip>@</div></div><script>tip.showPopover()</script>',
};

const UNSEEN = {
  'beside a clipping box': `<div style="${PANE};overflow:hidden;display:flex"><div style="flex:0 0 200px"></div>@</div>`,
  'in a pane whose wheel listeners are gone or passive': `<div style="${PANE};overflow:hidden"><div style="height:900px"></div>@<script>{
    const pane = document.currentScript.parentNode;
    pane.addEventListener('wheel', focus);
    pane.removeEventListener('wheel', focus);
    pane.addEventListener('wheel', blur, { signal: AbortSignal.abort() });
    pane.addEventListener('wheel', () => {}, { passive: true });
  }</script></div>`,
  'in a clipping box inside a larger one that takes the wheel': `<div style="height:200px" onwheel="this.scrollTop += event.deltaY"><div style="${PANE};overflow:hidden"><div style="height:900px"></div>@</div></div>`,
  'in a folded panel with a border': '<div style="max-height:0;overflow:hidden;border:1px solid">@</div>',
  'in a pane that is itself clipped': `<div style="${PANE};overflow:clip"><div style="height:40px"></div><div style="${PANE};overflow:auto">@<p>a<p>b</div></div>`,
  'placed out of its containing block': `<div style="${PANE};overflow:hidden;position:relative"><div style="position:absolute;top:90px">@</div></div>`,
  'outside paint containment': `<div style="${PANE};contain:paint"><div style="height:50px"></div>@</div>`,
  'left of the page': '<div style="transform:translateX(-200%)">@</div>',
  'in a drawer right of the window': '<div style="position:fixed;left:100%;top:0">@</div>',
  'for screen readers': '<div style="position:absolute;clip:rect(0,0,0,0)">@</div>',
  'outside an inset': '<div style="clip-path:inset(50%)">@</div>',
  'outside a circle': '<div style="clip-path:circle(0 at 50% 50%)">@</div>',
  'outside a polygon': '<div style="clip-path:polygon(0 0,100% 0,100% 0,0 0)">@</div>',
  'turned away': '<div style="transform:rotateX(180deg);backface-visibility:hidden">@</div>',
  transparent: '<div style="opacity:0">@</div>',
  'scaled to nothing': '<div style="scale:0">@</div>',
  'white on the page': '<div style="color:oklch(1 0 0)">@</div>',
  'blue on blue': '<div style="color:#00f;background:blue">@</div>',
  'in a drawing, with no fill': '<svg height=30><text y=20 fill=none>@</text></svg>',
  'in a closed details': '<details><summary>More</summary>@</details>',
};

const label = (name) => name.replace(/\W+/g, '_');
const marked = (tag, id) => `<${tag} id=${id}>${id}!</${tag}>`;
const pageOf = (rows) => Object.entries(rows).map(([name, html]) => html.replace('@', marked(html.includes('<text') ? 'tspan' : 'span', label(name)))).join('\n');
const checksOf = (rows, no) => Object.keys(rows).flatMap((name) => [`${no}text=${label(name)}!`, `${no}selector=#${label(name)}`]);
const COVER = 'position:fixed;inset:0;background:#fff';
const outlineOf = ({ result }) => result.steps.at(-1).output.split('\n');

cases([
  { name: 'what is painted where a person can scroll is seen', html: pageOf(SEEN), expect: checksOf(SEEN, '') },
  {
    name: 'a wheel listener that only blocks or zooms shows nothing more',
    html: `<div style="${PANE};overflow:hidden" onwheel="return false"><div style="height:900px"></div><p>Blocked</p></div>
      <div style="${PANE};overflow:hidden" onwheel="firstChild.style.scale = self.zoom = (self.zoom ?? 1) * 2 ** Math.sign(event.deltaY)"><div style="padding-top:900px"><p id=zoomed>Zoomed</div></div>`,
    expect: ['no-text=Blocked', 'no-selector=#zoomed', 'js=zoom === 1'],
  },
  {
    name: 'the wheel is tried only where it matters, and the pane is put back',
    html: `<div id=pane style="${PANE};overflow:hidden" onwheel="scrollTop += event.deltaY"><div style="height:900px"></div>Far down</div>
      <div style="${PANE};overflow:hidden" onwheel="document.title = 'Turned'"><div style="height:900px">On top</div></div>`,
    steps: ['expect:text=On top', 'expect:text=Far down'],
    expect: ['js=pane.scrollTop === 0 && !document.title'],
  },
  {
    name: 'a carousel that ignores the wheel while it moves is put back too',
    html: `<div style="${PANE};overflow:hidden" onwheel="slide(firstChild, event)"><div style="padding-top:900px;translate:0;transition:translate 100ms">Far down</div></div>
      <script>
        let index = 0;
        function slide(track, { deltaY }) {
          if (!track.getAnimations().length) track.style.translate = '0 ' + (index += Math.sign(deltaY)) * -300 + 'px';
        }
      </script>`,
    steps: ['expect:text=Far down'],
    expect: ['js=index === 0'],
  },
  { name: 'what is clipped, turned away or without colour is not seen', html: pageOf(UNSEEN), expect: checksOf(UNSEEN, 'no-') },
  {
    name: 'text= finds none of what is not seen',
    html: `${pageOf(UNSEEN)}<textarea>typed!</textarea><canvas><p>fallback!</canvas><details>folded!</details><p><b>Un</b>saved!`,
    expect: [...Object.keys(UNSEEN).map(label), 'typed', 'fallback', 'folded', 'saved'].map((text) => `text=${text}!`),
    env: { EXPECT_TIMEOUT_MS: '100' },
    status: 1,
    check: ({ result }) => assert.deepEqual(result.expectations.filter(({ ok }) => ok), []),
  },
  {
    name: 'no-text= finds a text that is put together from pieces, with hidden ones between them',
    html: `<style>i::after{content:"lin"}</style><p>Prepay<b hidden>x</b>ment dec<i></i>ed <input type=button value="try again"> ΟΔΟΣ`,
    expect: ['payment declined', 'ayme', 'ed try ag', 'οδοσ'].map((text) => `no-text=${text}`),
    env: { EXPECT_TIMEOUT_MS: '100' },
    status: 1,
    check: ({ result }) => assert.deepEqual(result.expectations.map(({ ok }) => ok), [false, false, false, false]),
  },
  {
    name: 'the lines that a box cuts off are not seen',
    html: '<pre style="height:20px;line-height:20px;overflow:hidden">first line\nsecond line</pre>',
    expect: ['text=first line', 'no-text=second'],
  },
  {
    name: 'an opaque layer hides what is under it, and not what is over it',
    html: `<p>plain</p><p style="margin-top:3000px;position:relative;z-index:4">lower</p><div style="${COVER};z-index:5">own</div>
      <div style="position:absolute;top:0"><p style="position:relative;z-index:6">higher</p></div>
      <div style="position:absolute;top:40px;z-index:1"><p style="position:relative;z-index:9">trapped</p></div>`,
    expect: ['no-text=plain', 'no-text=lower', 'no-text=trapped', 'text=own', 'text=higher'],
  },
  {
    name: 'a backdrop and a fixed background hide nothing',
    html: `<div style="${COVER};z-index:-1"></div><p>Order placed</p><div style="${COVER};opacity:.5"></div>`,
    expect: ['text=Order placed'],
  },
  {
    name: 'a page that cannot scroll shows only its top',
    html: '<body style="overflow:hidden"><p>Top<p style="margin-top:3000px">Bottom',
    expect: ['text=Top', 'no-text=Bottom'],
  },
  {
    name: 'content that a script moves along with the page\'s scrolling is seen',
    html: `<body style="margin:0;height:3000px"><div style="position:fixed;inset:0;overflow:hidden"><div id=moved style="height:3000px;display:grid;align-content:space-between"><p>Top<p>Bottom</div></div>
      <script>onscroll = () => (moved.style.translate = '0 ' + -scrollY + 'px')</script>`,
    expect: ['text=Top', 'text=Bottom'],
  },
  {
    name: 'generated text, closed shadow roots and text with direction marks are read',
    html: `<style>[data-error]::after{content:attr(data-error)} a+a::before{content:"› "} [data-tip]::after{content:attr(data-tip);opacity:0}</style>
      <p data-error="Card declined"></p><a>Home</a> <a>Pans</a><p data-tip=Hint>You have &#x2068;3&#x2069; letters</p><div id=host>slotted</div>
      <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<p>Payment failed</p><p hidden><slot></slot></p>'</script>`,
    expect: ['text=Card declined', 'text=Home › Pans', 'text=Home Pans', 'no-text=Hint', 'text=have 3 letters', 'text=Payment failed', 'no-text=slotted', 'js=!host.shadowRoot'],
  },
  {
    name: 'a transparent checkbox is seen by its label, and takes a click',
    html: '<label><input type=checkbox id=agree style="opacity:0;position:absolute">Agree</label>',
    steps: ['check:#agree'],
    expect: ['selector=#agree:checked'],
  },
  {
    name: 'a checkbox that is clipped away, or closed to the pointer, is checked through its label',
    html: `<p><input type=checkbox id=gift style="position:absolute;clip:rect(0,0,0,0)"></p><label for=gift>Gift</label>
      <p><input type=checkbox id=rush style="pointer-events:none"></p><label for=rush>Rush</label>`,
    steps: ['check:#gift', 'check:#rush'],
    expect: ['js=gift.checked && rush.checked'],
  },
  {
    name: 'a role=checkbox with no aria-checked yet can be checked',
    html: '<div role=checkbox onclick="this.ariaChecked = true">Agree</div>',
    steps: ['check:role=checkbox'],
    expect: ['selector=role=checkbox[checked]'],
  },
  {
    name: 'an element that fades in when it is scrolled to is scrolled to',
    html: `<p id=late style="margin-top:3000px;opacity:0">Late</p>
      <script>new IntersectionObserver(([entry]) => { if (entry.isIntersecting) late.style.opacity = 1; }).observe(late)</script>`,
    expect: ['selector=#late'],
  },
  {
    name: 'a failure says what hides the text or the element',
    html: `<div id=track style="${PANE};overflow:hidden"><p style="margin-top:90px">Skillet</div><b style="color:#fff">Beta</b>`,
    expect: ['text=Skillet', 'selector=b'],
    env: { EXPECT_TIMEOUT_MS: '300' },
    status: 1,
    output: [/it is in p, hidden \(clipped away on div#track\)/, /matched a hidden element \(in the colour of its background\)/],
  },
  {
    name: 'an action prefers a match in the modal dialog to an inert one',
    html: '<button>Delete</button><dialog id=ask><button onclick="document.title = `Deleted`">Delete</button></dialog><script>ask.showModal()</script>',
    steps: ['click:role=button[name="Delete"]'],
    expect: ['title=Deleted'],
  },
  {
    name: 'fields named like the members of a form break no step',
    html: `<form id=order onsubmit="document.title = 'Sent'; return false"><h2>Order</h2><label>Name <input></label><label><input type=checkbox>Gift</label>
      <select aria-label=Size><option>S<option>L</select><button>Send</button></form><script>
      const names = [];
      for (const name in document.forms[0]) names.push(name);
      document.forms[0].insertAdjacentHTML('beforeend', names.map((name) => '<input type=hidden name=' + name + '>').join(''));
      document.body.insertAdjacentHTML('beforeend', ['querySelectorAll', 'body', 'documentElement', 'head'].map((name) => '<form name=' + name + '></form>').join(''));
      </script>`,
    steps: ['fill:form >> label=Name=Ada', 'check:getByLabel("Gift")', 'select:form:has(h2) > select=L', 'hover:#order', 'click:role=button[name="Send"]', 'outline'],
    expect: ['title=Sent', 'text=Order', 'selector=#order', 'no-selector=form:has-text("Gone")', 'value=label=Name=Ada'],
    result: { warnings: [] },
    output: /^click:role=button\[name="Send"\]$/m,
  },
  {
    name: 'under a modal the outline has the dialog and the popups over it',
    html: `<h1>Files</h1><button>Archive</button><button style="margin-top:3000px">Export</button>
      <div style="position:fixed;inset:0;background:#0008"><form role=dialog aria-label=New><input aria-label=Customer></form></div>
      <div role=option style="position:absolute;top:90px">Ada</div>`,
    steps: ['outline'],
    check: (run) => assert.deepEqual(outlineOf(run), ['dialog: New', 'fill:role=textbox[name="Customer"]=', 'click:role=option[name="Ada"]']),
  },
  {
    name: 'the outline offers no step that would fail, no generated name and no dev overlay',
    html: `<div inert><button>Inert</button></div><button style="pointer-events:none">Dead</button><div style="height:0;overflow:hidden"><button>Folded</button></div>
      <div style="position:relative"><button>Under</button><div style="position:absolute;inset:0;background:#eee"></div></div>
      <input readonly aria-label=Date><input id=ag-60-input class="py-1 w-full filter"><label><input type=checkbox hidden name=gift>Gift</label>
      <nextjs-portal><button>Open dev tools</button></nextjs-portal>`,
    steps: ['outline'],
    check: (run) => assert.deepEqual(outlineOf(run), ['click:role=textbox[name="Date"]  (readonly)', 'fill:.filter=', 'check:label="Gift"']),
  },
  {
    name: 'the outline names a field by a label that is not tied to it',
    html: '<label>License</label><div><input type=hidden><input class=search></div><label>Dates</label><div><input id=from><input id=to></div>',
    steps: ['outline'],
    check: (run) => assert.deepEqual(outlineOf(run), ['fill:.search=  (License)', 'fill:#from=', 'fill:#to=']),
  },
  {
    name: 'the outline offers what can be dragged',
    html: `<div draggable=true>Card</div><p style="cursor:grab">Row</p>
      <svg id=board style="cursor:crosshair"><rect width=200 height=99 fill="#eee"/><circle class=port cx=20 cy=20 r=5 /></svg>`,
    steps: ['outline'],
    check: (run) => assert.deepEqual(outlineOf(run), ['drag:text="Card"=', 'drag:text="Row"=', 'drag:#board=', 'drag:.port=']),
  },
  {
    name: 'the outline offers a code editor by its box, since its input has no size',
    html: `<h1>Edit</h1><div id=editor><div style="height:99px"><div role=textbox aria-label=Query tabindex=0 style="position:absolute"></div></div></div>
      <script>editor.querySelector('[role]').editContext = new EditContext()</script>`,
    steps: ['outline'],
    check: (run) => assert.deepEqual(outlineOf(run), ['# Edit', 'fill:#editor=  (Query)']),
  },
  {
    name: 'a row that shows only a strip at the edge of its list takes a click',
    html: `<div style="${PANE};overflow:hidden"><div style="height:37px">First</div><div style="height:40px" onclick="document.title = 'Chosen'">Second</div></div>`,
    steps: ['click:text=Second'],
    result: { title: 'Chosen' },
  },
  {
    name: 'the outline of a long table names a row by its whole text, counts all its rows, and has what is under it',
    html: `<table>${Array.from({ length: 300 }, (_, row) => `<tr><td>Row ${row + 1}<td><button>Edit</button><button>Delete</button>`).join('')}</table><button>Next page</button>`,
    steps: ['outline'],
    check(run) {
      assert.equal(outlineOf(run)[0], 'click:tr:has(:text-is("Row 1")) >> role=button[name="Edit"]');
      assert.deepEqual(outlineOf(run).slice(4), ['… 298 more rows like that', 'click:role=button[name="Next page"]', '… long lists are cut short; outline:SELECTOR shows one part']);
    },
  },
  {
    name: 'an outline that is too long keeps weeks whole, and marks where it leaves lines out',
    html: `${Array.from({ length: 20 }, (_, week) => `<div>${Array.from({ length: 7 }, (_, day) => `<span class=day><button>Day ${week * 7 + day}</button></span>`).join('')}</div>`).join('')}<h1>End</h1>`,
    steps: ['outline'],
    check(run) {
      const lines = outlineOf(run);
      const days = lines.slice(0, -3).map((line) => Number(/Day (\d+)/.exec(line)?.[1]));
      assert.ok(days.length > 14);
      assert.deepEqual(days, [...days.keys()]);
      assert.deepEqual(lines.slice(-3), ['…', '# End', `… ${140 - days.length} more; outline:SELECTOR shows one part`]);
    },
  },
]);
