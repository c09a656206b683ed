import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { IMPORT_FORMATS } from '../contract/verbs/imports.ts';
import type { Services } from '../daemon/services.ts';
import { type ImportFile, importFile, nothingIn, planImport } from '../ingest/import-plan.ts';
import type { Tally } from '../ingest/reading/read-file.ts';
import { changeSource, describeSettings, type SourcePlan, sourceRow } from '../ingest/source-changes.ts';
import { UNLABELLED } from '../memory/atom-columns.ts';
import { noteImport } from '../memory/imports.ts';
import type { Source } from '../memory/sources.ts';
import type { ImportBookmark } from '../sources/imports/read-import.ts';
import { describeExport, importExport } from '../transfer/importing.ts';
import { EXPORT_HANDLERS } from './export.ts';
import type { Call, Handlers } from './handler.ts';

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

function whyNothing({ added, known, forgotten }: Tally): string | null {
  if (added > 0) return null;
  if (forgotten > 0) return known > 0 ? 'It was all imported before, or erased by you.' : 'You have erased all of it.';
  return known > 0
    ? 'All of it was imported before.'
    : "It holds only Dory's own output, or a project that is skipped.";
}

/** Whether all of these atoms were labelled. They are not while the model is missing. */
async function labelled(
  { memory, progress, labelling }: Services,
  waiting: number[],
  cancel: AbortSignal,
): Promise<boolean> {
  const done = (): boolean => {
    while (waiting.length > 0 && memory.atoms.columns.standing[waiting.at(-1) as number] !== UNLABELLED) waiting.pop();
    return waiting.length === 0;
  };
  await progress.until(() => done() || labelling.blocked, { cancel });
  return done();
}

function begin(
  services: Services,
  planned: SourcePlan['source'],
  given: ImportFile,
  bookmark: ImportBookmark | null,
): { source: Source; file: number } {
  const { store, memory } = services;
  return store.write(() => {
    const earlier = memory.sources.find('import', planned.path);
    if (earlier?.watched && earlier.id !== planned.id) changeSource(services, { ...earlier, watched: false }, false);
    const source = changeSource(services, planned, false);
    noteImport(services, source.id, given);
    return { source, file: memory.files.save(source.id, { path: source.path, stamp: null, bookmark, problems: [] }) };
  });
}

async function restored(
  services: Services,
  path: string,
  { input, audience, cancel }: Call<'import'>,
): Promise<Answer<'import'>> {
  const { added, known, leftOut: forgotten, sources } = await importExport(services, path, audience);
  const messages = added.length + known + forgotten;
  const tally = { messages, added: added.length, known, forgotten, skipped: 0, problems: [] };
  const paused = [...sources.values()]
    .filter(({ state }) => state === 'paused')
    .map(({ id, kind }) => `dory source resume ${id} (${kind})`);
  services.log.note('export restored', { added: tally.added, known });
  return {
    ...{ source_id: null, kind: 'import', domain: null, contained: false, state: 'active', format: 'dory-export' },
    ...tally,
    notice: paused.length > 0 ? `Its sources are paused. To read them again: ${paused.join('; ')}.` : null,
    run_id: null,
    nothing_added: messages === 0 ? 'It holds no atoms.' : whyNothing(tally),
    finished: input.wait !== false && (await labelled(services, added, cancel)),
  };
}

export const IMPORT_HANDLERS: Handlers<'import' | 'export'> = {
  ...EXPORT_HANDLERS,

  import: {
    async propose(core, { input }) {
      const given = await importFile(core, input);
      if (given.format === 'dory-export')
        return { summary: await describeExport(core, given.path, input), pin: await digestOf(given) };
      const plan = planImport(core, input, given);
      const later = input.watch ? ', and every line that is added to it later' : '';
      const what = `Import ${plainJson(given.path)}, which is ${IMPORT_FORMATS[given.format]}${later}.`;
      const summary = [what, ...describeWords(given, input), ...describeSettings({ ...plan, notice: null })];
      return {
        summary: [...summary, ...(plan.notice ? [plan.notice] : [])],
        pin: input.watch ? null : await digestOf(given),
      };
    },

    async run(services, call) {
      const { input, cancel } = call;
      const { reading, progress, memory, store, intake, log } = services;
      const given = await importFile(services, input);
      if (given.format === 'dory-export') return restored(services, given.path, call);
      const earlier = memory.sources.find('import', given.path);
      if (earlier) await progress.until(() => !reading.isReading(earlier.id), { cancel });
      const plan = planImport(services, input, given);
      const { source, file } = begin(services, plan.source, given, input.me ? { own: input.me } : null);
      const tally: Tally = { messages: 0, added: 0, known: 0, forgotten: 0, skipped: 0, problems: [] };
      const { format } = given;
      const answer = { ...sourceRow(source), notice: plan.notice, format, run_id: null, nothing_added: null };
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
        throw nothingIn(format, tally.problems, tally.skipped);
      }
      if (read) log.note('import read', { source: source.id, format, added: tally.added, skipped: tally.skipped });
      const waiting = store.sql<number>('SELECT n FROM atoms WHERE file = ? AND labeller IS NULL').pluck().all(file);
      return {
        ...answer,
        ...tally,
        run_id: (tally.added > 0 && intake.runs.latest(source.id)?.id) || null,
        nothing_added: read && tally.messages > 0 ? whyNothing(tally) : null,
        finished: read && (await labelled(services, waiting, cancel)),
      };
    },
  },
};
