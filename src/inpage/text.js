// The seen text as lines, with its headings, lists, tables and fields marked much as in Markdown.

// These control codes carry the structure through Sight's reading, and never come from the page.
const MARKS = { prefix: '\u0002', prefixEnd: '\u0003', itemEnd: '\u0004', row: '\u0005', rowEnd: '\u0006', cell: '\u0007' };
const LIST_ITEM = 'li:not([role]), [role=listitem]';

/** Whether it is a row of data, and not of a table that lays out a page. @param {Element | null} element */
function isDataRow(element) {
  const own = native(element);
  return Boolean(own?.matches('tr, [role=row]')) && !own.querySelector('tr, [role=row], h1, h2, h3') && own.textContent.length < 2000;
}

/** What starts the first line of a heading or a list item, else ''. @param {Element} element */
function linePrefixOf(element) {
  const own = native(element);
  if (own.matches('h1, h2, h3, h4, h5, h6, [role=heading]')) return `${'#'.repeat(Math.min(Math.max(Number(own.ariaLevel ?? own.localName[1]) || 2, 1), 6))} `;
  if (!own.matches(LIST_ITEM) || getComputedStyle(element).display.startsWith('inline')) return '';
  const depth = lineageOf(element).filter((above) => native(above).matches(LIST_ITEM)).length - 1;
  return `${'  '.repeat(Math.min(depth, 6))}- `;
}

/** What a field shows, in brackets, or null for any other element. @param {Element} element */
function fieldTextOf(element) {
  if (element instanceof HTMLSelectElement) return captionOf(element) === null ? null : `[${captionOf(element)}]`;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) || /^(submit|button|reset|image)$/.test(element.type)) return null;
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return element.checked ? '[x]' : '[ ]';
  const concealed = element.type === 'password' || getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
  return `[${concealed && element.value ? '•••' : element.value}]`;
}

/** @param {string} text */
function withoutMarks(text) {
  return text.replace(/[\u0002-\u0007]/g, '');
}

/** A Sight whose reading keeps the structure. What is seen stays Sight's decision. */
class StructuredSight extends Sight {
  /** @type {Element | undefined} One whose text is left out. */
  skipped;

  /** @param {Element} element */
  captionOf(element) {
    if (element === this.skipped) return '';
    const field = fieldTextOf(element);
    return field === null ? super.captionOf(element) : ` ${withoutMarks(field)} `;
  }

  /** @param {Text} node @param {Element} element */
  seenPartOf(node, element) {
    const text = withoutMarks(super.seenPartOf(node, element));
    return this.viewOf(element).style.getPropertyValue('white-space-collapse') === 'collapse' ? text : text.replaceAll('\n', BLOCK_EDGE);
  }

  /** @param {Element} element @param {string} pseudo */
  generatedTextOf(element, pseudo) {
    const text = withoutMarks(super.generatedTextOf(element, pseudo));
    const opens = pseudo === '::before';
    if (isDataRow(element)) return opens ? MARKS.row + text : text + MARKS.rowEnd;
    if (native(element).matches('td, th, [role$=cell], [role=columnheader], [role=rowheader]')) return opens ? MARKS.cell + text : text;
    const prefix = linePrefixOf(element);
    if (!prefix) return text;
    return opens ? MARKS.prefix + prefix + MARKS.prefixEnd + text : text + MARKS.itemEnd;
  }

  /** @param {Element | null} root @returns {string[]} */
  linesOf(root) {
    const marked = this.read(root, { generated: true, appOnly: true }).drawn.replace(/\u0005([^\u0006]*)\u0006/g, (_, row) => {
      const cells = row.replace(/\u0002[^\u0003]*\u0003|\u0004/g, '').split(MARKS.cell).map(withoutSeams);
      return cells.some(Boolean) ? `${BLOCK_EDGE}| ${cells.slice(cells[0] ? 0 : 1).join(' | ')} |${BLOCK_EDGE}` : '';
    });
    const lines = [];
    // A prefix waits for the first text of its element, which may lie in a block further in.
    let prefix = '';
    for (const piece of marked.split(/(\u0002[^\u0003]*\u0003|\u0004)|\f/).filter(Boolean)) {
      const text = withoutSeams(withoutMarks(piece));
      if (piece[0] === MARKS.prefix) {
        prefix = piece[1] === '#' ? prefix + piece.slice(1, -1) : piece.slice(1, -1);
      } else if (text || piece === MARKS.itemEnd) {
        if (text) lines.push(prefix + text);
        prefix = '';
      }
    }
    return lines;
  }
}

/** The lines of the whole document. An open modal comes first, wherever it is in the DOM. */
function readPageLines() {
  const sight = new StructuredSight();
  const modal = appElements().findLast((element) => native(element).matches(':modal, [aria-modal=true]') && sight.showsText(element));
  if (!modal) return sight.linesOf(document.documentElement);
  const own = sight.linesOf(modal);
  sight.skipped = modal;
  const behind = sight.linesOf(document.documentElement);
  return ['(in a dialog)', ...own, ...(behind.length ? ['(behind it)', ...behind] : [])];
}

/** The lines of each element that is not inside an earlier one. @param {number[]} chosen Their handles. */
function readElementLines(chosen) {
  const sight = new StructuredSight();
  const elements = new Set(chosen.map(elementOf));
  return [...elements].filter((element) => !lineageOf(element).slice(1).some((above) => elements.has(above))).flatMap((element) => sight.linesOf(element));
}
