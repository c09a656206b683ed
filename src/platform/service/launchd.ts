import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { packageRoot } from '../package-files.ts';
import { type Exit, refusal, runManager, type Supervisor } from './supervisor.ts';

const LABEL = 'dev.dory.doryd';

// launchctl documents only 0. These are the codes that it is reported to give.
const NO_PROCESS = 3;
/** launchctl gives this for a job that is already loaded, for a bad plist, and too soon after a bootout. */
const INPUT_OUTPUT = 5;
/** The job has been told to stop, and has yet to. */
const IN_PROGRESS = 36;
const ALREADY_IN_PROGRESS = 37;
const NO_DOMAIN = 112;
const NO_JOB = 113;
const NOT_IN_THIS_DOMAIN = 125;

const BUSY: Exit['code'][] = [INPUT_OUTPUT, IN_PROGRESS, ALREADY_IN_PROGRESS];
const NO_DESKTOP: Exit['code'][] = [NO_DOMAIN, NOT_IN_THIS_DOMAIN];
/** A label stays busy until its job has ended, so these add up to more than the plist's ExitTimeOut. */
const RETRY_MS = [0, 500, 1500, 3000, 5000, 5000, 5000, 5000, 5000];

function element(tag: string, text: string): string {
  return `<${tag}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</${tag}>`;
}

function setting(name: string, value: string): string {
  return element('key', name) + element('string', value);
}

export function launchd(env: NodeJS.ProcessEnv): Supervisor {
  const domain = `gui/${process.getuid?.()}`;
  const job = `${domain}/${LABEL}`;
  const file = join(env.HOME || homedir(), 'Library', 'LaunchAgents', `${LABEL}.plist`);
  const launchctl = (...args: string[]): Exit => runManager('launchctl', args, env);

  function unload(): void {
    const exit = launchctl('bootout', job);
    if (![0, NO_PROCESS, NO_JOB, ...BUSY, ...NO_DESKTOP].includes(exit.code)) throw refusal('launchctl bootout', exit);
  }

  return {
    name: 'launchd',
    file,
    setting,
    text({ program, variables }) {
      const filled: Record<string, string> = {
        program: element('string', program),
        variables: Object.entries(variables)
          .map(([name, value]) => setting(name, value))
          .join(''),
      };
      const template = readFileSync(join(packageRoot, 'launchd', `${LABEL}.plist`), 'utf8');
      return template.replace(/<!-- (\w+) -->/g, (_comment, name: string) => filled[name] ?? '');
    },
    isOutdated: (text) => !text.includes(element('key', 'MaterializeDatalessFiles')),
    obstacle: () => null,
    isLoaded: () => launchctl('print', job).code === 0,
    async load() {
      unload();
      // A job that was once disabled stays so across restarts, and cannot be bootstrapped.
      launchctl('enable', job);
      let exit: Exit | undefined;
      for (const wait of RETRY_MS) {
        await setTimeout(wait);
        exit = launchctl('bootstrap', domain, file);
        if (exit.code === 0) return null;
        if (NO_DESKTOP.includes(exit.code))
          return 'Nobody is logged in at the desktop, so the service starts at the next login.';
        if (!BUSY.includes(exit.code)) break;
      }
      throw refusal('launchctl bootstrap', exit as Exit);
    },
    unload,
    start: () => launchctl('kickstart', job).code === 0,
  };
}
