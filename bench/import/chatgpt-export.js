// Writes an invented export in ChatGPT's shape. Its words follow Zipf's law, so the index grows as it does on prose.
import { closeSync, openSync, writeSync } from 'node:fs';

const SYLLABLES = 'ta re mi on la ver sin co de pu ra lo ne ki tor mas el fi gu ban chi do es ur wen'.split(' ');
const COMMONEST = 'the to and a of I in is it you that for with this we on can be as are'.split(' ');
const VOCABULARY = 50_000;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

const WORDS = Array.from(
  { length: VOCABULARY },
  (_, rank) => COMMONEST[rank] ?? [...rank.toString(25)].map((digit) => SYLLABLES[parseInt(digit, 25)]).join(''),
);

function writer(random) {
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const some = (count, make) => Array.from({ length: count }, make);
  const words = (count) => some(count, () => WORDS[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
  const sentence = () => `${words(between(6, 22))}${random() < 0.1 ? ' — “naïve”.' : '.'}`;
  const prose = (paragraphs) => some(paragraphs, () => some(between(1, 4), sentence).join(' ')).join('\n\n');
  const hex = (digits) => some(digits, () => between(0, 15).toString(16)).join('');
  const id = () => [8, 4, 4, 4, 12].map(hex).join('-');
  return { between, some, words, prose, id };
}

/** One turn in three thinks, one in five searches the web, one in ten runs code, and one in twelve was retried. */
function conversation(random, time) {
  const { between, some, words, prose, id } = writer(random);
  const mapping = { root: { id: 'root', message: null, parent: null, children: [] } };
  let [last, kept] = ['root', 0];
  const add = (role, content, metadata = {}, recipient = 'all') => {
    const node = id();
    const message = {
      ...{ id: node, author: { role, name: null, metadata: {} }, create_time: time++, update_time: null, content },
      ...{ status: 'finished_successfully', end_turn: null, weight: 1, recipient, channel: null },
      metadata: { request_id: id(), turn_exchange_id: id(), model_slug: 'gpt-5', citations: [], ...metadata },
    };
    mapping[node] = { id: node, message, parent: last, children: [] };
    mapping[last].children.push(node);
    last = node;
  };
  const say = (role, text, metadata) => {
    add(role, { content_type: 'text', parts: [text] }, metadata);
    return Buffer.byteLength(text);
  };
  const result = () => ({
    type: 'search_result',
    url: `https://example.org/${id()}`,
    title: words(8),
    snippet: prose(1),
  });

  say('system', '', { is_visually_hidden_from_conversation: true });
  for (let turns = Math.ceil(20 ** random()); turns > 0; turns--) {
    kept += say('user', prose(random() < 0.9 ? 1 : between(2, 8)));
    if (random() < 1 / 12) {
      const asked = last;
      say('assistant', prose(between(2, 9)));
      last = asked;
    }
    if (random() < 1 / 3) add('assistant', { content_type: 'thoughts', thoughts: [{ content: prose(between(2, 8)) }] });
    if (random() < 1 / 10) {
      add('assistant', { content_type: 'code', language: 'python', text: prose(4) }, {}, 'python');
      add('tool', { content_type: 'execution_output', text: prose(between(1, 20)) });
    }
    const found = random() < 1 / 5 ? some(between(10, 40), result) : [];
    if (found.length > 0) say('tool', '', { search_result_groups: found });
    kept += say('assistant', prose(between(2, 9)), { content_references: found.slice(0, 8) });
  }
  const heading = { title: words(4), create_time: time, update_time: time };
  return { kept, json: JSON.stringify({ ...heading, mapping, current_node: last, conversation_id: id() }) };
}

/** An array with a conversation on each line, so that a bare line split can read the very same bytes. */
export function writeChatGptExport(path, megabytes) {
  const random = seeded(7);
  const fd = openSync(path, 'w');
  const size = { bytes: 0, keptBytes: 0, conversations: 0 };
  while (size.bytes < megabytes * 1e6) {
    const { kept, json } = conversation(random, 1.7e9 + size.conversations * 1000);
    size.bytes += writeSync(fd, `${size.conversations++ === 0 ? '[' : ','}${json}\n`);
    size.keptBytes += kept;
  }
  size.bytes += writeSync(fd, ']');
  closeSync(fd);
  return size;
}
