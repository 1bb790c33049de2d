// The dialog before any work of a model's: what is wanted, who does it, and its price and time.

import {get, post} from '../console/api.js';
import {attempt, field, h, problem, show, withCode} from '../console/dom.js';
import {duration, plural} from '../console/format.js';
import {button, cancelButton, debounced, dialog, select} from './parts.js';
import {address, remembered} from './server.js';
import {startTask} from './tasks.js';

const TIERS = [['', 'As usual'], ['flex', 'Slower, and cheaper where offered'], ['batch', 'Within a day, cheapest']];

/** The backends that can be called, the project's choice first. The bridge needs a setting up of its own. */
export function usable({backends, chosen}) {
  const ready = backends.filter(({name, lacks}) => !lacks && (name !== 'bridge' || name === chosen));
  const rank = ({name, simulated}) => (name === chosen ? 0 : 1 + Number(simulated));
  return ready.sort((a, b) => rank(a) - rank(b));
}

export function backendLabel({name, simulated}) {
  return simulated ? 'Simulation (free)' : name;
}

/**
 * `fields` is given the project's models, and `action` the form's values. `later` may give another action, with the
 * words that lead to its price. `instead` may give, for the form's values, another way to the same end, which is
 * offered if it is cheaper. `view` is turned to once the work has started.
 */
export async function ask(book, {title, lead, fields = () => [], action, later, instead, start, view}) {
  // They are at hand already, so that the next key goes to the dialog and not to the manuscript.
  const models = book.models || (await book.readModels());
  const backends = usable(models);
  const [price, faults] = [h('div.price', {'aria-live': 'polite'}), h('div')];
  const values = () =>
    Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim() || undefined]));
  const order = (makeAction) => {
    const {backend, model, tier, limit} = values();
    // Left out, the backend is the project's, with its fallbacks.
    const other = backend === models.chosen ? undefined : backend;
    return {action: makeAction(values()), backend: other, model, tier, max_cost: limit && Number(limit)};
  };

  let turn = 0;
  const estimate = async () => {
    const own = ++turn;
    const priced = (makeAction) => post(book.at('estimate'), order(makeAction));
    const other = instead && instead(values());
    const prices = () => Promise.all([
      priced(action), later && priced(later.action), other && priced(other.action).catch(() => null),
    ]);
    price.ariaBusy = 'true';
    const lines = await book.save()
      .then(prices)
      .then((all) => all.map((it) => it && freeIfOwn(it, backends)))
      .then(([now, then, rival]) => [describe(now, then, later), rival && offer(other, rival, now)], problem);
    if (own !== turn) return;
    show(price, lines);
    price.ariaBusy = null;
  };
  const submit = async () => {
    await book.save();
    await startTask(book, order(action));
    remembered.set(`model ${book.overview.project_id}`, {...order(() => undefined), chosen: models.chosen});
    shown.close();
    if (view) location.hash = address(book.name, view);
  };
  const onkeydown = (event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form.requestSubmit();

  const form = h('form', {onsubmit: attempt(faults, submit), oninput: debounced(350, estimate)},
    lead && h('p.quiet', lead), fields(models),
    modelFields(book, models, backends, !book.overview.written), price, faults,
    h('footer', cancelButton(), h('button.primary', {id: 'start'}, start)));
  form.addEventListener('keydown', onkeydown);
  const shown = dialog(title, form);
  shown.addEventListener('close', () => book.readModels().catch(() => {}));
  show(price, h('p.quiet', 'Working out the price…'));
  estimate();
}

