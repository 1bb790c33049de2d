// Which models the project can call, and how to get one.

import {get, post} from '../../console/api.js';
import {attempt, field, h, show} from '../../console/dom.js';
import {backendLabel, usable} from '../ask.js';
import {plainPage} from '../frame.js';

const OLLAMA = 'http://localhost:11434';
/** By the name of each one's setting, with that setting's range. */
const LIMITS = {
  timeout: {label: 'Timeout in seconds', min: 1, max: 604800, help: 'How long it may go without new text.'},
  slots: {label: 'Calls at once', min: 1, max: 100000, help: 'Give 1 if it takes one call at a time.'},
  context_window: {label: 'Context window', min: 256, max: 100000000, help: 'In tokens. Prompts are cut to fit.'},
};

export async function modelsPage(page) {
  const content = plainPage(page, 'Models');
  const ready = h('section.card.stack', {'aria-live': 'polite'});
  const refresh = async () => {
    const models = await get('models');
    const backends = usable(models);
    const item = (backend) => h('li',
      h('span', h('strong', backendLabel(backend)), backend.model && ` · ${backend.model}`),
      backend.name === models.chosen && h('span.tag', 'The project’s choice'));
    show(ready, h('h3', 'Ready to use'), h('ul.files', backends.map(item)), backends.every((it) => it.simulated) &&
      h('p.quiet', 'The simulation’s text means nothing. For a real book, take one of the two ways below.'));
    return models;
  };
  const {server} = await refresh();
  content.append(
    h('header.heading',
      h('div', h('h1', 'Models'),
        h('p.quiet', 'A model does the writing. You pick one each time that you ask for something.'))),
    h('div.stack', ready, hosted(), own(server || {base_url: OLLAMA}, refresh)));
}

function hosted() {
  return h('section.card.stack', h('h3', 'A hosted model'),
    h('p', 'The best writing, paid by the word. Your text is sent to the provider.'),
    h('ol.steps',
      h('li', 'Make an account at ', h('strong', 'openrouter.ai'),
        ', which has most models, add some credit, and create a key.'),
      h('li', 'Close the studio with Ctrl-C in its terminal, and open it again with the key:',
        h('pre', 'OPENROUTER_API_KEY=your-key xsarena studio'))),
    h('p.quiet', 'A key from Anthropic or OpenAI goes in ', h('code', 'ANTHROPIC_API_KEY'),
      ' or ', h('code', 'OPENAI_API_KEY'),
      '. Keys are never typed into this page, nor saved with your books.'));
}

function own(server, refresh) {
  const faults = h('div');
  const connect = async () => {
    const {address, model} = form.elements;
    const changed = {base_url: address.value.trim(), model: model.value.trim() || undefined};
    for (const name of Object.keys(LIMITS)) changed[name] = Number(form.elements[name].value) || undefined;
    await post('models', changed);
    await refresh();
    show(faults, h('p.notice.good', {role: 'status'},
      'It answers, and is now the project’s model. ', h('a', {href: '#/'}, 'Back to the shelf')));
  };
  const limit = ([name, {label, min, max, help}]) =>
    field(label, h('input', {name, type: 'number', min, max, value: server[name], placeholder: 'As usual'}), help);
  const form = h('form.card.stack', {onsubmit: attempt(faults, connect)}, h('h3', 'A model on your own machine'),
    h('p', 'Free and private, but slower. Start a model in Ollama, LM Studio or llama.cpp, and give its address.'),
    h('div.fields',
      field('Address', h('input', {name: 'address', type: 'url', required: true, value: server.base_url})),
      field('Model', h('input', {name: 'model', value: server.model, placeholder: 'If it has more than one'}))),
    h('div.fields', Object.entries(LIMITS).map(limit)),
    faults, h('footer', h('button.primary', {id: 'connect'}, 'Connect')));
  return form;
}
