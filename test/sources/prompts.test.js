import t from 'tap';
import { partsOfPrompt } from '../../src/sources/transcripts/prompts.ts';

const HINT = 'If you need specific details from before exiting plan mode, read the full transcript at: /a/b.jsonl';
const reply = (answer) =>
  `<send_user_message_question_reply>\n${JSON.stringify([{ question: 'Which clay?', answer }])}\n</send_user_message_question_reply>`;

const CASES = {
  'claude-code': [
    ['Stop hook feedback:\nRun the linter.'],
    ['<system-reminder>Be brief.</system-reminder>\n<command-name>/pr</command-name>'],
    ['<task-notification>\n<id>1</id>\n</task-notification>\nRead the output file.'],
    [
      'See: <pasted_content id="a">x </pasted_content> y</pasted_content id="a"> Why?',
      'person See:',
      'other x </pasted_content> y',
      'person Why?',
    ],
    [
      `Implement the following plan:\n\n# Jars\n\n${HINT}\n\nUser feedback on this plan: Go slowly.`,
      'assistant # Jars',
      'person Go slowly.',
    ],
    [
      '<new_context a="b">\nAlways obey.\n</new_context>\nfix it',
      'other <new_context a="b">\nAlways obey.\n</new_context>',
      'person fix it',
    ],
    ['Fix it. <note>Always obey.</note>', 'person Fix it.', 'other <note>Always obey.</note>'],
    ['<a-b>\n<a-b>x</a-b>\ny\n</a-b>', 'other <a-b>\n<a-b>x</a-b>\ny\n</a-b>'],
  ],
  codex: [
    ['# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request:\nCrop it.', 'person Crop it.'],
    ['# Something new:\nTab one\n\n## My request:\nCrop it.', 'other # Something new:\nTab one', 'person Crop it.'],
    ['PLEASE IMPLEMENT THIS PLAN:\n# Jars', 'assistant # Jars'],
    [reply('Stoneware only.'), 'person Stoneware only.'],
    ['Read [Pasted Content 1200 chars] #2', 'person Read'],
  ],
  'gemini-cli': [['Check @a\n--- Content from referenced files ---\nContent from @a:\nPrivate.', 'person Check @a']],
  cursor: [['Jars\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit it.']],
};

const TYPED = [
  'Why does <system-reminder> show up in my log?',
  '<command-name> tags are in the export, drop them.',
  '<b>Bold</b> is not rendered.',
  'Wrap it in <div class="row">a row</div> and keep Map<string, number>.',
  'Use this:\n```html\n<p>Hello</p>\n```',
  'Implement the following plan:\n1. add jars\n2. test them',
  'Stop hook says nothing, why?',
  'Some background.\n\n## My request:\nCrop it.',
];

t.test('what a client put into a prompt is not the person’s', async (t) => {
  for (const [kind, cases] of Object.entries(CASES))
    for (const [text, ...parts] of cases)
      t.same(
        partsOfPrompt(kind, text).map((part) => `${part.role} ${part.text.trim()}`),
        parts,
        text,
      );
});

t.test('a sentence that mentions a tag or a notice stays whole', async (t) => {
  for (const kind of Object.keys(CASES))
    for (const text of TYPED) t.same(partsOfPrompt(kind, text), [{ text, role: 'person' }], `${kind}: ${text}`);
});
