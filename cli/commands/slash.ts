import { thisCaller } from '../../src/client/caller.ts';
import { Client } from '../../src/client/client.ts';
import { CLI } from '../../src/contract/assistants.ts';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { ruleAddedText, sharingText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import type { Input } from '../../src/contract/verb-table.ts';
import { dayAndTime } from '../render/layout.ts';
import type { Command } from '../session.ts';

type Slash = (client: Client, words: string, input: Input<'slash'>) => Promise<string>;

async function recall({ socket, caller }: Client, question: string): Promise<string> {
  // The lines are recorded as a hook's are, so that a note which the assistant then writes over MCP takes their labels.
  const client = new Client(socket, { ...caller, route: 'hook' });
  return capsuleText(await (question ? client.ask('recall', { question }) : client.ask('capsule standing', {})));
}

const SLASHES: Record<Input<'slash'>['name'], Slash> = {
  recall,
  task: (client) => recall(client, ''),

  async status(client) {
    const [status, scope] = await Promise.all([client.ask('status', {}), client.ask('scope', {})]);
    return [
      `Dory is running, with ${counted(status.sources, 'source')}. Its memory is ${status.memory.replaceAll('_', ' ')}.`,
      `${client.caller.assistant} hears ${sharingText(scope.reach)}: ${counted(scope.atoms, 'atom')} from this folder.`,
      ...(status.intents_pending > 0
        ? [`Waiting for the person: ${counted(status.intents_pending, 'change')}. They can run \`dory approve\`.`]
        : []),
      ...status.warnings,
    ].join('\n');
  },

  async last(client) {
    const { assistant } = client.caller;
    const { delivery, disclosure_ref, lines } = await client.ask('explain', { for: assistant });
    if (!delivery || !disclosure_ref) return `Dory has told ${assistant} nothing yet.`;
    // An atom's id serves wherever a handle does.
    return capsuleText({ disclosure_ref, lines: lines.map((line) => ({ ...line, handle: line.atom_id })) }, [
      `This is what ${assistant} was last told (${dayAndTime(delivery.at)}, ${delivery.verb}), as far as it may still hear it.`,
    ]);
  },

  async never(client, name, { all }) {
    if (!name) throw new DoryError('CLI_USAGE', 'Give the name or phrase that Dory should never say.');
    const rule = await client.ask('never-say', { name, scope: all ? 'all' : 'assistant' });
    return ruleAddedText(rule);
  },
};

export const slash: Command<'slash'> = async ({ paths }, input) => {
  const client = new Client(paths.socket, thisCaller(input.assistant ?? CLI, 'cli'));
  return { text: await SLASHES[input.name](client, (input.words ?? []).join(' ').trim(), input) };
};
