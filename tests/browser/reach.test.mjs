// Input reaches what a person could reach, and nothing else.
import { cases } from '../support/cases.mjs';

const says = (text) => `onclick="document.title = '${text}'"`;
const logs = (text) => `onclick="log.push('${text}')"`;
const LOG = '<script>const log = [];</script>';
const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';
const FAILS = { status: 1, env: { STEP_TIMEOUT_MS: '2000' } };
// A list that has only the rows in view.
const VIRTUAL = `<script>function virtual(list, count, role = '') {
  list.style = 'height: 200px; overflow: auto; position: relative';
  list.innerHTML = '<div style="height:' + count * 25 + 'px"></div>';
  (list.onscroll = () => {
    const first = Math.floor(list.scrollTop / 25);
    list.firstChild.innerHTML = Array.from({ length: Math.min(9, count - first) }, (_, n) =>
      '<div ' + role + ' style="position: absolute; top: ' + (first + n) * 25 + 'px" onclick="log.push(textContent)">Row ' + (first + n) + '</div>').join('');
  })();
}</script>`;

cases([
  {
    name: 'a page that a person cannot scroll keeps its button out of reach',
    html: `<body style="overflow:hidden"><p style="height:2500px"></p><button ${says('reached')}>Send</button>`,
    steps: ['click:button'],
    ...FAILS,
    result: { title: '', steps: [{ error: 'found its element beyond the edge of the page, which a person cannot scroll (overflow: hidden)' }] },
  },
  {
    name: 'a frame is scrolled to, unless the page around it cannot be scrolled',
    html: `<p style="height:2500px"></p><iframe srcdoc="<p style='height:900px'></p><button onclick='top.document.title += 1'>Send</button>"></iframe>`,
    steps: ['click:iframe >> button', 'eval:scrollTo(0, 0); document.body.style.overflow = "hidden"', 'click:iframe >> button'],
    status: 1,
    result: { title: '1', steps: [{ ok: true }, { ok: true }, { ok: false }] },
  },
  {
    name: 'a tall clipping box stays put while the page scrolls to what it shows',
    html: `<div id=box style="height:4000px;overflow:hidden"><p style="height:3800px"></p><button ${says('reached')}>Send</button><p style="height:4000px"></p></div>`,
    steps: ['click:button'],
    expect: ['title=reached', 'js=box.scrollTop === 0'],
  },
  {
    name: 'a box that moves its own content is turned with the wheel',
    html: `<div style="height:200px;overflow:hidden" onwheel="scrollTop += event.deltaY; return false"><p style="height:900px"></p><button ${says('reached')}>Send</button></div>`,
    steps: ['click:button'],
    expect: ['title=reached'],
  },
  {
    name: 'a click finds a point on a line, a curve, an area, a label and text under its own clear layer',
    html: `${LOG}<svg width=400 height=300><path id=line d="M20 10H380" stroke=red stroke-width=4 ${logs('line')} />
      <g id=curve ${logs('curve')}><path d="M60 150A90 90 0 1 1 150 240" fill=none stroke=teal stroke-width=3 /></g></svg>
      <label><input type=checkbox id=agree hidden>I accept <a href="#terms">the long terms and conditions</a></label>
      <div style="display:grid;width:300px" ${logs('control')}><p style="grid-area:1/1">Choose</p><p style="grid-area:1/1"><input style="width:2px"></p></div>
      <img usemap="#plan" width=300 height=2000 src="${PIXEL}"><map name=plan><area shape=poly coords="0,1800,200,1800,200,1810,20,1820,20,1990,0,1990" alt=Hall ${logs('area')}></map>`,
    steps: ['click:#line', 'click:#curve', 'check:#agree', 'click:text=Choose', 'click:alt=Hall'],
    expect: ["js=log.join() === 'line,curve,control,area' && !location.hash"],
  },
  {
    name: 'a clear layer that is no part of the control is still a cover',
    html: `<div style="position:relative"><span ${says('reached')}>Open</span><input><div id=veil style="position:absolute;inset:0"></div></div>`,
    steps: ['click:text=Open'],
    ...FAILS,
    result: { title: '', steps: [{ error: 'found its element covered by div#veil' }] },
  },
  {
    name: 'a button that a neighbour pushes is clicked at rest, after a delay too',
    html: `<style>#more { height: 0; transition: height 400ms 150ms } #more.open { height: 300px }</style>
      <button onclick="more.className = 'open'">Details</button><div id=more></div><button onclick="document.title = more.offsetHeight">Reserve</button>`,
    steps: ['click:text=Details', 'click:text=Reserve'],
    result: { title: '300' },
  },
  {
    name: 'at= names the point of a click, a hover and both ends of a drag',
    html: `${LOG}<canvas id=pad width=400 height=3000 style="margin:50.5px"></canvas><script>
      const note = ({ type, offsetX, offsetY }) => log.push([type, offsetX, offsetY].join(' '));
      pad.onmousedown = pad.onmouseup = note;
      pad.addEventListener('mousemove', note, { once: true });</script>`,
    steps: ['hover:#pad >> at=1,2', 'click:#pad >> at=40, 2900', 'drag:#pad >> at=10,20=#pad >> at=300,90', 'eval:log.join()'],
    result: { steps: { 2: { step: { selector: '#pad', at: { x: 10, y: 20 }, to: '#pad', toAt: { x: 300, y: 90 } } }, 3: { evalResult: /^mousemove [12] [23],mousedown 4[01] 290[01],mouseup 4[01] 290[01],mousedown 1[01] 2[01],mouseup 30[01] 9[01]$/ } } },
  },
  { name: 'at= is refused where no point is meant', steps: ['fill:input >> at=1,2=x'], status: 2, output: /at= is for clicks, hover and drag/ },
  { name: 'at= needs two numbers', steps: ['click:canvas >> at=middle'], status: 2, output: /at= comes last, and takes X,Y/ },
  {
    name: 'a drag is held until the page lifts the item, with a finger on a phone',
    html: `<meta name=viewport content="width=device-width"><div id=task style="height:80px;touch-action:none">Task</div><div id=done style="height:80px;margin-top:99px"></div><script>
      let timer, lifted;
      task.ontouchstart = () => (timer = setTimeout(() => (lifted = true), 400));
      task.ontouchmove = () => clearTimeout(timer);
      task.ontouchend = ({ changedTouches: [at] }) => (document.title = lifted && document.elementFromPoint(at.clientX, at.clientY).id);</script>`,
    flags: ['--device', 'mobile'],
    steps: ['drag:#task=#done'],
    result: { title: 'done' },
  },
  {
    name: 'a held key goes with clicks and keys, and a key needs no selector',
    html: `${LOG}<button onclick="log.push(event.shiftKey)">Row</button><script>onkeydown = ({ key }) => log.push(key)</script>`,
    steps: ['keydown:Shift', 'click:button', 'press:a', 'keyup:Shift', 'click:button', 'press:Control+=', 'eval:log.join()'],
    result: { steps: { 6: { evalResult: 'Shift,true,A,false,Control,=' } } },
  },
  {
    name: 'a key for an element that cannot take the focus goes nowhere',
    html: `<input id=query autofocus onkeydown="document.title = 'pressed'"><p>Note</p>`,
    steps: ['click:#query', 'press:p=Enter'],
    ...FAILS,
    result: { title: '', steps: { 1: { error: /^found its element unable to take the focus, which stays on input#query/ } } },
  },
  {
    name: 'fill replaces the text of an EditContext, and typed text keeps its last space',
    html: `<input id=who><div id=code style="height:50px"></div><script>const context = code.editContext = new EditContext({ text: 'old' })</script>`,
    steps: ['fill:#code=new', 'type:#who=Ann ', 'type:#who=Lee\n'],
    expect: ["js=context.text === 'new' && who.value === 'Ann Lee'"],
  },
  {
    name: 'scroll moves the open modal, and not the page behind it',
    html: `<p style="height:3000px"></p><dialog id=ask><div id=terms style="height:200px;overflow:auto"><p style="height:900px">Terms</div></dialog><script>ask.showModal()</script>`,
    steps: ['scroll:300'],
    expect: ['js=terms.scrollTop === 300 && scrollY === 0'],
  },
  {
    name: 'scroll turns the wheel where nothing scrolls natively',
    html: `<body style="margin:0"><div id=grid style="height:100vh" onwheel="textContent = Math.max(0, Math.min(5000, Math.round(+textContent + event.deltaY)))">0</div>`,
    steps: ['scroll:100', 'expect:text="100"', 'scroll:bottom', 'expect:text="5000"', 'scroll:top', 'expect:text="0"'],
  },
  {
    name: 'scroll-to searches a virtual list both ways, and an endless page',
    html: `${LOG}${VIRTUAL}<div id=list></div><div id=feed><p style="height:900px"></div><script>
      virtual(list, 60);
      let loading;
      onscroll = async () => {
        if (loading || scrollY + innerHeight < document.body.offsetHeight - 50) return;
        loading = true;
        await fetch('/reply?delay=150');
        feed.innerHTML += '<p style="height:900px">Post ' + feed.children.length;
        loading = false;
      };</script>`,
    steps: ['scroll-to:#list >> text="Row 50"', 'click:text="Row 50"', 'scroll-to:#list >> text="Row 2"', 'click:text="Row 2"', 'scroll-to:text=Post 3'],
    expect: ["js=log.join() === 'Row 50,Row 2'", 'text=Post 3'],
  },
  {
    name: 'scroll-to fails once it has seen the whole list',
    html: `${VIRTUAL}<div id=list></div><script>virtual(list, 20)</script>`,
    steps: ['scroll-to:#list >> text="Row 20"'],
    status: 1,
    result: { steps: [{ error: 'matched nothing' }] },
  },
  {
    name: 'select scrolls a long combobox, and types into one that fetches its options',
    html: `${LOG}${VIRTUAL}<button role=combobox aria-label=Seat aria-controls=seats onclick="seats.hidden = false">Choose</button><div id=seats role=listbox hidden onclick="hidden = true"></div>
      <input role=combobox aria-label=Town aria-controls=towns oninput="fetch('/reply?body=' + value).then((reply) => reply.text()).then(() => (towns.hidden = !'Bergen'.startsWith(value)))">
      <ul id=towns role=listbox hidden><li role=option ${logs('Bergen')}>Bergen</ul><script>virtual(seats, 60, 'role=option')</script>`,
    steps: ['select:label=Seat=Row 40', 'select:label=Town=Bergen'],
    expect: ["js=log.join() === 'Row 40,Bergen'"],
  },
  {
    name: 'select refuses an option that the list does not show, and names those that it does',
    html: `<select><option>Small<option hidden>Large</select><button role=combobox aria-controls=sizes onclick="sizes.hidden = false">Size</button>
      <ul id=sizes role=listbox hidden><li role=option>Small<li role=option hidden>Large</ul>`,
    steps: ['select:select=Large', 'select:button=Large'],
    flags: ['--keep-going'],
    status: 1,
    result: { steps: [{ error: 'found its element without that option; it has: Small' }, { error: 'found its element without that option; it has: Small' }] },
  },
  {
    name: 'upload drops its file on a drop zone',
    html: `<div id=zone style="height:99px" ondragover="return false" ondrop="event.dataTransfer.files[0].text().then((text) => (document.title = text)); return false"></div>`,
    files: { 'a.txt': 'dropped' },
    steps: ['upload:#zone=a.txt'],
    expect: ['title=dropped'],
  },
  {
    name: 'upload clicks once on a picker that it cannot answer, and says so',
    html: `<button onclick="document.title += 'click'; showOpenFilePicker().catch(() => {})">Open</button>`,
    files: { 'a.txt': 'one' },
    steps: ['upload:button=a.txt'],
    status: 1,
    result: { title: 'click', steps: [{ error: /a click opened a picker that takes no file from a test/ }] },
  },
  {
    name: 'a click whose handler outlasts the step says that it ran out of time',
    html: `<script>setTimeout(() => (document.body.innerHTML = '<button>Go</button>'), 300);
      onclick = () => { const request = new XMLHttpRequest(); request.open('GET', '/reply?delay=2200', false); request.send(); };</script><body>`,
    steps: ['click:button'],
    ...FAILS,
    result: { steps: [{ error: /^ran out of time after 2000 ms/ }] },
  },
]);
