// What Dory says by itself of a history: the kinds of its prompts, the standing capsule, the prompt hook and supersessions.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../src/client/client.ts';
import { blocksOf, promptOf } from './sets.js';

const LASTING = ['preference', 'decision', 'lesson'];
const PROMPTS = 5;

const branchesOf = ({ records }) =>
  records.flatMap(({ gitBranch }) => (gitBranch && !['main', 'HEAD'].includes(gitBranch) ? gitBranch : []));
const editsOf = ({ records }) =>
  records.flatMap(blocksOf).flatMap(({ name, input }) => (/Edit|Write/.test(name) && input.file_path) || []);

/** Makes a function that tells whether two conversations share a branch, or a file that at most a tenth of all edited. */
function relatedness(conversations) {
  const known = new Map(conversations.map((each) => [each, { branches: branchesOf(each), edits: editsOf(each) }]));
  const isRare = (file) => [...known.values()].filter(({ edits }) => edits.includes(file)).length <= known.size / 10;
  return (first, second) => {
    const [one, other] = [known.get(first), known.get(second)];
    return (
      one.branches.some((branch) => other.branches.includes(branch)) ||
      one.edits.some((file) => other.edits.includes(file) && isRare(file))
    );
  };
}

export function hookOf(scratch, folder, conversation) {
  return new Client(scratch.socket, { assistant: 'claude-code', signs: [], route: 'hook', folder, conversation });
}

export function checkOut(folder, branch = 'main') {
  writeFileSync(join(folder, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
}

/** Sends the hook the first prompts of each later conversation: on its own branch, and again with none checked out. */
export async function promptHook(scratch, folder, { conversations, labels }, earlier) {
  const areRelated = relatedness(conversations);
  const counts = {};
  for (const [setting, hasBranch] of [
    ['', true],
    [', branch unknown', false],
  ]) {
    const [precision, reach] = [[], []];
    for (const later of conversations.filter((each) => !earlier.includes(each))) {
      const hook = hookOf(scratch, folder, `${later.session}${setting}`);
      const typed = later.records.filter(
        (record) => promptOf(record) && !labels.not_typed.includes(record.uuid.slice(0, 8)),
      );
      const given = [];
      for (const record of typed.slice(0, PROMPTS)) {
        checkOut(folder, hasBranch ? record.gitBranch : undefined);
        const { lines } = await hook.ask('hook context', {
          moment: 'prompt',
          prompt: promptOf(record).slice(0, 20_000),
        });
        given.push(
          ...lines.map(({ origin }) =>
            areRelated(
              later,
              earlier.find(({ session }) => session === origin.conversation),
            ),
          ),
        );
      }
      precision.push(...given);
      if (earlier.some((each) => areRelated(later, each))) reach.push(given.includes(true));
    }
    Object.assign(counts, { [`hook precision${setting}`]: precision, [`hook reach${setting}`]: reach });
  }
  checkOut(folder);
  return counts;
}

/** Whether each line is from a prompt that is labelled lasting or borderline. */
export function worthKeeping({ labels }, lines) {
  return lines.map(({ origin }) => [...labels.lasting, ...labels.borderline].includes(origin.ref?.slice(0, 8)));
}

export function lastingKinds(history, atoms) {
  const kept = atoms.filter(({ role, kind }) => role === 'person' && LASTING.includes(kind));
  const prompts = [...new Map(kept.map((atom) => [atom.origin.ref ?? atom.atom_id, atom])).values()];
  return {
    'lasting precision': worthKeeping(history, prompts),
    'lasting recall': history.labels.lasting.map((id) => kept.some(({ origin }) => origin.ref?.startsWith(id))),
  };
}

export function openingLines(lines) {
  return lines.filter(({ kind }) => [...LASTING, 'fact'].includes(kind));
}
