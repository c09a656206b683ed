import { basename } from 'node:path';
import type { Sharing } from '../contract/answers/fields.ts';
import { CLI, LANE } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { heardUnder, projectPath, tally } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { say } from '../gate/say.ts';
import { hearsMore } from '../gate/sharing.ts';
import { atomsFrom } from '../ingest/forgetting.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  gate: Gate;
}

function wanted({ permissions }: Gate, { assistant, sharing, topics }: Input<'permissions set'>): Sharing {
  if (!sharing && !topics) throw new DoryError('CLI_USAGE', 'Give --sharing, --topics or both.');
  const now = permissions.of(assistant);
  return { assistant, sharing: sharing ?? now.sharing, topics: topics ?? (sharing?.length === 0 ? [] : now.topics) };
}

function setSealed(
  needs: Needs,
  { input, audience }: Call<'project seal'>,
  sealed: boolean,
): { project_id: string; sealed: boolean } {
  const project = needs.gate.findProject(audience, input.project);
  needs.gate.projects.setSealed(project, sealed);
  return { project_id: project.id, sealed };
}

export const SHARING_HANDLERS: Handlers<
  'permissions' | 'permissions set' | 'project list' | 'project seal' | 'project unseal',
  Needs
> = {
  permissions: {
    run: ({ gate }) => ({ assistants: gate.permissions.all() }),
  },

  'permissions set': {
    narrows: ({ gate }, { input }) => !hearsMore(wanted(gate, input), gate.permissions.of(input.assistant)),
    propose({ gate }, { input }) {
      const wider = wanted(gate, input);
      const { assistant, sharing, topics } = wider;
      const who = assistant === CLI ? 'the command line, and so any agent with a shell,' : assistant;
      return {
        summary: [
          `Let ${who} hear ${sharing.length > 0 ? `${sharing.join(' and ')} memory` : 'nothing'}.`,
          `Sensitive topics that it may hear: ${topics.join(', ') || 'none'}.`,
        ],
        details(person) {
          const heard = new Set(heardUnder(gate, person, gate.permissions.of(assistant)));
          const opened = heardUnder(gate, person, wider).filter((n) => !heard.has(n));
          return [`As memory stands, that opens ${tally(gate.memory, opened)} to it.`];
        },
      };
    },
    run({ gate }, { input }) {
      const sharing = wanted(gate, input);
      gate.permissions.set(sharing);
      const warnings =
        input.assistant !== LANE && hearsMore(gate.permissions.of(CLI), sharing)
          ? [
              `cli still hears more than ${sharing.assistant}, and an assistant with a shell can ask as cli. Narrow it with \`dory permissions set cli\`.`,
            ]
          : [];
      return { ...sharing, warnings };
    },
  },

  'project list': {
    run({ gate }, { audience }) {
      const projects = gate.projects.all();
      const roots = audience.hearsAll
        ? say(gate, audience, { verb: 'project list', atoms: [], words: projects.map(({ root }) => ({ text: root })) })
            .words
        : projects.map(({ root, contained }) => (!contained && gate.mayName(root) ? root : null));
      return {
        projects: projects.flatMap(({ id, sealed, contained }, at) => {
          const path = roots[at] ?? null;
          return contained && path === null ? [] : [{ project_id: id, name: path && basename(path), path, sealed }];
        }),
        reach: gate.summary(audience),
      };
    },
  },

  'project seal': {
    run: (needs, call) => setSealed(needs, call, true),
  },

  'project unseal': {
    propose(needs, { input, audience }) {
      const project = needs.gate.findProject(audience, input.project);
      const named = needs.gate.describeProject(project);
      return {
        summary: [`Unseal ${named}: assistants that work elsewhere can hear it again.`],
        pin: project.id,
        details: (person) => [
          ...projectPath(needs.gate, person, project),
          `It holds ${tally(needs.gate.memory, needs.gate.memory.atoms.present(atomsFrom(needs.gate, project)))}.`,
        ],
      };
    },
    run: (needs, call) => setSealed(needs, call, false),
  },
};
