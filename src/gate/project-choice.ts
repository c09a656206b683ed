import { plainJson } from '../contract/plain-text.ts';
import type { Core } from '../daemon/services.ts';
import type { Audience } from './audience.ts';
import type { Project } from './projects.ts';

export function findProject({ gate }: Core, audience: Audience, given: string): Project {
  return gate.projects.find(given, audience.path || null);
}

/** For an intent's summary, which any caller can list: the folder only if no one is kept from its name. */
export function describeProject({ gate }: Core, project: Project): string {
  const open = !project.contained && gate.mayName(project.root);
  return open ? `the project in ${plainJson(project.root)}` : `project ${project.id}`;
}
