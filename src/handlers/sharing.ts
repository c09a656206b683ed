import { basename } from 'node:path';
import type { Sharing } from '../contract/answers/fields.ts';
import { CLI, LANE } from '../contract/assistants.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import { DOMAINS, type Domain, TOPICS, type Topic } from '../contract/labels.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { heardUnder, projectPath, tally } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Project } from '../gate/projects.ts';
import { say } from '../gate/say.ts';
import { hearsMore } from '../gate/sharing.ts';
import { atomsFrom } from '../ingest/forgetting.ts';
import type { Call, Handlers } from './handler.ts';

interface Needs {
  gate: Gate;
}

function wanted({ permissions }: Gate, { assistant, sharing, topics, on, off }: Input<'permissions set'>): Sharing {
  if (!(sharing ?? topics ?? on ?? off)) throw new DoryError('CLI_USAGE', 'Give --sharing, --topics, --on or --off.');
  const now = permissions.of(assistant);
  const switched = <Label extends Domain | Topic>(all: readonly Label[], given: Label[]): Label[] =>
    all.filter((label) => (given.includes(label) || on?.includes(label)) && !off?.includes(label));
  return {
    assistant,
    sharing: switched(DOMAINS, sharing ?? now.sharing),
    topics: switched(TOPICS, topics ?? (sharing?.length === 0 ? [] : now.topics)),
  };
}

function sealOf({ projects }: Gate, project: Project, all?: Project[]): Answer<'project seal'> {
  const around = projects.sealAround(project, all);
  return { project_id: project.id, sealed: project.sealed || around !== undefined, sealed_by: around?.id ?? null };
}

function setSealed(
  { gate }: Needs,
  { input, audience }: Call<'project seal'>,
  sealed: boolean,
): Answer<'project seal'> {
  const project = gate.findProject(audience, input.project);
  gate.projects.setSealed(project, sealed);
  return sealOf(gate, { ...project, sealed });
}

export const SHARING_HANDLERS: Handlers<
  'permissions' | 'permissions set' | 'project list' | 'project seal' | 'project unseal',
  Needs
> = {
  permissions: {
    run: ({ gate }) => ({ assistants: gate.assistants() }),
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
        projects: projects.flatMap((project, at) => {
          const path = roots[at] ?? null;
          return project.contained && path === null
            ? []
            : [{ ...sealOf(gate, project, projects), name: path && basename(path), path }];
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
      const around = needs.gate.projects.sealAround(project);
      const outer = around && needs.gate.describeProject(around);
      if (around && !project.sealed) {
        throw new DoryError('OPERATION_REFUSED', `It is sealed as part of ${outer}. Unseal that instead.`, {
          remediation: [personRuns('widen', 'project', 'unseal', around.id)],
        });
      }
      const effect = around
        ? `it stays sealed as part of ${outer}`
        : 'assistants that work elsewhere can hear it again';
      return {
        summary: [`Unseal ${named}: ${effect}.`],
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
