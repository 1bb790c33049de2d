// Starting a book. Nothing here calls a model.

import {post} from '../../console/api.js';
import {attempt, field, h, show} from '../../console/dom.js';
import {plainPage} from '../frame.js';
import {filePicker, select, warnings} from '../parts.js';
import {address, upload} from '../server.js';
import {SOURCES} from './outline.js';

const BEGINNINGS = {
  subject: {title: 'A subject', purpose: 'Say what it is about, and get an outline to edit.'},
  outline: {title: 'An outline', purpose: 'Paste your chapters, or a table of contents.'},
  sources: {title: 'Your sources', purpose: 'Upload papers or notes for it to draw on.'},
  import: {title: 'A manuscript', purpose: 'Import a Word file, an EPUB or a text.'},
};
const ENCODINGS = [
  ['', 'Unicode, as nearly all are'], ['windows-1252', 'Western (Windows)'], ['macintosh', 'Western (Mac)'],
  ['windows-1250', 'Central European'], ['windows-1251', 'Cyrillic'], ['gbk', 'Simplified Chinese'],
  ['big5', 'Traditional Chinese'], ['shift_jis', 'Japanese'], ['euc-kr', 'Korean'],
];
const EXAMPLE = '1. The starter\n   - What lives in it\n   - Keeping it alive\n2. The first loaf\n   - Mixing';

export function newPage(page, beginning = 'subject') {
  const form = beginning === 'import' ? importForm() : briefForm(beginning);
  plainPage(page, 'New book').append(h('header.heading', h('h1', 'Start a book from')),
    h('nav.tool-grid', {'aria-label': 'Ways to start'}, waysToStart(beginning)), form);
  form.querySelector('input, textarea').focus({preventScroll: true});
}

export function waysToStart(current) {
  return Object.entries(BEGINNINGS).map(([name, {title, purpose}]) => h('a.tool',
    {href: `#/new/${name}`, id: `from-${name}`, 'aria-current': name === current && 'page'},
    h('strong', title), h('span', purpose)));
}

function briefForm(beginning) {
  const [faults, chosen] = [h('div'), h('ul.files')];
  const isOutline = beginning === 'outline';
  // After a source is refused, another try goes on with the same book.
  let added = null;
  const sent = new Set();
  const start = async () => {
    const {subject, wishes, outline, sources} = form.elements;
    const brief = {subject: subject.value, wishes: wishes.value, outline: outline ? outline.value : ''};
    added = added || post('books', brief);
    const {book} = await added.catch((error) => {
      added = null;
      throw error;
    });
    for (const file of sources ? sources.files : []) {
      if (!sent.has(file.name)) await upload('sources', {book}, file);
      sent.add(file.name);
    }
    sessionStorage.setItem('next step', book);
    location.hash = address(book, 'outline');
  };
  const onchange = ({target}) => show(chosen, [...target.files].map((file) => h('li', file.name)));
  const form = h('form.card.stack', {onsubmit: attempt(faults, start)},
    field(isOutline ? 'Title' : 'Subject or title',
      h('input.large', {name: 'subject', required: !isOutline, autocomplete: 'off',
        placeholder: isOutline ? 'Unless the outline has one' : 'Sourdough baking at home'})),
    isOutline && field('Outline', h('textarea', {name: 'outline', rows: 9, required: true, placeholder: EXAMPLE}),
      'Headings, a list or a pasted table of contents. Text under an entry says what it covers.'),
    beginning === 'sources' && [
      filePicker({name: 'sources', multiple: true, required: true, accept: SOURCES.accept, onchange},
        'Choose files, or drop them here', SOURCES.formats),
      chosen,
    ],
    field('Your wishes, if any',
      h('textarea', {name: 'wishes', rows: 3, placeholder: 'Its readers, its tone, what must be in it'})),
    faults,
    h('footer', h('small', 'You choose the model, and see the price, before anything is written.'),
      h('button.primary', {id: 'create'}, 'Next')));
  return form;
}

function importForm() {
  const [faults, result] = [h('div'), h('div.stack', {role: 'status'})];
  const encoding = select({}, ENCODINGS);
  const onchange = attempt(faults, async (input) => {
    const [file] = input.files;
    input.value = '';
    show(result, h('p.quiet', `Reading ${file.name}…`));
    const added = await upload('imports', {encoding: encoding.value || undefined}, file).finally(() => show(result));
    show(result, h('p', h('strong', `${file.name} is on the shelf. `), `It has ${added.summary}.`),
      warnings(added.warnings),
      h('footer', h('a.button.primary', {href: address(added.book, 'manuscript'), id: 'open-book'}, 'Open the book')));
    result.querySelector('a').focus();
  });
  return h('form.card.stack',
    filePicker({id: 'manuscript', accept: '.docx,.epub,.html,.htm,.md,.markdown,.txt', onchange},
      'Choose a file, or drop it here', 'Word, EPUB, HTML, Markdown or text'),
    h('p.quiet', 'It is copied into the project as Markdown, with its pictures. Your original stays as it is.'),
    h('details', h('summary', 'An old text file with garbled accents?'), field('Its encoding', encoding)),
    faults, result);
}
