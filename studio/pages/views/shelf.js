// The project's books.

import {get, keepFresh} from '../../console/api.js';
import {h} from '../../console/dom.js';
import {ago, plural} from '../../console/format.js';
import {usable} from '../ask.js';
import {plainPage} from '../frame.js';
import {cover, icon} from '../parts.js';
import {address} from '../server.js';
import {waysToStart} from './new.js';

const POLL_MS = 3000;

export async function shelfPage(page) {
  const content = plainPage(page, 'Shelf');
  const models = await get('models').catch(() => null);
  const hasModel = !models || usable(models).some((backend) => !backend.simulated || backend.name === models.chosen);
  const advice = !hasModel && h('div.notice.row.advice-on-models',
    h('p', h('strong', 'No model is set up yet. '),
      'You can import, edit and publish without one, and try the rest on made-up text.'),
    h('a.button', {href: '#/models'}, 'Get a model'));
  let seen = null;
  content.classList.add('broad');
  keepFresh(page, POLL_MS, async () => {
    const {project, books} = await get('books');
    if (JSON.stringify(books) === seen) return;
    seen = JSON.stringify(books);
    content.replaceChildren(h('div', books.length > 0 ? shelf(project, books, advice) : welcome(advice)));
  });
}

function shelf(project, books, advice) {
  return [
    h('header.heading', h('div', h('h1', 'Your books'), h('p.quiet', 'In the folder ', h('code', project))),
      h('a.button.primary', {href: '#/new', id: 'new-book'}, icon('plus'), 'New book')),
    advice,
    h('ul.shelf', books.map(spine)),
  ];
}

function spine(entry) {
  const {book, title, words, chapters, changed, busy, sample, fault} = entry;
  const size = words > 0 ? [plural(words, 'word'), chapters > 0 && plural(chapters, 'chapter')] : ['Not written yet'];
  const figures = size.filter(Boolean).map((it) => it.replace(' ', '\u00a0')).join(' · ');
  return h('li', h('a', {href: address(book, words > 0 || fault ? 'manuscript' : 'outline'), title: book},
    cover(entry), h('strong', title, sample && h('span.tag', 'Sample')),
    fault ? h('small.caution', fault) : h('small', figures),
    busy ? h('small.at-work', 'Work is under way') : changed && h('small', `Changed ${ago(changed)}`)));
}

function welcome(advice) {
  return h('div.welcome',
    h('h1', 'Every book starts somewhere'),
    h('p.quiet', 'Your books are plain files in this project’s folder. Begin with:'),
    h('div.tool-grid', waysToStart()), advice);
}
