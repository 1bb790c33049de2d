// Which worker made which call, and when.

import {empty, h} from './dom.js';
import {clock, duration, plural} from './format.js';

const MOST_CALLS = 600;
const OUTCOMES = {chunk_done: 'section', call_done: 'other', retry: 'retry', waiting: 'wait'};
const LEGEND = {section: 'Finished a section', other: 'Planned or continued', retry: 'Tried again', wait: 'Put off'};

/** An event that ends a call says who made it, and how long it took. */
export function timeline(events) {
  const calls = events.filter((event) => event.worker && event.duration_ms !== undefined)
    .map((event) => ({...event, end: Date.parse(event.ts), start: Date.parse(event.ts) - event.duration_ms}))
    .sort((a, b) => a.start - b.start).slice(-MOST_CALLS);
  if (!calls.length) return empty('No calls have ended yet');
  const from = calls[0].start;
  const span = Math.max(1, ...calls.map((call) => call.end - from));
  const bar = (call) => h('span.bar', {
    'data-outcome': OUTCOMES[call.type],
    'title': [call.message || call.call, duration(call.duration_ms), `job ${call.job_id}`].join(' · '),
    'style': `left: ${100 * (call.start - from) / span}%; width: ${100 * call.duration_ms / span}%`,
  });
  const lane = (worker) => {
    const own = calls.filter((call) => call.worker === worker);
    const mean = own.reduce((sum, call) => sum + call.duration_ms, 0) / own.length;
    return h('div.lane',
      h('div', h('code', worker), h('small', `${plural(own.length, 'call')}, ${duration(mean)} on average`)),
      h('div.tracks', {'aria-hidden': 'true'}, tracks(own).map((track) => h('div', track.map(bar)))));
  };
  return h('div.card.timeline',
    [...new Set(calls.map((call) => call.worker))].sort().map(lane),
    h('div.lane', h('div'),
      h('small.axis', [clock(from), duration(span), clock(from + span)].map((it) => h('span', it)))),
    h('small.legend', Object.entries(LEGEND).map(([kind, name]) => h('span', h('i', {'data-outcome': kind}), name))));
}

/** Calls that overlap go on separate tracks, which are the worker's slots. */
function tracks(calls) {
  const all = [];
  for (const call of calls) {
    const free = all.find((track) => track[track.length - 1].end <= call.start + call.duration_ms / 50);
    if (free) free.push(call);
    else all.push([call]);
  }
  return all;
}
