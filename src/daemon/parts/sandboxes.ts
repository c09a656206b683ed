import { ControlAllowances } from '../../confinement/control-allowances.ts';
import { Sandboxes } from '../../confinement/sandboxes.ts';
import type { Base, Services, Vouch } from '../services.ts';

export interface SandboxesPart {
  sandboxes: Sandboxes;
  controlAllowances: ControlAllowances;
}

export function openSandboxes(base: Base, vouch: Vouch): SandboxesPart {
  return { sandboxes: new Sandboxes(base, vouch), controlAllowances: new ControlAllowances(base) };
}

export function startSandboxes({ sandboxes }: Services): void {
  sandboxes.start();
}

export function stopSandboxes({ sandboxes }: Services): Promise<void> {
  return sandboxes.stop();
}
