import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { finding } from '../client/findings/finding.ts';
import type { Finding } from '../contract/answers/setup.ts';
import { CLI } from '../contract/assistants.ts';
import { CAPSULE_TAG } from '../contract/capsule-text.ts';
import { anyoneRuns, asDoryError, type ErrorBody, systemCode } from '../contract/errors.ts';
import { isRecord } from '../contract/records.ts';
import { DOCTOR_CLIENT } from '../contract/wire.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { commandOf } from '../platform/programs.ts';
import { folderVariablesIn, type Server, type Site } from './adapter.ts';
import type { Config } from './configs/config.ts';
import { settingAt } from './configs/rewrite.ts';
import { configsOf, installations, type Machine, siteOfReceipt } from './installations.ts';
import { differs, launcherRewrite, plan } from './plan.ts';
import type { Receipt } from './receipts.ts';
import { outstanding } from './setup.ts';

const QUESTION = 'dory doctor synthetic recall';

type PipeResult = { startMs: number; recallMs: number } | { failure: string; error?: ErrorBody };

interface Message {
  id?: number;
  result?: { isError?: boolean; content?: { text?: string }[] };
}

function parsed<Value>(text: string): Value | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Starts the server as a desktop application would, with next to no environment. What it recalls is dropped. */
function recallThrough({ command, args, env }: Server, home: string, seconds: number): Promise<PipeResult> {
  const began = performance.now();
  const child = spawn(command, args, {
    cwd: '/',
    env: { HOME: home, PATH: '/usr/bin:/bin', ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const send = (message: object): boolean => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let asked = began;
  let timer: NodeJS.Timeout;

  return new Promise<PipeResult>((resolve) => {
    timer = setTimeout(resolve, seconds * 1000, { failure: `gave no answer in ${seconds} s` });
    child.stdin.on('error', () => {});
    child.on('error', (error) => resolve({ failure: `could not be started (${systemCode(error)})` }));
    child.on('close', (code, signal) => resolve({ failure: `ended without an answer (${signal ?? `exit ${code}`})` }));
    createInterface(child.stdout).on('line', (line) => {
      const { id, result } = parsed<Message>(line) ?? {};
      if (id === 1) {
        asked = performance.now();
        send({ method: 'notifications/initialized' });
        send({ id: 2, method: 'tools/call', params: { name: 'dory_recall', arguments: { question: QUESTION } } });
      }
      if (id !== 2) return;
      const text = String(result?.content?.[0]?.text);
      const error = parsed<{ error?: ErrorBody }>(text)?.error;
      if (error?.contract) resolve({ failure: `started, and its recall failed with ${error.code}`, error });
      else if (!text.startsWith(`<${CAPSULE_TAG} `)) resolve({ failure: "did not answer as Dory's does" });
      else resolve({ startMs: Math.round(asked - began), recallMs: Math.round(performance.now() - asked) });
    });
    const clientInfo = { name: DOCTOR_CLIENT, version: VERSION };
    send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  }).finally(() => {
    clearTimeout(timer);
    child.stdin.destroy();
    child.stdout.destroy();
    child.kill('SIGKILL');
  });
}

const REPAIR = anyoneRuns('install', 'setup', '--repair', '--yes');

type Recaller = (server: Server, home: string) => Promise<Finding[]>;

/** The server as the assistant's settings name it now, which need not be as setup wrote it. */
function registered(configs: Config[]): (Server & { off: boolean }) | null {
  const [entry] = configs.flatMap((config) =>
    config.edits.flatMap((edit) => (edit.kind === 'entry' ? [settingAt(config, edit.at)] : [])),
  );
  if (!isRecord(entry) || !entry.command) return null;
  const [command = '', ...args] = [entry.command, entry.args ?? []].flat().map(String);
  const env = entry.env ?? entry.environment;
  const off = entry.enabled === false || entry.disabled === true;
  return { command, args, env: isRecord(env) ? (env as Server['env']) : {}, off };
}

/**
 * Tries a recall through the server. Given an `obstacle` in the daemon none can succeed, so it waits less and reports
 * the obstacle's remedy.
 */
async function recallFinding(server: Server, home: string, obstacle: Finding | undefined): Promise<Finding> {
  const result = await recallThrough(server, home, obstacle ? 3 : 15);
  if ('failure' in result) {
    // With the daemon up, a server that cannot reach it is looking in another home.
    const own = result.error?.code === 'DAEMON_UNREACHABLE' ? [] : (result.error?.remediation ?? []);
    const remedies = obstacle?.remediation ?? (own.length > 0 ? own : [REPAIR]);
    const found = finding('recall', 'broken', `The MCP server ${result.failure}.`, ...remedies);
    return { ...found, code: result.error?.code ?? null };
  }
  const detail = `The MCP server started in ${result.startMs} ms and recalled in ${result.recallMs} ms.`;
  return { ...finding('recall', 'ok', detail), elapsed_ms: result.recallMs };
}

function launcherFinding(paths: Paths): Finding {
  const launcher = launcherRewrite(paths);
  if (launcher.before === null) return finding('launcher', 'broken', `${launcher.path} cannot be run.`, REPAIR);
  return differs(launcher)
    ? finding('launcher', 'warning', `${launcher.path} was written for another Node or Dory than this one.`, REPAIR)
    : finding('launcher', 'ok', `${launcher.path} starts this Node and this Dory.`);
}

function driftFindings(receipt: Receipt, site: Site, configs: Config[], receipts: Receipt[]): Finding[] {
  const drifted = plan(receipt, configs, receipts).rewrites.filter(differs);
  if (drifted.length === 0) return [finding('config', 'ok', `${site.folder} is as setup left it.`)];
  const state = drifted.some(({ parts }) => parts.includes('server') || parts.includes('hooks')) ? 'broken' : 'warning';
  const files = drifted.map(({ path, parts }) => `${path} (${parts.join(', ')})`);
  return [finding('config', state, `Not what this Dory would write: ${files.join(', ')}.`, REPAIR)];
}

async function assistantFindings(
  receipt: Receipt,
  receipts: Receipt[],
  paths: Paths,
  tryRecall: Recaller,
): Promise<Finding[]> {
  const site = siteOfReceipt(receipt, paths);
  const configs = configsOf(site);
  const server = registered(configs);
  const owed = outstanding(site).map(({ why, argv }) =>
    finding('owed', 'warning', why, { argv, effect: 'install', requires_human: true }),
  );
  const off = 'The dory server is switched off in its settings. Switch it on there, or take Dory out.';
  const recall = server ? await tryRecall(server, site.places.HOME) : [];
  return [
    ...driftFindings(receipt, site, configs, receipts),
    ...(server?.off
      ? [finding('config', 'warning', off, anyoneRuns('install', 'setup', site.name, '--uninstall'))]
      : []),
    ...owed,
    ...recall,
  ];
}

function unreadable(error: unknown): Finding[] {
  const { message, hint } = asDoryError(error).body;
  const detail = [message.replace(' Nothing was changed.', ''), hint].filter(Boolean).join(' ');
  return [finding('config', 'broken', detail, { ...REPAIR, requires_human: true })];
}

/** Checks each assistant that Dory is set up in. With `recalls`, its server is started and asked one question. */
export async function assistantsFindings(
  { paths, env }: Machine,
  recalls: boolean,
  obstacle?: Finding,
): Promise<Finding[]> {
  const tryRecall: Recaller = async (server, home) => (recalls ? [await recallFinding(server, home, obstacle)] : []);
  const findings: Finding[] = [];
  try {
    const receipts = installations({ paths, env });
    if (receipts.length === 0) {
      const [command, args] = commandOf('dory');
      const own = { command, args: [...args, 'mcp', 'serve'], env: { DORY_HOME: paths.home } };
      const none = finding(
        'config',
        'warning',
        'Dory is set up in no assistant.',
        anyoneRuns('read', 'setup', '--catalogue'),
      );
      return [
        none,
        ...(await tryRecall(own, folderVariablesIn(env).HOME)).map((each) => ({ ...each, assistant: CLI })),
      ];
    }
    findings.push(launcherFinding(paths));
    // The assistants are checked one at a time, so that they do not slow each other's timed recall.
    for (const receipt of receipts) {
      const found = await assistantFindings(receipt, receipts, paths, tryRecall).catch(unreadable);
      findings.push(...found.map((each) => ({ ...each, assistant: receipt.name })));
    }
    return findings;
  } catch (error) {
    return [...findings, ...unreadable(error)];
  }
}
