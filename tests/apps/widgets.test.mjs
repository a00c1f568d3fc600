// Widgets that need no framework, as their packages ship them.
import fs from 'node:fs';
import { join } from 'node:path';
import { cases } from '../support/cases.mjs';
import { npmPackages } from '../support/packages.mjs';

const packages = await npmPackages('bootstrap@5.3.3', 'swiper@11.1.14', 'sortablejs@1.15.3', 'leaflet@1.9.4', 'quill@2.0.2', 'tom-select@2.3.1',
  'perfect-scrollbar@1.5.5', 'simplebar@6.2.7', 'smooth-scrollbar@8.8.4', 'clusterize.js@1.0.0');

/** The `html` and `routes` of a page that loads these files of the packages, and then runs the script. */
function pageWith(files, body, script = '') {
  const tags = files.map((file) => (file.endsWith('.css') ? `<link rel=stylesheet href="/${file}">` : `<script src="/${file}"></script>`));
  return {
    html: `${tags.join('')}${body}<script>${script}</script>`,
    routes: Object.fromEntries(files.map((file) => [`/${file}`, fs.readFileSync(join(packages, 'node_modules', file), 'utf8')])),
  };
}

const repeat = (count, write) => Array.from({ length: count }, (_, at) => write(at + 1)).join('');
const PANE = `<div id=pane style="position:relative;height:150px;width:300px">${repeat(60, (n) => `<p><button onclick="document.title = 'Chose ${n}'">Item ${n}</button></p>`)}</div>`;
const IN_PANE = { steps: ['expect:text=Item 60', 'expect:selector=text=Item 60', 'click:text=Item 60'], expect: ['title=Chose 60', 'text=Item 1'] };
const BOOTSTRAP = ['bootstrap/dist/css/bootstrap.min.css', 'bootstrap/dist/js/bootstrap.bundle.min.js'];
const TOM_SELECT = pageWith(['tom-select/dist/css/tom-select.css', 'tom-select/dist/js/tom-select.complete.min.js'],
  `<label for=city>City</label><select id=city><option value="">Choose${repeat(90, (n) => `<option value=c${n}>Town ${n}`)}</select>`, 'new TomSelect("#city")');
const SORTABLE = `<div id=list>${repeat(4, (n) => `<div id=task${n} style="padding:12px">Task ${n}</div>`)}</div>`;

