import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { bundlePath, isRelease, packageRoot } from '../platform/package-files.ts';
import { commandInside } from './inside.ts';
import { withClosedMasks } from './masks.ts';
import { isPublic } from './network.ts';
import { ON_LINUX } from './places.ts';
import { ENGINE, type RunPlan, unavailable } from './plan.ts';
import { filesystemPolicy, networkPolicy } from './policy.ts';

/** Finds a file in the engine's package, which the engine cannot do itself once it is bundled. */
function vendored(...names: string[]): string {
  const engine = isRelease
    ? packageRoot
    : dirname(createRequire(bundlePath('sandbox')).resolve(`${ENGINE}/package.json`));
  const path = join(engine, 'vendor', ...names);
  if (existsSync(path)) return path;
  throw new Error(`it has no ${names.join('/')}`);
}

async function wrap(plan: RunPlan): Promise<string> {
  const seccomp = ON_LINUX ? vendored('seccomp', process.arch, 'apply-seccomp') : undefined;
  const config: SandboxRuntimeConfig = {
    network: networkPolicy(plan),
    filesystem: filesystemPolicy(plan, []),
    allowPty: plan.streams === 'terminal',
    seccomp: { applyPath: seccomp },
    javaAgentJarPath: vendored('java-proxy-agent', 'srt-proxy-agent.jar'),
  };
  SandboxManager.updateConfig(config);
  const { errors } = SandboxManager.checkDependencies();
  if (errors.length > 0) throw new Error(errors.join(', '));
  // Without this there is no proxy, and so no way out at all.
  if (plan.manifest.network.mode !== 'none')
    await SandboxManager.initialize(config, async ({ host }) => isPublic(host));
  const own = [seccomp, SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
  const filesystem = filesystemPolicy(
    plan,
    own.filter((path) => path !== undefined),
  );
  const command = await SandboxManager.wrapWithSandbox(commandInside(plan), 'bash', { filesystem }, undefined, {
    commandId: plan.manifest.sandbox_id,
  });
  return ON_LINUX ? withClosedMasks(command, plan) : command;
}

/** The shell command that runs the plan confined. The engine keeps its state in the module: one plan a process. */
export function confined(plan: RunPlan): Promise<string> {
  return wrap(plan).catch((error: Error) => Promise.reject(unavailable(error.message)));
}

export async function stopEngine(): Promise<void> {
  await SandboxManager.reset();
}
