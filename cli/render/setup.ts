import { homedir } from 'node:os';
import type { Answers } from '../../src/contract/answers/index.ts';
import type { CatalogueRow, SETUP_ANSWERS } from '../../src/contract/answers/setup.ts';
import { commandText } from '../../src/contract/plain-text.ts';
import { paragraphs, type Renderers, table } from './layout.ts';

type SetupAnswer = Answers['dory-cli-setup/1'];

const DONE = { create: 'created', edit: 'edited', delete: 'deleted', none: 'unchanged' };

function short(text: string): string {
  return text.replaceAll(` ${homedir()}/`, ' ~/');
}

function shortPath(path: string): string {
  return short(` ${path}`).trimStart();
}

function catalogueText(rows: CatalogueRow[]): string {
  const here = ({ installed, detected }: CatalogueRow): string => (installed ? 'set up' : detected ? 'found' : '');
  const gets = ({ parts, setup, detail }: CatalogueRow): string =>
    parts.join(', ') || (setup ? `a file: ${commandText(setup)}` : detail);
  return paragraphs(
    table(
      ['ASSISTANT', 'HERE', 'VERIFIED', 'GETS'],
      rows.map((row) => [row.name, here(row), row.verified, gets(row)]),
    ),
    'run: the real client took a turn against a mock model. docs: never run.\nNext: dory setup <assistant>',
  );
}

function headline({ action, assistants, changed, files }: SetupAnswer): string {
  const names = assistants.join(', ');
  if (action === 'install') return changed ? `Dory is set up in ${names}.` : `Dory was set up in ${names} already.`;
  if (action === 'uninstall') return changed ? `Dory is out of ${names}.` : `${names} holds nothing of Dory's.`;
  if (assistants.length === 0) return 'Dory is set up in no assistant, so there is nothing to repair.';
  if (files.length === 0) return `Nothing differs in ${names}.`;
  return action === 'repair' ? 'Repaired.' : 'These differ from what this Dory would write.';
}

function reportText(report: SetupAnswer): string {
  const { action, assistants, owed, notes } = report;
  const files = report.files.filter(({ change }) => change !== 'none');
  const rows = files.map(({ change, path, parts }) => [
    action === 'preview' ? `would ${change}` : DONE[change],
    shortPath(path),
    parts.join(', '),
  ]);
  const backups = files.flatMap(({ backup, path }) => backup?.slice(0, -path.length) ?? []);
  const again = ['dory', 'setup', ...(assistants.length === 1 ? assistants : []), '--repair', '--yes'];
  return paragraphs(
    headline(report),
    rows.length > 0 && table(null, rows),
    [...backups.slice(0, 1).map((folder) => `Backups are in ${folder}.`), ...notes].map(short).join('\n'),
    ...owed.map(({ why, argv }) => `Left for you: ${short(why)}\nRun: ${commandText(argv)}`),
    action === 'preview' && rows.length > 0 && `To apply it: ${commandText(again)}`,
    action === 'install' && report.changed && '`dory doctor` checks that it works.',
  );
}

export const SETUP_RENDERERS: Renderers<keyof typeof SETUP_ANSWERS> = {
  'dory-cli-setup/1': (report) => (report.catalogue ? catalogueText(report.catalogue) : reportText(report)),
  'dory-cli-rules-block/1': ({ where, lines }) => paragraphs(short(where), lines.join('\n')),
  'dory-cli-doctor/1': ({ findings }) =>
    table(
      null,
      findings.flatMap(({ state, check, assistant, detail, remediation }) => [
        [state, assistant ? `${assistant} ${check}` : check, short(` ${detail}`).trimStart()],
        ...remediation.map(({ argv }) => ['', '', `Run: ${commandText(argv)}`]),
      ]),
    ),
};
