import { withAssistants } from '../../src/assistants/index.ts';
import type { GuidePage } from './visit.ts';

export const assistantsPage: GuidePage = async (visit) => {
  const { screen, session, input } = visit;
  const named = input.assistant ?? [];
  const found = withAssistants(({ catalogue }) => catalogue(session.paths, process.env)).filter(
    ({ name, detected, parts }) => parts.length > 0 && (detected || named.includes(name)),
  );
  const installed = found.filter((each) => each.installed);
  const offered = found.filter((each) => !each.installed).map(({ name, title }) => ({ value: name, label: title }));
  if (found.length === 0) screen.tell('message', 'No assistant was found. `dory setup <assistant>` adds one later.');
  if (installed.length > 0) screen.tell('success', `Dory is in ${installed.map(({ title }) => title).join(', ')}.`);
  visit.installed = installed.map(({ name }) => name);
  // On a later run, what is left is what the person passed over before.
  const ticked = input.assistant ?? (installed.length > 0 ? [] : offered.map(({ value }) => value));
  visit.assistants = await screen.choose('Which assistants should be able to ask Dory?', offered, ticked);
};
