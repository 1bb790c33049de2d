// A book's cover and details, a preview, and its files to hand on.

import {get, post} from '../../console/api.js';
import {attempt, field, h, problem, show} from '../../console/dom.js';
import {button, cover, filePicker, select, warnings} from '../parts.js';
import {makeAndDownload, upload} from '../server.js';
import {unwritten} from './workshop.js';

const PAGE_SIZES = [
  ['6x9', '6 × 9 in'], ['5.5x8.5', '5.5 × 8.5 in'], ['5x8', '5 × 8 in'],
  ['a5', 'A5'], ['a4', 'A4'], ['letter', 'US Letter'],
];
const EDITIONS = {
  print: {name: 'Print PDF', use: 'For a printer', printing: {format: 'pdf', print: true}},
  pdf: {name: 'Screen PDF', use: 'To read or send', printing: {format: 'pdf'}},
  epub: {name: 'EPUB', use: 'For e-readers', printing: {format: 'epub'}},
  docx: {name: 'Word', use: 'For an editor', printing: {format: 'docx'}},
  manuscript: {name: 'Manuscript', use: 'Word, for agents', printing: {format: 'docx', manuscript: true}},
  html: {name: 'HTML', use: 'For the web', printing: {format: 'html'}},
};

export async function publishView(book, stage) {
  if (!book.overview.written) return stage.append(unwritten(book));
  await book.save().catch(() => {});
  const details = await get(book.at('details'));
  const [faults, picture, previewFault] = [h('div'), h('div'), h('div')];
  const preview = h('iframe', {title: 'Preview of the book'});
  let saving = Promise.resolve();

  const saveDetail = async ({target: {name, value}}) => {
    show(faults);
    saving = saving.then(() => book.change(() => post(book.at('details'), {[name]: value}, 'PATCH')))
      .catch((error) => show(faults, problem(error)));
  };
  const detail = (name, label, placeholder) =>
    field(label, h('input', {name, value: details[name], placeholder, onchange: saveDetail}));
  const longDetail = (name, label) => field(label, h('textarea', {name, rows: 2, onchange: saveDetail}, details[name]));
  const addCover = attempt(faults, (input) => {
    const [file] = input.files;
    // Otherwise the same file, mended, could not be chosen again.
    input.value = '';
    return book.change(() => upload('cover', {book: book.name}, file));
  });

  stage.append(h('div.sheet.publishing',
    h('div.stack',
      h('header.heading',
        h('div', h('h2', 'Publish'), h('p.quiet', 'The details are kept at the top of the manuscript.'))),
      h('section.card.stack',
        h('div.cover-choice', picture, h('div.stack',
          detail('title', 'Title', book.overview.title), detail('author', 'Author'),
          filePicker({id: 'cover', accept: '.png,.jpg,.jpeg,.gif,.webp,.svg', onchange: addCover},
            'Choose a cover', 'A picture'))),
        h('details', h('summary', 'More details'), h('div.stack',
          detail('subtitle', 'Subtitle'),
          longDetail('description', 'Description'), longDetail('dedication', 'Dedication'),
          h('div.fields', detail('publisher', 'Publisher'), detail('date', 'Date', String(new Date().getFullYear()))),
          h('div.fields', detail('isbn', 'ISBN of the printed book'), detail('ebook-isbn', 'ISBN of the e-book')),
          detail('language', 'Language', 'As the text is'),
          detail('rights', 'Rights', 'All rights reserved'))),
        faults),
      downloads(book, pageSize(details['page-size'], saveDetail), () => saving)),
    h('div.preview', previewFault, preview)));

  preview.addEventListener('load', () => {
    const page = preview.contentDocument;
    const isRefused = page && page.contentType === 'application/json';
    const refusal = isRefused && JSON.parse(page.querySelector('pre').textContent);
    preview.hidden = Boolean(refusal);
    show(previewFault, refusal && problem({message: refusal.error, hint: refusal.hint}));
  });
  let version = null;
  book.watch(({title, manuscript}) => {
    if (manuscript.version === version) return;
    version = manuscript.version;
    picture.replaceChildren(ownCover(book, {title, manuscript}));
    // Unlike a new `src`, this adds nothing to the browser's history.
    preview.contentWindow.location.replace(`/api/${book.at('preview')}`);
  });
}

/** The shelf's cloth is no part of the book, so it is not shown here. */
function ownCover(book, {title, manuscript}) {
  if (manuscript.cover) return cover({book: book.name, ...manuscript, title});
  return h('div.no-cover', h('strong', 'No cover'), h('small', 'The EPUB has none until you choose a picture.'));
}

function pageSize(kept, onchange) {
  const isOther = kept && !PAGE_SIZES.some(([size]) => size === kept);
  const sizes = isOther ? [...PAGE_SIZES, [kept, kept]] : PAGE_SIZES;
  return field('Page size', select({name: 'page-size', onchange}, sizes, kept),
    'Of the PDFs, and of Word for an editor. It is kept with the book.');
}

function downloads(book, size, saved) {
  const [faults, result] = [h('div'), h('div.stack', {role: 'status'})];
  const make = (printing) => attempt(faults, async () => {
    show(result);
    await saved();
    const written = await makeAndDownload(book.at('published'), printing);
    show(result, h('p.quiet', 'Downloaded, and kept as ', h('code', written.file), '.'), warnings(written.warnings));
  });
  const choice = ([id, {name, use, printing}]) =>
    button('.tool', [h('strong', name), h('span', use)], make(printing), {id: `download-${id}`});
  return h('section.card.stack', h('h3', 'Download'), size,
    h('div.formats', Object.entries(EDITIONS).map(choice)), result, faults);
}