function modelFields(book, {chosen}, backends, isOpen) {
  const last = remembered.get(`model ${book.overview.project_id}`);
  const find = (name) => backends.find((backend) => backend.name === name);
  // A choice that was made under other settings no longer counts, nor does a trial once there is a real model.
  const lastBackend = last && last.chosen === chosen && find(last.backend || chosen);
  const kept = lastBackend && !lastBackend.simulated ? last : {};
  const model = h('input', {name: 'model', value: kept.model, list: 'offered', spellcheck: 'false'});
  const offered = h('datalist', {id: 'offered'});
  const backend = select({name: 'backend'}, backends.map((it) => [it.name, backendLabel(it)]), kept.backend);
  const tier = select({name: 'tier'}, TIERS);
  const limit = h('input', {name: 'limit', type: 'number', min: 0, step: 'any', placeholder: 'None'});
  const summary = h('summary');
  const describeModel = () => {
    const picked = find(backend.value);
    model.disabled = tier.disabled = picked.simulated;
    model.placeholder = picked.simulated ? '' : picked.model || 'Type to search';
    const name = model.value || picked.model;
    show(summary, 'Model: ', h('strong', backendLabel(picked), name && ` · ${name}`));
  };
  const listModels = async (name) => {
    const names = await get(`models/${encodeURIComponent(name)}`).catch(() => []);
    if (name !== backend.value) return;
    show(offered, names.map((value) => h('option', {value})));
    if (names.length > 1 && !model.value && !find(name).model) choice.open = true;
  };
  backend.addEventListener('input', () => {
    model.value = '';
    listModels(backend.value);
  });
  const choice = h('details.model-choice', {open: isOpen, oninput: describeModel}, summary, offered, h('div.fields',
    field('Provider', backend), field('Model', model), field('Pace', tier), field('Limit in US dollars', limit)));
  listModels(backend.value);
  describeModel();
  return [
    choice,
    backends.every((it) => it.simulated) && h('p.notice',
      'No model is set up, so this is a trial with made-up text. ', h('a', {href: '#/models'}, 'Get a model')),
  ];
}

function describe(now, then, later) {
  return [
    h('dl.figures',
      h('div', h('dt', 'Price'), h('dd', cost(now))),
      h('div', h('dt', 'Time'), h('dd', time(now))),
      h('div', h('dt', 'Work'), h('dd', plural(now.calls, 'call')))),
    then && h('p', `${later.lead}: ${cost(then).toLowerCase()}, in ${time(then).toLowerCase()}.`),
    now.notes.map((note) => h('small', withCode(note))),
  ];
}

/** A server on this machine lists no prices, because it has none. */
function freeIfOwn(estimate, backends) {
  const isOwn = (stage) => backends.some(({name, own}) => own && name === stage.backend);
  if (estimate.cost_usd !== null || !estimate.stages.every(isOwn)) return estimate;
  return {...estimate, cost_usd: 0, cost_range_usd: null, notes: ['The model is on your own machine.']};
}

function offer({lead, caution, label, choose}, rival, now) {
  const isCheaper = rival.calls < now.calls && rival.cost_usd <= now.cost_usd;
  const dollars = rival.cost_usd > 0 ? `, for ${cost(rival).toLowerCase()}` : '';
  const terms = `${lead}: ${plural(rival.calls, 'call')}${dollars}. ${caution}`;
  return isCheaper && [h('p', terms), button('', label, choose, {id: 'cheaper'})];
}

function cost({cost_usd: likely, cost_range_usd: range}) {
  if (likely === null) return 'Price unknown';
  const [low, high] = range || [likely, likely];
  if (high === 0) return 'Free';
  if (high < 0.01) return 'Under a cent';
  return span(`$${low.toFixed(2)}`, `$${high.toFixed(2)}`);
}

function time({seconds: [low, high]}) {
  const rounded = (seconds) => (seconds < 120 ? `${Math.ceil(seconds / 60) || 1} min` : duration(seconds * 1000));
  if (high < 60) return high < 10 ? 'A few seconds' : 'Under a minute';
  return span(rounded(low), rounded(high));
}

function span(low, high) {
  return low === high ? `About ${low}` : `${low.replace(high.replace(/^\S+/, ''), '')} to ${high}`;
}
