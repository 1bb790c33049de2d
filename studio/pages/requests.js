// Each thing that an author can ask of a model, as the dialog that asks it.

import {field, h} from '../console/dom.js';
import {ask} from './ask.js';
import {button, capital, checkbox, select} from './parts.js';
import {remembered} from './server.js';

const BASES = {
  fiction: 'A novel or a story',
  narrative: 'Narrative non-fiction',
  pop: 'Popular non-fiction',
  zero2hero: 'A course, from zero',
  nobs: 'A short, blunt guide',
  reference: 'A reference work',
  bilingual: 'A bilingual book',
};
/** These serve other commands. */
const INNER_BASES = ['faithful', 'mixer'];
const QUICK_NOTES = {
  Tighten: 'Tighten it: say the same in fewer words.',
  Expand: 'Expand it, with more particular detail.',
  Simplify: 'Make it plainer and easier to follow.',
  Correct: 'Correct spelling, grammar and punctuation, and change nothing else.',
};
export const DECKS = {
  flashcards: 'Flashcards',
  quiz: 'Quiz',
  glossary: 'Glossary',
  cloze: 'Fill the gaps',
  index: 'Index of terms',
};
/** Where a revision applies, and what that does. */
const PLACES = {
  all: ['Wherever it applies', 'Searches the book and the bible, rewrites the passages found, and checks again.'],
  every: ['In every chapter', 'Revises each chapter once, by itself, with no search. The bible stays as it is.'],
  chapters: ['In some chapters', 'Revises each of these chapters once. The bible stays as it is.'],
  scene: ['In one scene', 'Revises only this scene.'],
};
/** Beyond this, a search is worth its calls, since it spares most of the text a rewriting. */
const SHORT_BOOK_WORDS = 10000;
/** Stands in for what the author has yet to type, so that there is a price from the start. */
const UNSAID = '…';

export function plan(book) {
  ask(book, {
    title: 'Plan the book',
    lead: 'You get an outline and a bible to edit. Nothing more is written until you say so.',
    fields: (models) => shapeFields(book, models, true),
    action: (values) => ({kind: 'plan', ...shape(book, values)}),
    later: {lead: 'Writing it afterwards', action: (values) => ({kind: 'write', ...shape(book, values)})},
    start: 'Plan the outline',
  });
}

export function write(book) {
  const {written, outline} = book.overview;
  ask(book, {
    title: 'Write the book',
    lead: written && 'This writes it anew from the outline. The present manuscript stays in the history.',
    fields: (models) => [
      shapeFields(book, models, outline.words === 0),
      checkbox('review', 'Afterwards, look for contradictions and repeats, and mend them'),
    ],
    action: (values) => ({kind: 'write', ...shape(book, values), review: values.review && true}),
    start: 'Write the book',
    view: 'manuscript',
  });
}

export function continueBook(book) {
  ask(book, {
    title: 'Continue the book',
    lead: 'It goes on in your voice, and keeps to the bible. Headings with nothing under them are written first.',
    fields: () => [
      field('What happens next', h('textarea', {name: 'note', rows: 3, placeholder: 'Leave it blank to be surprised'})),
      h('div.fields', numberField('chapters', 'Chapters', 1), numberField('words', 'Words in all', 2500)),
      book.overview.outline.words > 0 && checkbox('outline', 'Instead, write what the outline has and the book lacks'),
    ],
    action: ({note, chapters, words, outline}) =>
      ({kind: 'continue', note, chapters: number(chapters), words: number(words), follow_outline: Boolean(outline)}),
    start: 'Continue',
  });
}

export function reviseBook(book) {
  const chapters = chapterOptions(book);
  const range = h('div.fields', {hidden: true},
    field('From', select({name: 'first'}, chapters)), field('To', select({name: 'last'}, chapters)));
  const scene = h('div.fields', {hidden: true},
    field('Chapter', select({name: 'chapter'}, [['', 'Count through the book'], ...chapters])),
    numberField('scene', 'Scene', 1));
  const every = everyChapter(book);
  const places = ['all', every && 'every', chapters.length > 0 && 'chapters', 'scene'].filter(Boolean);
  const meaning = h('small', {id: 'meaning'}, PLACES.all[1]);
  const oninput = () => {
    range.hidden = where.value !== 'chapters';
    scene.hidden = where.value !== 'scene';
    meaning.textContent = PLACES[where.value][1];
  };
  const where = select({name: 'where', oninput, 'aria-describedby': 'meaning'},
    places.map((name) => [name, PLACES[name][0]]));
  const chapterByChapter = {
    lead: 'In so short a book, revising every chapter takes less',
    caution: 'Nothing then checks that the chapters agree on the new details.',
    label: 'Revise every chapter instead',
    action: (values) => revision(values, every),
    choose: () => {
      where.value = 'every';
      where.dispatchEvent(new Event('input', {bubbles: true}));
      where.focus();
    },
  };
  const isShort = book.overview.manuscript.words <= SHORT_BOOK_WORDS;
  const extent = (values) => {
    const [first, last, within] = [values.first, values.last, values.chapter].map((index) => entry(book, index));
    const ofScene = {number: Number(values.scene), chapter: within.chapter, part: within.part};
    if (values.where === 'scene') return {scene: ofScene};
    if (values.where === 'all') return 'all';
    if (values.where === 'every') return every;
    const part = first.part === last.part ? first.part : null;
    return {chapters: {first: first.chapter, last: Math.max(first.chapter, last.chapter), part}};
  };
  ask(book, {
    title: 'Revise the book',
    lead: 'Only the passages that your note touches change, and each comes as a suggestion.',
    fields: () => [
      noteField('Make the ferryman ten years older, and follow it through'),
      h('div.fields', field('Where', where), versionsField()),
      meaning, range, scene,
    ],
    action: (values) => revision(values, extent(values)),
    instead: (values) => values.where === 'all' && isShort && every && chapterByChapter,
    start: 'Suggest changes',
  });
}

