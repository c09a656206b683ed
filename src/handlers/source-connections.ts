import { DoryError } from '../contract/errors.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import { isService, type KindOf, SERVICES, traitsOf } from '../contract/source-kinds.ts';
import type { Audience } from '../gate/audience.ts';
import { quoteWords } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { changeTranscripts, connectService, planConnection, unskipped } from '../ingest/connecting.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Watching } from '../ingest/reading/watching.ts';
import { describeSettings, READS_ACTIONS, type SourcePlan, sourceRow } from '../ingest/source-changes.ts';
import { readAgain, sourceDetails } from '../ingest/source-details.ts';
import type { Memory } from '../memory/memory.ts';
import type { Source } from '../memory/sources.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import { SERVICE_READERS } from '../sources/service-readers.ts';
import type { Store } from '../store/store.ts';
import type { Handlers, Proposal } from './handler.ts';

interface Needs {
  clock: Clock;
  log: Log;
  store: Store;
  memory: Memory;
  gate: Gate;
  reading: Reading;
  watching: Watching;
}

function describeTranscripts(memory: Memory, plan: SourcePlan): string[] {
  const { kind, path, options, skips = [] } = plan.source;
  const where = [path, options?.editorStore].filter(Boolean).map((each) => plainJson(each));
  const again = unskipped(memory, plan).length;
  return [
    `Read what you typed to ${kind} and its replies, in ${where.join(' and ')}, and keep reading.`,
    ...(options?.actions === 'yes' ? [READS_ACTIONS] : []),
    ...(skips.length > 0 ? [`Leave out the conversations in ${counted(skips.length, 'project')}.`] : []),
    ...(again > 0 ? [`Read ${counted(again, 'project')} that it has skipped until now.`] : []),
  ];
}

/** Says where the token goes, and asks for it. */
function askingForToken(kind: KindOf<'service'>, path: string, what: string, settings: string[] = []): Proposal {
  const [{ name }, { url }, [server]] = [traitsOf(kind), SERVICE_READERS[kind], path.split('#')];
  const where =
    server === url
      ? `The token is kept in Dory's encrypted store, and sent only to ${url}.`
      : `The token is sent to ${plainJson(server)}, which is NOT ${name}'s server. Approve only if you chose it.`;
  return { summary: [what, where, ...settings], secret: `the ${name} token` };
}

function serviceSource(memory: Memory, id: string): Source & { kind: KindOf<'service'> } {
  const { kind, ...source } = memory.sources.get(id);
  if (isService(kind) && source.state !== 'removed' && !source.options?.machine) return { ...source, kind };
  const names = SERVICES.map((each) => traitsOf(each).name).join(' or ');
  throw new DoryError('SOURCE_NOT_APPLICABLE', `Only a ${names} source that has not been removed takes a token.`);
}

export const CONNECTION_HANDLERS: Handlers<'source connect' | 'source authorize', Needs> = {
  'source connect': {
    propose(needs, { input }) {
      const { kind, workspace } = input;
      const plan = planConnection(needs, input);
      const details = (person: Audience): string[] => {
        const again = unskipped(needs.memory, plan);
        const named = again.length > 0 ? [`No longer skipped: ${quoteWords(needs.gate, person, again)}.`] : [];
        return [...named, ...sourceDetails(needs.gate, person, plan)];
      };
      if (!isService(kind))
        return {
          summary: [
            ...describeTranscripts(needs.memory, plan),
            ...readAgain(needs.memory, plan),
            ...describeSettings(plan),
          ],
          details,
        };
      const named = workspace ? ` in the workspace ${plainJson(workspace)}` : '';
      const what = `Read the ${traitsOf(kind).name} pages that your token opens${named}, and keep reading.`;
      return {
        ...askingForToken(kind, plan.source.path, what, [...readAgain(needs.memory, plan), ...describeSettings(plan)]),
        details,
      };
    },
    run(needs, { input, secret = '', cancel }) {
      if (isService(input.kind)) return connectService(needs, () => planConnection(needs, input), secret, cancel);
      const plan = planConnection(needs, input);
      return { ...sourceRow(changeTranscripts(needs, plan, true)), notice: plan.notice };
    },
  },
  'source authorize': {
    propose({ memory }, { input }) {
      const { id, kind, path } = serviceSource(memory, input.sourceId);
      return askingForToken(kind, path, `Give the ${traitsOf(kind).name} source ${id} a new token.`);
    },
    run: (needs, { input, secret = '', cancel }) =>
      connectService(
        needs,
        () => ({ source: serviceSource(needs.memory, input.sourceId), notice: null }),
        secret,
        cancel,
      ),
  },
};
