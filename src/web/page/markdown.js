// The model's Markdown. markdown-it only parses it: the elements are built here from its tokens,
// so nothing the model writes can become a tag, an attribute or a request.

import { copyButton } from './copy.js';
import { element } from './dom.js';
import { markdownIt } from './libraries.js';

/** @typedef {ReturnType<typeof parser.parse>[number]} Token */

// Without references, a block reads the same whatever follows it. Without entities, a value that
// the model quotes keeps its characters.
const parser = markdownIt({ html: false }).disable(['reference', 'entity']);
parser.validateLink = (/** @type {string} */ address) => /^https?:\/\//i.test(address);

/** The page's own headings take the first two levels. */
const TAGS = new Map(Object.entries({ h1: 'h3', h2: 'h3', h3: 'h3', h5: 'h4', h6: 'h4' }));
const FIGURE = /^[-+−(]?\p{Sc}?\s?\d[\d\s,.]*(%|\p{Sc})?\)?$/u;
const LINES = /[^\r\n]*(?:\r\n?|\n|$)/g;

/** @param {Token} token */
function container(token) {
  const made = document.createElement(TAGS.get(token.tag) ?? token.tag);
  const attribute = (/** @type {string} */ name) => String(token.attrGet(name) ?? '');
  if (made instanceof HTMLAnchorElement) {
    const href = attribute('href');
    Object.assign(made, { href, title: href, target: '_blank', rel: 'noreferrer' });
  } else if (made instanceof HTMLOListElement && attribute('start')) {
    made.setAttribute('start', attribute('start'));
  } else if (made instanceof HTMLTableCellElement) {
    made.className = attribute('style').replace('text-align:', 'align-');
  } else if (token.level === 0 && token.block) {
    made.dir = 'auto';
  }
  return made;
}

/** @param {Token} token */
function leaf({ type, content, attrs }) {
  switch (type) {
    case 'softbreak':
    case 'hardbreak':
      return '\n';
    case 'hr':
      return element('hr');
    case 'code_inline':
      return element('code', {}, content);
    case 'fence':
    case 'code_block': {
      const code = element('code', {}, content.replace(/\n$/, ''));
      const copy = copyButton('Copy code', () => code.textContent ?? '');
      return element('div', { class: 'listing' }, element('pre', {}, code), copy);
    }
    case 'image':
      return `![${content}](${attrs?.[0][1]})`;
    default:
      return content;
  }
}

/**
 * Lines up the columns that hold only figures, and lets a wide table scroll.
 * @param {HTMLTableElement} table
 */
function frameTable(table) {
  const [head, ...body] = table.rows;
  for (const [column, { className }] of [...head.cells].entries()) {
    const values = body.map((row) => row.cells[column].textContent ?? '').filter(Boolean);
    if (className || values.length === 0 || !values.every((text) => FIGURE.test(text))) continue;
    for (const row of table.rows) row.cells[column].className = 'align-right';
  }
  const frame = element('div', { class: 'wide', role: 'group', 'aria-label': 'Table' });
  frame.tabIndex = 0;
  table.replaceWith(frame);
  frame.append(table);
}

/**
 * One element for each block at the top level.
 * @param {Token[]} tokens
 */
function build(tokens) {
  const root = element('div');
  /** @type {HTMLElement[]} */
  const open = [root];
  for (const token of tokens.flatMap((each) => (each.type === 'inline' && each.children) || each)) {
    const parent = open[open.length - 1];
    if (token.nesting > 0) open.push(parent.appendChild(container(token)));
    else if (token.nesting < 0) open.pop();
    else parent.append(leaf(token));
  }
  root.querySelectorAll('table').forEach(frameTable);
  root.normalize();
  return root;
}

/**
 * Makes the children of `shown`, from `first` on, like those of `wanted`. What is alike already is
 * left in place, with the reader's selection and focus.
 * @param {Node} shown
 * @param {Node} wanted
 */
function patch(shown, wanted, first = 0) {
  const olds = [...shown.childNodes].slice(first);
  const news = [...wanted.childNodes];
  for (const [index, fresh] of news.entries()) {
    const old = olds[index];
    if (!old) shown.appendChild(fresh);
    else if (old.isEqualNode(fresh)) continue;
    else if (old instanceof Text && fresh instanceof Text && fresh.data.startsWith(old.data)) {
      old.appendData(fresh.data.slice(old.length));
    } else if (old.cloneNode().isEqualNode(fresh.cloneNode())) patch(old, fresh);
    else old.replaceWith(fresh);
  }
  for (const old of olds.slice(news.length)) old.remove();
}

/** Markdown that arrives in pieces. It is drawn at most once a frame, and only near its end. */
export class MarkdownText {
  element = element('div', { class: 'text markdown' });
  source = '';
  /** The blocks that no later text can change, and how much of the source they take. */
  #settled = { blocks: 0, length: 0 };
  #frame = 0;

  /** @param {string} text */
  append(text) {
    this.source += text;
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  clear() {
    this.source = '';
    this.#settled = { blocks: 0, length: 0 };
    this.draw();
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const tail = this.source.slice(this.#settled.length);
    const tokens = parser.parse(tail, {});
    patch(this.element, build(tokens), this.#settled.blocks);

    // The last block may yet join the one before it, as "2" does a list when ". b" follows.
    const starts = tokens.flatMap(({ level, map }) => (level === 0 && map ? [map[0]] : []));
    const settling = starts.length - 2;
    if (settling <= 0) return;
    this.#settled.blocks += settling;
    this.#settled.length += (tail.match(LINES) ?? []).slice(0, starts[settling]).join('').length;
  }
}

/** @param {string} source */
export function markdown(source) {
  const root = build(parser.parse(source, {}));
  root.className = 'markdown';
  return root;
}
