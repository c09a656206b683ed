import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { DoryError } from '../../contract/errors.ts';
import { plainJson } from '../../contract/plain-text.ts';
import type { Input } from '../../contract/verb-table.ts';
import { UNLABELLED } from '../../memory/atom-columns.ts';
import type { Source } from '../../memory/sources.ts';
import type { Handlers } from '../handler.ts';
import type { Tally } from '../jobs/reading.ts';
import type { Core, Services } from '../services.ts';
import { changeSource, describeSettings, type Plan, planSource, sourceRow } from '../source-changes.ts';
import { readablePath } from './sources.ts';

/**
 * Other settings make a new source, since people save different exports under one name: what an earlier one held
 * keeps the settings that it was approved with.
 */
function planImport(core: Core, input: Input<'import'>): Plan {
  const path = readablePath(core, input.file, 'file');
  const earlier = core.memory.sources.find('import', path);
  const { source, notice } = planSource(core, 'import', path, input);
  const same =
    earlier?.state === 'active' && earlier.domain === source.domain && earlier.contained === source.contained;
  return {
    source: { ...source, watched: input.watch ?? false, ...(!same && { id: undefined, addedAt: core.clock() }) },
    notice,
  };
}

function nothingIn({ problems, skipped }: Tally): DoryError {
  const [first] = problems;
  const why = first ? `${first.line ? `Line ${first.line}: ` : ''}${first.message}` : 'The file is empty.';
  return new DoryError('IMPORT_EMPTY', `Nothing was imported. ${why}`, {
    hint: 'The format is JSON Lines: {"text":"…"} on each line.',
    details: { skipped, problems },
  });
}

/** Whether all of the file's atoms were labelled. They are not while the model is missing. */
async function labelled(
  { memory, progress, labelling }: Services,
  file: number,
  cancel: AbortSignal,
): Promise<boolean> {
  const waiting = memory.files.atoms(file).map(({ n }) => n);
  const done = (): boolean => {
    while (waiting.length > 0 && memory.atoms.columns.standing[waiting.at(-1) as number] !== UNLABELLED) waiting.pop();
    return waiting.length === 0;
  };
  await progress.until(() => done() || labelling.blocked, { cancel });
  return done();
}

function begin(services: Services, planned: Plan['source']): { source: Source; file: number } {
  const { store, memory } = services;
  return store.write(() => {
    const earlier = memory.sources.find('import', planned.path);
    if (earlier?.watched && earlier.id !== planned.id) changeSource(services, { ...earlier, watched: false }, false);
    const source = changeSource(services, planned, false);
    return { source, file: memory.files.rewind(source.id, source.path) };
  });
}

export const IMPORT_HANDLERS: Handlers<'import'> = {
  import: {
    async propose(core, { input }) {
      const plan = planImport(core, input);
      const { path, watched } = plan.source;
      const hash = createHash('sha256');
      if (!watched) await pipeline(createReadStream(path), hash);
      const what = `Import ${plainJson(path)}${watched ? ', and every line that is added to it later' : ''}.`;
      return { summary: [what, ...describeSettings(plan)], pin: hash.digest('hex') };
    },

    async run(services, { input, cancel }) {
      const { reading, progress, memory } = services;
      const earlier = memory.sources.find('import', readablePath(services, input.file, 'file'));
      if (earlier) await progress.until(() => !reading.isReading(earlier.id), { cancel });
      const plan = planImport(services, input);
      const { source, file } = begin(services, plan.source);
      const tally: Tally = { messages: 0, added: 0, known: 0, forgotten: 0, skipped: 0, problems: [] };
      const answer = { ...sourceRow(source), notice: plan.notice };
      reading.scan(source.id);
      if (input.wait === false) return { ...answer, finished: false, ...tally };

      reading.tallies.set(source.id, tally);
      const read = await progress.until(() => !reading.isReading(source.id), { cancel });
      reading.tallies.delete(source.id);
      const trouble = reading.troubles.get(source.id);
      if (trouble)
        throw new DoryError('SOURCE_UNREADABLE', `The import stopped. ${trouble.message}`, { details: { ...tally } });
      if (read && tally.messages === 0 && !source.watched) {
        if (!plan.source.id) memory.sources.discard(source.id);
        throw nothingIn(tally);
      }
      return { ...answer, finished: read && (await labelled(services, file, cancel)), ...tally };
    },
  },
};
