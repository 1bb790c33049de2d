// Editing a planned outline, and approving it.

import {post, request} from './api.js';
import {attempt, field, h} from './dom.js';
import {plural} from './format.js';
import {passingCommand} from './new.js';

/** The edits are kept in the browser until they are approved, so that a reload loses none. */
export async function outlineEditor(job, service) {
  const key = `outline ${job.id}`;
  const planned = await (await request(`jobs/${job.id}/output`)).text();
  const faults = h('div');
  const tally = h('span.quiet');
  const text = h('textarea.source', {id: 'outline', rows: 15, dir: 'auto', readonly: !service});
  const retally = () => {
    const headings = (marks) => text.value.split('\n').filter((line) => line.startsWith(`${marks} `)).length;
    tally.textContent = `${plural(headings('##'), 'chapter')}, ${plural(headings('###'), 'section')}`;
  };
  text.value = localStorage.getItem(key) || planned;
  text.oninput = () => {
    retally();
    localStorage.setItem(key, text.value);
  };
  retally();

  const approve = async () => {
    const book = await post(`jobs/${job.id}/approve`, {outline: text.value});
    localStorage.removeItem(key);
    location.hash = `#/jobs/${book.id}`;
  };
  return h('form.card', {onsubmit: attempt(faults, approve)},
    field('Edit the outline, then approve it', text,
      '## starts a chapter and ### a section. The text under a heading is its brief.'),
    faults,
    service ? h('div.actions', h('button.primary', {id: 'approve'}, 'Approve and write'), tally) : passingCommand());
}