cases([
  { name: 'perfect-scrollbar', ...pageWith(['perfect-scrollbar/css/perfect-scrollbar.css', 'perfect-scrollbar/dist/perfect-scrollbar.js'], PANE, 'new PerfectScrollbar(pane)'), ...IN_PANE },
  { name: 'SimpleBar', ...pageWith(['simplebar/dist/simplebar.css', 'simplebar/dist/simplebar.min.js'], PANE, 'new SimpleBar(pane)'), ...IN_PANE },
  { name: 'smooth-scrollbar', ...pageWith(['smooth-scrollbar/dist/smooth-scrollbar.js'], PANE, 'Scrollbar.init(pane)'), ...IN_PANE },
  {
    name: 'Bootstrap: a collapse, a dropdown, a modal and an offcanvas',
    ...pageWith(BOOTSTRAP, `<button data-bs-toggle=collapse data-bs-target=#more>More</button><div id=more class=collapse>Ships Monday</div>
      <div class=dropdown><button data-bs-toggle=dropdown>Actions</button><div class=dropdown-menu><button class=dropdown-item data-bs-toggle=modal data-bs-target=#edit>Rename</button></div></div>
      <button data-bs-toggle=offcanvas data-bs-target=#cart>Cart</button><div id=cart class="offcanvas offcanvas-end" tabindex=-1>Two pans</div><p style="margin-top:2000px">Imprint</p>
      <div id=edit class="modal fade" tabindex=-1><div class=modal-dialog><div class=modal-content>
        <div class=form-floating><input id=title class=form-control placeholder=x><label for=title>Title</label></div>
        <input type=checkbox class=btn-check id=pin><label class=btn for=pin>Pinned</label>
        <button style="margin-top:1500px" data-bs-dismiss=modal>Save</button></div></div></div>`),
    steps: ['expect:no-text=Ships', 'click:text=More', 'expect:text=Ships Monday', 'click:text=Actions', 'click:text=Rename', 'fill:label=Title=Pans', 'check:label=Pinned', 'outline',
      'click:text=Save', 'expect:no-text=Pinned', 'expect:no-text=Two pans', 'click:text=Cart'],
    expect: ['text=Two pans', 'text=Imprint', 'js=pin.checked && title.value === "Pans"'],
    output: /^check:role=checkbox\[name="Pinned"\]/m,
  },
  {
    name: 'Swiper shows one slide, and a drag brings the next',
    ...pageWith(['swiper/swiper-bundle.min.css', 'swiper/swiper-bundle.min.js'],
      `<div class=swiper style="width:400px;height:200px"><div class=swiper-wrapper>${repeat(3, (n) => `<div class=swiper-slide>Slide ${n}</div>`)}</div><div class=swiper-button-next></div></div>`,
      'new Swiper(".swiper", { navigation: { nextEl: ".swiper-button-next" } })'),
    steps: ['expect:no-text=Slide 2', 'drag:.swiper >> at=330,50=.swiper >> at=20,50', 'expect:text=Slide 2', 'click:role=button[name="Next slide"]'],
    expect: ['text=Slide 3', 'no-text=Slide 1', 'no-text=Slide 2'],
  },
  ...[false, true].map((forceFallback) => ({
    name: `SortableJS, with ${forceFallback ? 'pointer events' : 'native drags'}`,
    ...pageWith(['sortablejs/Sortable.min.js'], SORTABLE, `new Sortable(list, { animation: 150, forceFallback: ${forceFallback} })`),
    steps: ['drag:#task1=#task3'],
    expect: ['text=Task 2 Task 3 Task 1 Task 4'],
  })),
  {
    name: 'Leaflet: a marker, a line and a point of the map',
    ...pageWith(['leaflet/dist/leaflet.css', 'leaflet/dist/leaflet.js'], '<div id=area style="width:600px;height:400px"></div>', `
      const map = L.map('area').setView([0, 0], 5).on('click', (event) => (document.title = 'At ' + event.containerPoint.x));
      L.marker([3, 3], { icon: L.divIcon(), title: 'Depot' }).bindPopup('Open daily').addTo(map);
      L.polyline([[-5, -5], [-5, 5], [0, 5]]).bindPopup('Route 9').addTo(map);`),
    steps: ['click:title=Depot', 'expect:text=Open daily', 'click:path.leaflet-interactive', 'expect:text=Route 9', 'click:#area >> at=100,60'],
    expect: ['title=At 100', 'no-text=Open daily', 'no-text=Route 9'],
  },
  {
    name: 'Quill',
    ...pageWith(['quill/dist/quill.snow.css', 'quill/dist/quill.js'], '<div id=editor><p>Old<p>draft</div>', 'const quill = new Quill("#editor", { theme: "snow" })'),
    steps: ['fill:.ql-editor=Dear Ada', 'click:role=button[name="bold"]', 'type:.ql-editor=!'],
    expect: ['js=quill.getText() === "Dear Ada!\\n"', 'selector=strong:text-is("!")'],
  },
  { name: 'Tom Select, by its combobox', ...TOM_SELECT, steps: ['select:#city-ts-control=Town 77'], expect: ['js=city.value === "c77"', 'text=Town 77'] },
  { name: 'Tom Select, by its label', ...TOM_SELECT, steps: ['select:label=City=Town 7'], expect: ['js=city.value === "c7"', 'text=Town 7'] },
  { name: 'Tom Select, by the select that it hides', ...TOM_SELECT, steps: ['select:#city=Town 7'], expect: ['js=city.value === "c7"'] },
  {
    name: 'Clusterize, a virtual list',
    ...pageWith(['clusterize.js/clusterize.css', 'clusterize.js/clusterize.js'], '<div id=pane class=clusterize-scroll><div id=rows class=clusterize-content></div></div>', `
      new Clusterize({ scrollId: 'pane', contentId: 'rows', rows: Array.from({ length: 400 }, (_, n) => '<div onclick="document.title = this.innerText">Order ' + n + '</div>') })`),
    steps: ['expect:no-text=Order 300', 'scroll-to:#pane >> text="Order 300"', 'click:text="Order 300"'],
    expect: ['title=Order 300'],
  },
]);
