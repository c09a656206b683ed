// The model-written coding histories that the ranking is fitted on. A history is a folder of text files, read in order.
//
// Each entry starts at the left margin with one of these signs. Lines indented by two spaces go on with it.
//   = 2026-03-04T09:12 branch     begins a conversation
//   > text                        the person
//   < text                        the assistant
//   $ command                     a command; `# text` after it gives its purpose, and `! text` the output of a failure
//   ~ path                        an edit
//   + message                     a commit
//   ? category | day | question | answer ;; answer
import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, 'histories');
const STEP_MS = 40_000;

function entriesOf(name) {
  const files = readdirSync(join(FOLDER, name)).sort();
  const text = files.map((file) => readFileSync(join(FOLDER, name, file), 'utf8')).join('\n');
  return text
    .split(/^(?=\S)/m)
    .filter((entry) => entry.trim() !== '')
    .map((entry) => {
      if (!/^[=><$#!~+?] /.test(entry)) throw new Error(`No sign begins "${entry.slice(0, 60)}"`);
      return { sign: entry[0], text: entry.slice(2).replaceAll('\n  ', '\n').trim() };
    });
}

function callOf(sign, text, following, branch, id) {
  const [purpose, failure] = ['#', '!'].map((wanted) => following.find((entry) => entry.sign === wanted)?.text);
  if (sign === '~') return { name: 'Edit', input: { file_path: `/home/dev/cli/${text}` }, content: '' };
  const command = sign === '+' ? `git commit -m "$(cat <<'EOF'\n${text}\nEOF\n)"` : text;
  const made = sign === '+' ? `[${branch} ${id.slice(0, 7)}] ${text.split('\n')[0]}` : '';
  return {
    name: 'Bash',
    input: { command, description: purpose },
    content: failure ? `Exit code 1\n${failure}` : made,
  };
}

/** A history in the shape of the evaluation's: Claude Code's records, and questions. */
export function readHistory(name) {
  const [entries, conversations, questions] = [entriesOf(name), [], []];
  let [time, gitBranch] = [0, ''];
  for (const [at, { sign, text }] of entries.entries()) {
    const id = (part) =>
      `${(0x1000_0000 + at * 7919 + part).toString(16)}-0000-4000-8000-${hash('sha256', name).slice(0, 12)}`;
    const add = (type, content, part = 0) => {
      const { session: sessionId, records } = conversations.at(-1);
      const [timestamp, message] = [new Date(time + part).toISOString(), { role: type, content }];
      records.push({ type, uuid: id(part), sessionId, cwd: '/home/dev/cli', gitBranch, timestamp, message });
    };
    time += STEP_MS;
    if (sign === '=') {
      [time, gitBranch] = [Date.parse(`${text.split(' ')[0]}Z`), text.split(' ')[1]];
      if (Number.isNaN(time) || !gitBranch) throw new Error(`"${text}" is not a time and a branch`);
      conversations.push({ session: id(0), records: [] });
    } else if (sign === '?') {
      const [category, day, question, ...rest] = text.split(' | ');
      const answer = rest.length > 0 ? rest.join(' | ').split(' ;; ') : [];
      questions.push({ category, asked_at: `${day}T12:00:00Z`, text: question, answer });
    } else if (sign === '>') add('user', text);
    else if (sign === '<') add('assistant', [{ type: 'text', text }]);
    else if ('$~+'.includes(sign)) {
      const end = entries.findIndex((entry, later) => later > at && !'#!'.includes(entry.sign));
      const { content, ...call } = callOf(sign, text, entries.slice(at + 1, end), gitBranch, id(0));
      add('assistant', [{ type: 'tool_use', id: id(0), ...call }]);
      add('user', [{ type: 'tool_result', tool_use_id: id(0), content, is_error: content.startsWith('Exit') }], 1);
    }
  }
  return { name, entries, conversations, labels: { questions } };
}

export function readTrainingHistories() {
  return readdirSync(FOLDER).sort().map(readHistory);
}
