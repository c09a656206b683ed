// Generated Claude Code transcripts. A turn is a prompt, six tool calls with their output, and two replies. A share of
// the bytes lies in lines of 20 MB, by turns a tool's output and a prompt with a picture.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const GIANT = 20e6;
const TURNS = 20;
const WORDS = `the a we it should move cache queue schema deploy index config worker client logger parser billing search
  gateway because after before when fails passes returns reads writes test build release branch timeout retry request
  response handler module function column migration token session user order invoice keep drop rename split`.split(
  /\s+/,
);

let seed = 1;
function random(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}

function prose(length) {
  let text = '';
  while (text.length < length) {
    const words = Array.from({ length: 6 + random(12) }, () => WORDS[random(WORDS.length)]);
    text += `Then ${words.join(' ')} item${random(5000)}. `;
  }
  return text.trim();
}

const CODE = Array.from(
  { length: 2000 },
  (_, at) => `${at}\t  const value${at} = await load("item", { at: ${at} });\n`,
).join('');

function line(sessionId, type, content, more = {}) {
  const record = { parentUuid: randomUUID(), isSidechain: false, type, message: { role: type, content } };
  const stamps = { uuid: randomUUID(), timestamp: new Date().toISOString(), cwd: '/gone/shop', sessionId };
  return `${JSON.stringify({ ...record, ...stamps, ...more })}\n`;
}

export function promptLine(session, content) {
  return line(session, 'user', content, { origin: { kind: 'human' }, promptSource: 'typed' });
}

function outputLine(session, content, toolUseResult = { content }) {
  return line(session, 'user', [{ tool_use_id: 'toolu_1', type: 'tool_result', content }], { toolUseResult });
}

/** Returns how many bytes it wrote, and how many of them are prompts and replies. */
export function writeTranscripts(folder, megabytes, share) {
  const written = { bytes: 0, prose: 0 };
  const said = (length) => {
    const text = prose(length);
    written.prose += text.length;
    return text;
  };
  for (let file = 0, giants = 0; written.bytes < megabytes * 1e6; file++) {
    const session = randomUUID();
    const lines = [];
    for (let turn = 0; turn < TURNS; turn++) {
      lines.push(promptLine(session, said(120)), line(session, 'assistant', [{ type: 'text', text: said(50) }]));
      for (let call = 0; call < 6; call++) {
        const input =
          call % 3 ? { file_path: `/gone/shop/src/f${random(60)}.ts` } : { command: 'npm test -- src/cart' };
        lines.push(line(session, 'assistant', [{ type: 'tool_use', name: 'Tool', input }]));
        lines.push(outputLine(session, CODE.slice(0, random(10_000))));
      }
      lines.push(line(session, 'assistant', [{ type: 'text', text: said(600) }]));
    }
    if ((written.bytes + GIANT) * share > (giants + 1) * GIANT) {
      const picture = { type: 'image', source: { type: 'base64', data: 'iVBO'.repeat(GIANT / 4) } };
      const output = () => outputLine(session, CODE.repeat(Math.round(GIANT / CODE.length)), {});
      lines.push(giants++ % 2 ? output() : promptLine(session, [picture, { type: 'text', text: said(120) }]));
    }
    const text = lines.join('');
    mkdirSync(join(folder, `p${file % 10}`), { recursive: true });
    writeFileSync(join(folder, `p${file % 10}`, `${session}.jsonl`), text);
    written.bytes += text.length;
  }
  return written;
}