/** `locate` gives the passage's bytes, and the version of the text that they are counted in. */
export function revisePassage(book, quote, locate, note = '') {
  const notes = noteField('Make her sound less sure of herself', note);
  const quick = ([label, words]) => button('.chip', label, () => {
    const input = notes.querySelector('textarea');
    input.value = words;
    input.focus();
  });
  ask(book, {
    title: 'Ask for a change',
    fields: () => [
      h('blockquote.prose.quoted', quote.slice(0, 600)), notes, h('div.chips', Object.entries(QUICK_NOTES).map(quick)),
      versionsField(),
    ],
    action: (values) => {
      const {range, version} = locate();
      return {...revision(values, {passage: range}), version};
    },
    start: 'Suggest a change',
  });
}

export function review(book) {
  const lead = 'It reads the book against itself and its bible, and mends contradictions and repeats. ' +
    'Each mend is shown beside its passage, where you can put your own words back.';
  ask(book, {title: 'Review the book', lead, action: () => ({kind: 'review'}), start: 'Review'});
}

export function polish(book) {
  const lead = 'It smooths the openings of chapters and rewrites repeated passages, as suggestions.';
  ask(book, {title: 'Polish the book', lead, action: () => ({kind: 'polish'}), start: 'Polish'});
}

export function critique(book) {
  ask(book, {
    title: 'Ask for an editor’s letter',
    lead: 'It changes nothing. Each point also stands beside the passage that it quotes.',
    fields: () => field('About', select({name: 'chapter'}, [['', 'The whole book'], ...chapterOptions(book)])),
    action: (values) => {
      const {chapter, part} = entry(book, values.chapter);
      return {kind: 'critique', chapter, part};
    },
    start: 'Write the letter',
  });
}

export function deriveBible(book) {
  const lead = 'It reads the manuscript, and lists its people, places, facts and open threads.' +
    (book.overview.bible.words > 0 ? ' The present bible stays in the history.' : '');
  ask(book, {title: 'Draw up the bible', lead, action: () => ({kind: 'bible'}), start: 'Draw it up'});
}

export function translate(book) {
  ask(book, {
    title: 'Translate the book',
    lead: 'The translation becomes a book of its own on the shelf.',
    fields: () => [
      field('Into', h('input', {name: 'to', required: true, placeholder: 'German, pt-BR, 日本語…'})),
      checkbox('bilingual', 'Keep the original, with the translation after each paragraph'),
    ],
    action: ({to = 'de', bilingual}) => ({kind: 'translate', to, bilingual: Boolean(bilingual)}),
    start: 'Translate',
  });
}

export function makeDeck(book) {
  ask(book, {
    title: 'Make a study deck',
    fields: () => h('div.fields',
      field('Kind', select({name: 'deck'}, Object.entries(DECKS))), numberField('count', 'Items', 30)),
    action: ({deck, count}) => ({kind: 'deck', deck, count: number(count)}),
    start: 'Make the deck',
  });
}

/** What was chosen for the plan is offered again for the writing. */
function shapeFields(book, models, isUnplanned) {
  const last = remembered.get(shapeKey(book)) || {words: 20000, base: models.base};
  const bases = models.bases.filter((name) => !INNER_BASES.includes(name))
    .map((name) => [name, BASES[name] || capital(name)]);
  return [
    h('div.fields', field('Kind of book', select({name: 'base'}, bases, last.base)),
      field('Language', h('input', {name: 'language', value: last.language, placeholder: 'As the subject is'}))),
    h('div.fields', numberField('words', 'Words in all', last.words),
      isUnplanned && numberField('chapters', 'Chapters', last.chapters)),
  ];
}

function shape(book, {base, language, words, chapters}) {
  const chosen = {base, language, words: number(words), chapters: number(chapters)};
  remembered.set(shapeKey(book), chosen);
  return chosen;
}

function shapeKey(book) {
  return `shape ${book.overview.project_id} ${book.name}`;
}

function revision({note = UNSAID, versions}, extent) {
  return {kind: 'revise', note, extent, versions: Number(versions)};
}

function noteField(example, note = '') {
  return field('What should change',
    h('textarea', {name: 'note', rows: 3, required: true, placeholder: example}, note));
}

function versionsField() {
  return field('Versions to choose from', select({name: 'versions'}, [1, 2, 3, 4].map((it) => [it, it])));
}

function numberField(name, label, value) {
  return field(label, h('input', {name, type: 'number', min: 1, value, placeholder: 'As fits'}));
}

function number(value) {
  return value && Math.max(0, Math.round(Number(value)));
}

/** Each is known by its place in the contents. */
function chapterOptions(book) {
  const {contents} = book.overview.manuscript;
  return contents.map(({title, chapter}, index) => chapter !== null && [index, title]).filter(Boolean);
}

/** As an extent; null if the book has no chapters, or counts them anew in each part. */
function everyChapter(book) {
  const numbers = book.overview.manuscript.contents.map(({chapter}) => chapter).filter((it) => it !== null);
  if (numbers.length === 0 || numbers.some((it, index) => it <= numbers[index - 1])) return null;
  return {chapters: {first: numbers[0], last: numbers[numbers.length - 1], part: null}};
}

function entry(book, index) {
  return book.overview.manuscript.contents[index] || {};
}
