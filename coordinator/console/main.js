// Chooses the page from the address, and signs a browser in.

import {outage, request} from './api.js';
import {attempt, empty, field, h, problem, withCode} from './dom.js';
import {fleetPage} from './fleet.js';
import {jobPage} from './job.js';
import {jobsPage} from './jobs.js';
import {newPage} from './new.js';

const ROUTES = [
  [/^(?:#\/?)?$/, jobsPage],
  [/^#\/new$/, newPage],
  [/^#\/fleet$/, fleetPage],
  [/^#\/jobs\/([\w-]+)$/, jobPage],
];

const main = document.querySelector('main');
let current = {draw: null, leave: new AbortController()};

function route() {
  const [pattern, draw] = ROUTES.find(([it]) => it.test(location.hash)) || [/^/, lostPage];
  open(draw, ...pattern.exec(location.hash).slice(1));
  for (const link of document.querySelectorAll('nav a')) {
    link.ariaCurrent = link.hash === (location.hash || '#/') ? 'page' : null;
  }
}

/** Each page gets a root of its own, so that a late answer to the last page changes nothing. */
function open(draw, ...args) {
  current.leave.abort();
  current = {draw, leave: new AbortController()};
  const root = h('div');
  const {signal} = current.leave;
  main.replaceChildren(root);
  outage();
  draw({
    root,
    signal,
    name: (title) => signal.aborted || (document.title = `${title} · XSArena`),
    fail: (error) => root.replaceChildren(problem(error), h('p', h('a', {href: '#/'}, 'Back to the jobs'))),
  }, ...args);
}

function lostPage(page) {
  page.name('No such page');
  page.root.append(empty('There is no such page', h('p', h('a', {href: '#/'}, 'Back to the jobs'))));
}

function signInPage(page) {
  const faults = h('div');
  const token = h('input', {id: 'token', type: 'password', required: true, autocomplete: 'current-password'});
  const signIn = async () => {
    const headers = {Authorization: `Bearer ${token.value.trim()}`};
    await request('session', {method: 'POST', headers}).catch((error) => {
      throw error.status === 401 ? new Error('that is not this coordinator’s token') : error;
    });
    route();
  };
  page.name('Sign in');
  page.root.append(h('form.card.narrow', {onsubmit: attempt(faults, signIn)},
    h('h1', 'Sign in'),
    h('p.quiet', withCode('Open the address that `xsarena ops console` prints, or enter the coordinator’s token.')),
    field('Token', token), faults, h('button.primary', {id: 'sign-in'}, 'Sign in')));
  token.focus();
}

window.addEventListener('signed-out', () => current.draw === signInPage || open(signInPage));
window.addEventListener('hashchange', () => {
  route();
  window.scrollTo(0, 0);
  if (!main.contains(document.activeElement)) main.focus({preventScroll: true});
});
route();
