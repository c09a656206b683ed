import type { ManualStep } from '../contract/answers/setup.ts';
import { ASSISTANT_TRAITS } from '../contract/assistants.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Paths } from '../platform/paths.ts';
import { folderVariablesIn, type SupportedSite } from './adapter.ts';
import { ADAPTERS, detectAssistants, siteOf, supported } from './catalogue.ts';
import { readText } from './configs/files.ts';
import { commentLine } from './configs/json.ts';
import type { Rewrite } from './configs/rewrite.ts';
import { configsOf, installations, type Machine, siteOfReceipt } from './installations.ts';
import { RULES_BLOCK } from './instructions.ts';
import { apply, differs, installLauncher, launcherRewrite, plan, reportOf, type SetupPlan } from './plan.ts';
import { readReceipts } from './receipts.ts';

type SetupAnswer = Answer<'setup'>;

function rulesFile(site: SupportedSite): string | null {
  return configsOf(site).find(({ format }) => format === 'block')?.path ?? null;
}

/** The person's steps that the files show to be outstanding, once `rewrites` are made. */
export function outstanding(site: SupportedSite, rewrites: Rewrite[] = []): ManualStep[] {
  const newHooks = rewrites.some((each) => differs(each) && each.parts.includes('hooks'));
  const { title } = ASSISTANT_TRAITS[site.name];
  const { owed } = ADAPTERS[site.name];
  const comments = configsOf(site).flatMap((config) => {
    const line = config.format === 'json' && config.dialect === 'strict' && commentLine(readText(config.path) ?? '');
    const why = `${config.path} has a comment on line ${line}. ${title} expects plain JSON there: remove the comments.`;
    return line ? [{ step: 'remove_comments', why, argv: ['dory', 'doctor'], url: null }] : [];
  });
  return [...comments, ...(owed?.(site, newHooks) ?? [])];
}

function pasting(site: SupportedSite): ManualStep[] {
  if (rulesFile(site)) return [];
  const why = `Paste Dory's rules into ${ADAPTERS[site.name].pasteRules}. This command prints them.`;
  return [{ step: 'paste_rules', why, argv: ['dory', 'rules', site.name], url: null }];
}

function restarts(plans: SetupPlan[]): string[] {
  const changed = plans.filter(({ rewrites }) => rewrites.some(differs));
  return [...new Set(changed.map(({ receipt }) => ADAPTERS[receipt.name].restart))];
}

function carryOut(action: SetupAnswer['action'], plans: SetupPlan[], paths: Paths): SetupAnswer {
  const launcher = action === 'uninstall' || plans.length === 0 ? [] : [launcherRewrite(paths)];
  const rewrites = plans.flatMap((each) => each.rewrites);
  const applying = action !== 'preview';
  if (applying) for (const each of launcher.filter(differs)) installLauncher(each, paths);
  const files = applying ? apply(plans, paths) : rewrites.map((each) => reportOf(each));
  const displaced = rewrites
    .filter(({ displaces }) => displaces)
    .map(({ path }) => `${path} had something named dory already. Uninstalling puts it back.`);
  return {
    action,
    assistants: [...new Set(plans.map(({ receipt }) => receipt.name))],
    changed: applying && [...rewrites, ...launcher].some(differs),
    files: [...files, ...launcher.map((each) => reportOf(each))],
    owed: [],
    notes: applying ? [...displaced, ...restarts(plans)] : [],
  };
}

export function install(assistant: string, { paths, env }: Machine): SetupAnswer {
  const site = siteOf(supported(assistant), folderVariablesIn(env), paths);
  const { name, folder, places } = site;
  const [receipts, detected] = [readReceipts(paths), detectAssistants(env).includes(name)];
  const last = receipts.find((receipt) => receipt.name === name && receipt.folder === folder);
  const receipt = { configs: [], folders: [], ...last, name, folder, places };
  const planned = plan(receipt, configsOf(site), receipts);
  const report = carryOut('install', [planned], paths);
  const { title } = ASSISTANT_TRAITS[name];
  const { note } = ADAPTERS[name];
  const absent = `${title} was not found on this machine. It will find Dory in its settings once it is installed.`;
  return {
    ...report,
    owed: [...outstanding(site, planned.rewrites), ...pasting(site)],
    notes: [...(detected ? report.notes : [absent]), ...(note ? [note] : [])],
  };
}

export function uninstall(assistant: string, { paths, env }: Machine): SetupAnswer {
  const name = supported(assistant);
  const receipts = installations({ paths, env });
  const others = receipts.filter((receipt) => receipt.name !== name);
  const leaving = receipts.filter((receipt) => receipt.name === name);
  const plans = leaving.map((receipt) => plan(receipt, [], others));
  const report = carryOut('uninstall', plans, paths);
  const pasted = leaving.some((receipt) => !rulesFile(siteOfReceipt(receipt, paths)));
  const reminder = `If you pasted Dory's rules into ${ADAPTERS[name].pasteRules}, remove them there.`;
  const shifted = report.files.some(({ change, parts }) => change === 'edit' && parts.includes('hooks'));
  const notes = [pasted && reminder, shifted && ADAPTERS[name].afterHooksLeave].filter(
    (note) => typeof note === 'string',
  );
  return { ...report, assistants: [name], notes: [...report.notes, ...notes] };
}

/** Repairs the setup of one assistant, or of all that were set up. Without `applying` it is a preview. */
export function repair(assistant: string | undefined, applying: boolean, { paths, env }: Machine): SetupAnswer {
  const name = assistant && supported(assistant);
  const receipts = installations({ paths, env });
  const chosen = receipts.filter((receipt) => !name || receipt.name === name);
  if (name && chosen.length === 0) {
    throw new DoryError('OPERATION_REFUSED', `Dory is not set up in ${name}, so there is nothing to repair.`, {
      remediation: [anyoneRuns('install', 'setup', name)],
    });
  }
  const plans = chosen.map((receipt) => plan(receipt, configsOf(siteOfReceipt(receipt, paths)), receipts));
  const report = carryOut(applying ? 'repair' : 'preview', plans, paths);
  return {
    ...report,
    files: report.files.filter(({ change }) => change !== 'none'),
    owed: applying
      ? plans.flatMap(({ receipt, rewrites }) => outstanding(siteOfReceipt(receipt, paths), rewrites))
      : [],
  };
}

export function rules(assistant: string, { paths, env }: Machine): Answer<'rules'> {
  const site = siteOf(supported(assistant), folderVariablesIn(env), paths);
  const file = rulesFile(site);
  const where = file
    ? `\`dory setup ${site.name}\` keeps this in ${file}, so there is nothing to paste.`
    : `Paste this into ${ADAPTERS[site.name].pasteRules}.`;
  return { assistant: site.name, where, file, block: RULES_BLOCK, lines: RULES_BLOCK.split('\n') };
}
