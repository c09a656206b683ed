import { readdirSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import { isRecord } from '../../contract/records.ts';
import { isConnectable } from '../../contract/source-kinds.ts';
import { lowerPriority } from '../../platform/power.ts';
import { Scope } from '../../platform/scope.ts';
import type { Listing } from '../../sources/listing.ts';
import { problemOf, type Step } from '../../sources/message.ts';
import { READERS } from '../../sources/readers.ts';
import { scrubUncut } from '../../text/secrets/scrub.ts';
import { type Contexts, type Draft, Drafter } from '../drafts.ts';
import type { FolderToList, ReaderReply, ReaderTask, SourceFile } from './reader-thread.ts';

// On Linux a priority is a thread's own. Elsewhere this would lower the whole daemon.
if (process.platform === 'linux') lowerPriority();

const open = new Map<number, AsyncGenerator<Step<Draft>>>();

/** A question and its answer may come in two readings, so the bookmark carries the scrubber's contexts too. */
async function* drafted(file: SourceFile): AsyncGenerator<Step<Draft>> {
  const { contexts, ...own } = isRecord(file.bookmark) ? file.bookmark : {};
  const drafter = new Drafter(contexts as Contexts | undefined, isConnectable(file.kind) ? file.kind : null);
  for await (const step of READERS[file.kind].read(contexts ? { ...file, bookmark: own } : file, scrubUncut)) {
    const items = step.items.map((message) => drafter.draft(message));
    const bookmark = isRecord(step.bookmark) ? { ...step.bookmark, contexts: drafter.contexts } : step.bookmark;
    yield { ...step, items, bookmark };
  }
}

async function listed({ kind, root, within, ...terms }: FolderToList): Promise<Listing> {
  const listing = await READERS[kind].list(root, { ...terms, scope: within && new Scope(within) });
  const [closed] = listing.closed;
  if (closed === undefined || listing.trouble) return listing;
  let why = { cause: 'forbidden', message: 'Dory has no permission to read all of it.' };
  try {
    readdirSync(closed);
  } catch (error) {
    why = problemOf(error);
  }
  const message = `A folder inside it cannot be opened. ${why.message}`;
  return { ...listing, trouble: { line: null, cause: why.cause === 'blocked' ? why.cause : 'forbidden', message } };
}

async function perform(task: ReaderTask): Promise<unknown> {
  if ('list' in task) return listed(task.list);
  if ('draft' in task) {
    const drafter = new Drafter();
    return task.draft.map((message) => drafter.draft(message));
  }
  if ('touched' in task)
    return READERS[task.touched.kind].touched?.(task.touched.root, task.touched.conversation) ?? [];
  if ('file' in task) open.set(task.reading, drafted(task.file));
  const steps = open.get(task.reading);
  open.delete(task.reading);
  const next = await ('end' in task ? steps?.return(null) : steps?.next());
  if (!steps || !next || next.done) return null;
  open.set(task.reading, steps);
  return next.value;
}

parentPort?.on('message', async (task: ReaderTask) => {
  const reply: ReaderReply<unknown> = await perform(task).then(
    (result) => ({ result }),
    (error: unknown) => ({ problem: problemOf(error) }),
  );
  parentPort?.postMessage(reply);
});
