// The queue, and the jobs that have ended.

import {get, getOverview, keepFresh} from './api.js';
import {badge, empty, figures, h, meter, show} from './dom.js';
import {ago, count, dollars, isActive, plural} from './format.js';

const PAGE = 200;
const MOST = 5000;

export function jobsPage(page) {
  let limit = PAGE;
  page.name('Jobs');
  const refresh = keepFresh(page, 1000, async () => {
    const [jobs, overview] = await Promise.all([get(`jobs?limit=${limit}`), getOverview()]);
    const more = () => {
      limit = Math.min(limit * 2, MOST);
      refresh();
    };
    show(page.root, h('h1', 'Jobs'), jobs.length ? lists(jobs, overview) : nothingYet(),
      overview.jobs > limit && limit < MOST && h('button', {onclick: more}, 'Show older jobs'));
  });
}

function lists(jobs, overview) {
  const queue = jobs.filter(isActive).reverse().sort((a, b) => a.priority - b.priority);
  const stopped = jobs.filter((job) => job.state === 'PAUSED' || job.state === 'FAILED');
  const ended = jobs.filter((job) => job.state === 'DONE' || job.state === 'CANCELLED');
  const priced = jobs.filter((job) => job.cost_usd !== null);
  const cost = dollars(priced.length ? priced.reduce((sum, job) => sum + job.cost_usd, 0) : null);
  return [
    figures([
      ['Active jobs', count(overview.active_jobs)],
      ['Calls in flight', count(overview.calls_in_flight)],
      ['Calls waiting', count(overview.queue_depth)],
      [`Cost of ${plural(priced.length || jobs.length, 'job')}`, cost],
    ]),
    list('Queue', queue),
    list('Waiting for you', stopped),
    list('Finished', ended),
  ];
}

function list(title, jobs) {
  return h('section', {hidden: !jobs.length}, h('h2.label', title), h('ul.card.rows', jobs.map(row)));
}

function row(job) {
  const kind = job.kind === 'plan' ? 'outline' : job.kind;
  const about = [kind, job.words > 0 && plural(job.words, 'word'), job.model, ago(job.updated_at)];
  return h('li', h('a.job-row', {href: `#/jobs/${job.id}`},
    h('div',
      h('strong', {dir: 'auto'}, job.title),
      h('small', about.filter(Boolean).join(' · ')),
      job.kind === 'plan' && job.state === 'DONE' && h('small.reason', 'Open it to edit and approve it'),
      job.reason && job.state !== 'CANCELLED' && h('small.reason', job.reason)),
    h('div.done', meter(job.chunks_done, job.chunks_total, 'Progress'),
      h('small', `${job.chunks_done} of ${job.chunks_total}`)),
    h('span.cost', job.cost_usd === null ? plural(job.tokens, 'token') : dollars(job.cost_usd)),
    badge(job.state)));
}

function nothingYet() {
  return empty('No books yet',
    h('p', 'Give a subject, check the outline, and watch it being written.'),
    h('a.button.primary', {href: '#/new'}, 'Start the first one'));
}
