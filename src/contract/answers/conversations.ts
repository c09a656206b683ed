import { z } from 'zod';
import { line, reach, said, time, withholdings } from './fields.ts';

const quotation = z.object({ atom_id: z.string(), text: said, said_at: time.nullable() });

const conversation = z.object({
  id: said.nullable().describe('As in `origin.conversation`. Null if the person erased it'),
  atom_id: z.string().describe('One of its atoms, which names it even where two imports use one id'),
  title: said.nullable(),
  project: said.nullable(),
  branches: z.array(said),
  assistant: z.string().nullable(),
  source: z.string(),
  source_kind: z.string(),
  started_at: time.nullable(),
  ended_at: time.nullable(),
  asked: quotation.nullable().describe('The first typed line that says something'),
  ended: quotation.nullable().describe('The opening of the last reply'),
  withheld: withholdings.optional().describe('With --reveal: how much of it is kept from whom'),
});
export type ConversationRow = z.infer<typeof conversation>;

export const shownConversation = z.object({
  conversation,
  files: z.array(said).describe('Those that it edited, each as seen from the folder of the edit'),
  whole: z.boolean().optional().describe('Whether the budget held all of the outline'),
  further: z
    .object({
      earlier: z.string().nullable().describe('The handle from which to read back, if there is more'),
      later: z.string().nullable().describe('The handle from which to read on, if there is more'),
      outcome: z.string().nullable().describe('The handle of the reply that ended the request, if that lies beyond'),
    })
    .optional(),
});

export const CONVERSATION_ANSWERS = {
  'dory-cli-conversations/1': z.object({
    disclosure_ref: z.string(),
    conversations: z.array(conversation),
    scope: z.enum(['here', 'project', 'all']).describe("The working folder's project, that of --project, or all"),
    next_cursor: z.string().nullable(),
    reach,
  }),
  'dory-cli-conversation/1': z.object({
    disclosure_ref: z.string(),
    ...shownConversation.shape,
    lines: z.array(line),
    reach,
  }),
  'dory-cli-resume/1': z.object({
    disclosure_ref: z.string(),
    id: said,
    assistant: z.string(),
    argv: z.array(said),
    command: said.describe('Quoted for a POSIX shell'),
    folder: said.nullable().describe('Where to run it. Null if that is unknown or may not be named'),
    shell_line: said.describe('The command, after a `cd` to the folder'),
    reach,
  }),
};
