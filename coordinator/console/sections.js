// A job's outline filling in, with each reply as it is written.

import {get} from './api.js';
import {empty, h} from './dom.js';
import {isActive} from './format.js';

/** Of a reply in progress, only the end is drawn. */
const TAIL_CHARS = 1500;

export class Sections {
  constructor(id, refresh) {
    this.id = id;
    this.refresh = refresh;
    this.parts = [];
    /** The chunks that the reader has unfolded; only their text is fetched. */
    this.unfolded = new Set();
    /** By call: its attempt, and its text so far. */
    this.live = new Map();
    /** By call: the worker that is making it. */
    this.workers = new Map();
    this.loaded = null;
  }

  async load(job, nodes) {
    const leases = nodes.flatMap((node) => (node.leases || []).map((lease) => ({...lease, worker: node.id})));
    const own = leases.filter((lease) => lease.job === job.id && job.in_flight > 0);
    this.workers = new Map(own.map((lease) => [lease.call, lease.worker]));
    if (!job.in_flight) this.live.clear();
    const texts = [...this.unfolded].join(',');
    if (this.loaded !== `${job.last_seq} ${texts}`) {
      this.parts = await get(`jobs/${this.id}/parts?texts=${texts}`);
      this.loaded = `${job.last_seq} ${texts}`;
      for (const [call, reply] of this.live) if (reply.ended) this.live.delete(call);
    }
  }

  hear({call, attempt, offset, text}) {
    const known = this.live.get(call);
    const before = known && known.attempt === attempt ? known.text : (offset > 0 ? '…' : '');
    this.live.set(call, {attempt, text: (before + text).slice(-TAIL_CHARS)});
  }

  /** The text stays until the accepted one has been fetched, so that nothing flickers. */
  end(call) {
    if (this.live.has(call)) this.live.get(call).ended = true;
  }

  draw(job) {
    if (!this.parts.length) return this.unplanned(job);
    const chapters = [];
    for (const part of this.parts) {
      const last = chapters[chapters.length - 1];
      if (last && last[0].chapter === part.chapter) last.push(part);
      else chapters.push([part]);
    }
    return h('div.card.contents', chapters.map((parts) => h('section',
      parts[0].chapter && h('h2', {dir: 'auto'}, parts[0].chapter),
      h('ol', parts.map((part) => this.row(part, job))))));
  }

  unplanned(job) {
    const replies = [...this.live.values()].map((reply) => stream(reply.text));
    const doing = ['book', 'plan'].includes(job.kind) ? 'Planning the outline…' : 'At work…';
    return isActive(job) ? empty(job.in_flight ? doing : 'Not started yet', replies) : empty('No sections to show');
  }

  row(part, job) {
    const reply = this.live.get(part.call);
    const worker = this.workers.get(part.call);
    const flags = job.flags.filter((flag) => flag.chunk_idx === part.chunk_idx);
    const state = part.done ? 'done' : (reply || worker ? 'writing' : 'waiting');
    const unfolded = this.unfolded.has(part.chunk_idx);
    const toggle = () => {
      if (!this.unfolded.delete(part.chunk_idx)) this.unfolded.add(part.chunk_idx);
      this.refresh();
    };
    const readable = part.done || part.text !== '';
    return h('li', {'data-state': state},
      h('button.section', {'onclick': toggle, 'disabled': !readable, 'aria-expanded': String(unfolded)},
        h('span.mark', part.chunk_idx),
        h('span.title', {dir: 'auto'}, part.title),
        h('small', state === 'writing' && worker ? `writing on ${worker}` : state)),
      flags.map((flag) => h('p.flag', flag.message)),
      unfolded && h('div.text', {dir: 'auto'}, part.text),
      reply && stream(part.text.slice(-TAIL_CHARS) + reply.text));
  }
}

function stream(text) {
  return h('div.text.stream', h('p', {dir: 'auto'}, text.replace(/\n+/g, '\n')));
}
