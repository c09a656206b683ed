import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Standing } from '../continuity/standing.ts';
import { IMPORT_FORMATS } from '../contract/choices.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Gate } from '../gate/gate.ts';
import { type ImportFile, importFile, planImport } from '../ingest/import-plan.ts';
import { importMessages, labelled, whyNothing } from '../ingest/importing.ts';
import type { Labelling } from '../ingest/labelling.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Watching } from '../ingest/reading/watching.ts';
import { describeSettings } from '../ingest/source-changes.ts';
import { sourceDetails } from '../ingest/source-details.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import type { Store } from '../store/store.ts';
import { describeExport, importExport } from '../transfer/importing.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  paths: Paths;
  clock: Clock;
  log: Log;
  progress: Changes;
  store: Store;
  memory: Memory;
  models: Models;
  gate: Gate;
  standing: Standing;
  labelling: Labelling;
  reading: Reading;
  watching: Watching;
}

function describeWords({ format }: ImportFile, { me }: Input<'import'>): string[] {
  if (format === 'messages') return [];
  if (format === 'mcp-memory') return ["It counts as an assistant's words, not yours."];
  if (format !== 'mail') return ["What you wrote counts as your words, and the replies as the assistant's."];
  const own = me
    ? `from ${me.map(plainJson).join(' or ')}`
    : 'from the address that the mailbox belongs to (--me names it)';
  return [`Mail ${own} counts as your words, and the rest as other people's.`];
}

async function digestOf({ files }: ImportFile): Promise<string> {
  const hash = createHash('sha256');
  for (const file of files)
    for await (const chunk of createReadStream(file, { highWaterMark: 256 << 10 })) hash.update(chunk);
  return hash.digest('hex');
}

async function restored(needs: Needs, path: string, { input, cancel }: Call<'import'>): Promise<Answer<'import'>> {
  const { added, known, leftOut: forgotten, sources } = await importExport(needs, path);
  const messages = added.length + known + forgotten;
  const tally = { messages, added: added.length, known, forgotten, skipped: 0, problems: [] };
  const paused = [...sources.values()]
    .filter(({ state }) => state === 'paused')
    .map(({ id, kind }) => `dory source resume ${id} (${kind})`);
  needs.log.note('export restored', { added: tally.added, known });
  return {
    ...{ source_id: null, kind: 'import', domain: null, contained: false, state: 'active', format: 'dory-export' },
    actions: null,
    ...tally,
    notice: paused.length > 0 ? `Its sources are paused. To read them again: ${paused.join('; ')}.` : null,
    run_id: null,
    nothing_added: messages === 0 ? 'It holds no atoms.' : whyNothing(tally),
    finished: input.wait !== false && (await labelled(needs, added, cancel)),
  };
}

export const IMPORT_HANDLERS: Handlers<'import', Needs> = {
  import: {
    async propose(needs, { input }) {
      const given = await importFile(needs.paths, input);
      if (given.format === 'dory-export')
        return { summary: await describeExport(needs.gate, given.path, input), pin: await digestOf(given) };
      const plan = planImport(needs, input, given);
      const later = input.watch ? ', and every line that is added to it later' : '';
      const what = `Import ${plainJson(given.path)}, which is ${IMPORT_FORMATS[given.format]}${later}.`;
      const summary = [what, ...describeWords(given, input), ...describeSettings({ ...plan, notice: null })];
      return {
        summary: [...summary, ...(plan.notice ? [plan.notice] : [])],
        pin: input.watch ? null : await digestOf(given),
        details: (person) => sourceDetails(needs.gate, person, plan),
      };
    },

    async run(needs, call) {
      const { input, cancel } = call;
      const given = await importFile(needs.paths, input);
      if (given.format === 'dory-export') return restored(needs, given.path, call);
      return importMessages(needs, given, input, cancel);
    },
  },
};
