import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Exit, refusal, runManager, type Supervisor } from './supervisor.ts';

const UNIT = 'doryd.service';

/** One word of a unit file, in which `%` would begin a specifier. */
function word(text: string): string {
  return JSON.stringify(text).replaceAll('%', '%%');
}

function setting(name: string, value: string): string {
  return `Environment=${word(`${name}=${value}`)}\n`;
}

export function systemd(env: NodeJS.ProcessEnv): Supervisor {
  const systemctl = (...args: string[]): Exit => runManager('systemctl', ['--user', ...args], env);
  const must = (...args: string[]): void => {
    const exit = systemctl(...args);
    if (exit.code !== 0) throw refusal(`systemctl --user ${args[0]}`, exit);
  };
  const isLoaded = (): boolean => systemctl('is-enabled', UNIT).code === 0;
  const obstacle = (): string | null =>
    systemctl('show-environment').code === 0 ? null : 'No systemd user manager answers in this session.';

  return {
    name: 'systemd',
    file: join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'systemd', 'user', UNIT),
    setting,
    // The script is an argument because systemd refuses some characters in the name of a program.
    // Only the daemon is signalled: its model processes end with it, and an update must outlive it.
    text: ({ program, variables }) => `[Unit]
Description=Dory, the memory daemon

[Service]
ExecStart=/bin/sh ${word(program).replaceAll('$', '$$$$')}
${Object.entries(variables)
  .map(([name, value]) => setting(name, value))
  .join('')}Restart=on-failure
RestartSec=5
KillMode=process
TimeoutStopSec=20
UMask=0077

[Install]
WantedBy=default.target
`,
    obstacle,
    isLoaded,
    async load() {
      must('daemon-reload');
      must('enable', '--now', UNIT);
      return null;
    },
    unload() {
      if (obstacle() === null) must('disable', '--now', UNIT);
    },
    start: () => systemctl('start', UNIT).code === 0,
  };
}
