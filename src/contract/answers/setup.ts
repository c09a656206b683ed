import { z } from 'zod';
import { CHECKS } from '../checks.ts';
import { ERROR_SCHEMA } from './error.ts';
import { count, versioned, words } from './fields.ts';

const part = words(['server', 'approvals', 'hooks', 'rules', 'skill', 'commands', 'launcher']);
export type SetupPart = z.infer<typeof part>;

const owed = z.object({ step: z.string(), why: z.string(), argv: z.array(z.string()), url: z.string().nullable() });
export type ManualStep = z.infer<typeof owed>;

const file = z.object({
  path: z.string(),
  change: words(['create', 'edit', 'delete', 'none']),
  parts: z.array(part).describe('What changes in it; when nothing does, what Dory keeps in it'),
  backup: z.string().nullable(),
});
export type FileReport = z.infer<typeof file>;

const client = z.object({
  name: z.string(),
  title: z.string(),
  support: words(['first_class', 'catalogue', 'projection', 'unsupported']),
  setup: z.array(z.string()).nullable().describe('The command that puts Dory into it'),
  parts: z.array(part),
  verified: words(['run', 'docs']).nullable().describe('run: the real client took a turn. docs: it was never started'),
  detail: z.string().describe('How it was verified, or why it is not supported'),
  detected: z.boolean(),
  installed: z.boolean(),
});
export type CatalogueRow = z.infer<typeof client>;

const finding = z.object({
  check: words(CHECKS),
  assistant: z.string().nullable(),
  state: words(['ok', 'warning', 'broken']),
  code: z.string().nullable().describe('The error code of a fault that has one'),
  detail: z.string(),
  elapsed_ms: count.nullable().describe('For a recall: from the tool call to its result'),
  remediation: ERROR_SCHEMA.shape.error.shape.remediation,
});
export type Finding = z.infer<typeof finding>;

export const SETUP_ANSWERS = {
  'dory-cli-setup/1': z.object({
    action: words(['install', 'uninstall', 'preview', 'repair', 'catalogue']),
    assistants: z.array(z.string()),
    changed: z.boolean().describe('Whether anything was written; a preview writes nothing'),
    files: z.array(file),
    owed: z.array(owed).describe('Steps that only the person can take'),
    notes: z.array(z.string()),
    catalogue: z.array(client).optional(),
  }),
  'dory-cli-rules-block/1': z.object({
    assistant: z.string(),
    where: z.string(),
    file: z.string().nullable().describe('Where setup places it; null when it must be pasted'),
    block: z.string(),
    lines: z.array(z.string()).describe('The block, line by line'),
  }),
  'dory-cli-doctor/1': z.object({
    ...versioned('dev.dory.doctor'),
    ok: z.boolean().describe('Nothing is broken'),
    findings: z.array(finding),
  }),
};
