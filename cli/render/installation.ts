import type { INSTALLATION_ANSWERS } from '../../src/contract/answers/installation.ts';
import { counted, plainText } from '../../src/contract/plain-text.ts';
import { installRoot, isRelease } from '../../src/platform/package-files.ts';
import { strangerInRelease } from '../../src/platform/self-update.ts';
import { day, facts, paragraphs, type Renderers, table } from './layout.ts';

function howToRemove(): string {
  if (!isRelease) return 'npm uninstall --global dory';
  const root = plainText(installRoot);
  return strangerInRelease() ? `delete the files that ${root}/share/FILES lists` : `delete ${root}`;
}

export const INSTALLATION_RENDERERS: Renderers<keyof typeof INSTALLATION_ANSWERS> = {
  'dory-cli-service/1'({ manager, file, state, reason, changed }) {
    if (state === 'installed') return `doryd is running, and ${manager} starts it at login (${file}).`;
    if (state === 'not_loaded') return `Wrote ${file}. ${reason}`;
    return changed
      ? `Removed ${file} and stopped doryd. \`dory daemon start\` runs it without a service.`
      : 'This Dory home has no login service.';
  },

  'dev.dory.corporate-connectivity.status/1': ({ state, proxy, proxy_has_login, no_proxy, authorities, probes }) =>
    paragraphs(
      facts([
        ['Profile', state === 'planned' ? 'planned; `dory network corporate apply` puts it to use' : state],
        ['Proxy', proxy && `${proxy}${proxy_has_login ? ', with a login' : ''}`],
        ['Direct', no_proxy.join(', ')],
        ...authorities.map(({ id, subject, expires_at }): [string, string] => [
          'Trusts',
          `${subject} (${id.slice(0, 16)}, until ${day(expires_at)})`,
        ]),
      ]),
      table(
        ['FOR', 'DESTINATION', 'ROUTE', 'RESULT'],
        probes.map(({ purpose, origin, route, result, cause }) => [
          purpose,
          origin,
          route,
          cause ?? result.replace('_', ' '),
        ]),
      ),
    ),

  'dory-cli-update/1'({ state, package: source, from_version, to_version, backup_id, detail }) {
    const outcomes: Record<string, string> = {
      none: 'No update has been run.',
      running: `Updating from ${source}. \`dory update status\` says how it ends.`,
      done: `Updated from ${from_version} to ${to_version}. Run \`dory setup --repair\`, and restart your assistants.`,
      failed: `${source} was not installed.`,
      rolled_back: `Dory ${to_version} did not come up, so ${from_version} was put back.`,
    };
    return paragraphs(outcomes[state], detail, backup_id && `The backup from before it is ${backup_id}.`);
  },

  'dory-cli-uninstall/1': ({ assistants, projections, service, erased, kept, home, left, notes }) =>
    paragraphs(
      facts([
        ['Assistants', assistants.length > 0 ? `taken out of ${assistants.join(', ')}` : 'none had Dory'],
        ['Projections', projections > 0 && `${counted(projections, 'projection')} removed`],
        ['Daemon', service ? 'stopped, and its login service removed' : 'stopped'],
        [
          'Memory',
          kept ? `kept in ${home}; \`dory uninstall --erase\` erases it` : erased ? 'erased' : 'there is none',
        ],
        ...left.map((each): [string, string] => ['Left', each]),
      ]),
      ...notes,
      `To remove the program itself: ${howToRemove()}`,
    ),
};
