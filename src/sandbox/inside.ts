import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isKnownAssistant } from '../contract/assistants.ts';
import { commandText, shellWord } from '../contract/plain-text.ts';
import { launcherText } from '../platform/launcher.ts';
import { gitWrapper } from './git-wrapper.ts';
import { ulimitLines } from './limits.ts';
import { mountHolding } from './mounts.ts';
import { hostOf, isPublic } from './network.ts';
import { type Disk, ON_LINUX, pathsInside } from './places.ts';
import type { RunPlan } from './plan.ts';

/** A line on this descriptor tells the runner that the sandbox stands, and that any failure is now the command's. */
export const STARTED_FD = 3;

const PASSED_ON = /^(TERM|COLORTERM|NO_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;

/** The engine starts its relay to the proxy beside the command, and a quick command would find it not yet there. */
const AWAIT_RELAY = 'for _ in {1..1000}; do (: </dev/tcp/127.0.0.1/3128) 2>/dev/null && break; sleep 0.01; done';

/** A program is renamed into place, as another run of the same sandbox may be reading it. */
function placeProgram(disk: Disk, name: string, text: string): void {
  const program = join(disk.gate, 'bin', name);
  mkdirSync(dirname(program), { recursive: true });
  writeFileSync(`${program}.${process.pid}`, text, { mode: 0o700 });
  renameSync(`${program}.${process.pid}`, program);
}

/** Writes the sandbox's `dory`, and its `git` if it needs one. */
export function placePrograms(plan: RunPlan): void {
  const { disk } = plan;
  placeProgram(disk, 'dory', launcherText(pathsInside(disk)));
  const git = gitWrapper(plan);
  if (git) placeProgram(disk, 'git', git);
  else rmSync(join(disk.gate, 'bin/git'), { force: true });
}

/**
 * The command's variables. They are set only inside, because the engine's own shell runs on the host and must not find
 * a HOME that the command can write.
 */
function variables({ manifest, disk, env, sshSocket }: RunPlan): Record<string, string> {
  const temporary = join(disk.home, '.tmp');
  // The engine has programs dial private addresses directly, where there is no route.
  const reachesPrivate = manifest.network.allow.some((each) => !isPublic(hostOf(each)));
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name))),
    HOME: disk.home,
    PATH: [join(disk.gate, 'bin'), env.PATH ?? '/usr/bin:/bin', dirname(process.execPath)].join(':'),
    SHELL: '/bin/bash',
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
    // Neither zsh's here-documents nor the cache behind Apple's git and compilers follow TMPDIR.
    TMPPREFIX: join(temporary, 'zsh'),
    xcrun_db: join(temporary, 'xcrun_db'),
    DORY_SANDBOX: manifest.sandbox_id,
    ...(sshSocket && { SSH_AUTH_SOCK: sshSocket }),
    ...(reachesPrivate && { NO_PROXY: '', no_proxy: '' }),
  };
}

function startingFolder({ manifest, disk, workingFolder }: RunPlan): string {
  const mount = workingFolder && mountHolding(manifest.mounts, workingFolder);
  return mount ? join(mount.target, relative(mount.source, workingFolder)) : disk.home;
}

/** The engine leaves the command no controlling terminal, so `script` makes it one of its own. */
function withTerminal(command: string[]): string[] {
  return ON_LINUX
    ? ['script', '-qec', `exec ${commandText(command)}`, '/dev/null']
    : ['script', '-q', '/dev/null', ...command];
}

function prelude(plan: RunPlan): string {
  const { manifest, command, streams } = plan;
  const { assistant, limits } = manifest;
  const program = shellWord(command[0] as string);
  return [
    'set -e',
    ...Object.entries(variables(plan)).map(([name, value]) => `export ${name}=${shellWord(value)}`),
    'mkdir -p "$TMPDIR"',
    `cd ${shellWord(startingFolder(plan))}`,
    // Dory's adapters run in here, so that nothing outside ever writes where a command may have left a link.
    ...(assistant && isKnownAssistant(assistant)
      ? [`[ -e ~/.dory/bin/dory ] || dory setup ${assistant} </dev/null >/dev/null 2>&1 || true`]
      : []),
    ...(ON_LINUX && manifest.network.mode !== 'none' ? [AWAIT_RELAY] : []),
    ...ulimitLines(limits),
    `echo >&${STARTED_FD}`,
    `exec ${STARTED_FD}>&-`,
    `command -v -- ${program} >/dev/null || { echo "dory:" ${program} "is not in the sandbox. Mount the folder that holds it." >&2; exit 127; }`,
    ...(streams === 'terminal' ? [`command -v script >/dev/null && exec ${commandText(withTerminal(command))}`] : []),
    `exec -- ${commandText(command)}`,
  ].join('\n');
}

/**
 * The engine shows each path where it is on the host, to the caller's uid. A second bubblewrap inside it adds other
 * names for paths and for that uid. It confines nothing, and can show only what the engine has left in sight.
 */
function renaming({ manifest: { mounts, elevated } }: RunPlan): string[] {
  const moved = mounts.filter(({ source, target }) => source !== target);
  if (moved.length === 0 && !elevated) return [];
  return [
    ...['bwrap', '--unshare-user', ...(elevated ? ['--uid', '0', '--gid', '0', '--cap-drop', 'ALL'] : [])],
    ...readdirSync('/').flatMap((name) => ['--dev-bind-try', `/${name}`, `/${name}`]),
    ...moved.flatMap(({ source, target }) => ['--bind', source, target]),
    '--',
  ];
}

/** The shell command that the engine confines. */
export function commandInside(plan: RunPlan): string {
  return `exec ${commandText([...renaming(plan), 'bash', '--norc', '-c', prelude(plan)])}`;
}
