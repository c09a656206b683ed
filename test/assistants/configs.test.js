import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml } from 'smol-toml';
import t from 'tap';
import { JsonEditor } from '../../src/assistants/configs/json.ts';
import { emptyMemo } from '../../src/assistants/configs/rewrite.ts';
import { blockEditor } from '../../src/assistants/configs/text.ts';
import { TomlEditor } from '../../src/assistants/configs/toml.ts';
import { RULES_BLOCK } from '../../src/assistants/instructions.ts';

const SERVER = { command: '/h/bin/dory', args: ['mcp', 'serve'], env: { DORY_HOME: '/h' } };
const HANDLER = { type: 'command', command: '/h/bin/dory hook --assistant codex', timeout: 5 };
const EDITS = [
  { kind: 'entry', part: 'server', at: ['servers', 'dory'], value: SERVER },
  { kind: 'item', part: 'approvals', at: ['permissions', 'allow'], value: 'recall' },
  { kind: 'item', part: 'approvals', at: ['permissions', 'allow'], value: 'open' },
  { kind: 'hook', part: 'hooks', at: ['hooks', 'Start'], value: HANDLER, grouped: true },
];
const JSON_FILE = [new JsonEditor('x.json', 'loose'), EDITS];
const TOML_FILE = [new TomlEditor('x.toml'), [{ ...EDITS[0], at: ['mcp_servers', 'dory'] }]];
const MARKDOWN_FILE = [blockEditor('x.md'), [{ kind: 'text', part: 'rules', value: RULES_BLOCK }]];

/** Sets a text up, and gives the ways to set it up again and to undo it. */
function setUp([editor, edits], original) {
  const memo = emptyMemo();
  const put = (text, first) => edits.reduce((each, edit) => editor.put(each, edit, memo, first), text);
  const text = put(original, true);
  const undo = (edited = text) => edits.reduceRight((each, edit) => editor.take(each, edit, memo), edited);
  return { text, again: (edited = text) => put(edited, false), undo };
}

function parsed(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error(`It does not parse: ${text}`);
  return JSON.parse(JSON.stringify(value));
}

const gap = fc
  .array(fc.constantFrom(' ', '\t', '\n', '\r\n', '\n   ', '/* a, b */', '// c, }\n', ' // d\r\n'), { maxLength: 3 })
  .map((parts) => parts.join(''));

function container([open, close], members) {
  const spaced = members.map((member) => fc.option(fc.tuple(gap, member, gap), { freq: 2 }));
  return fc.tuple(fc.tuple(...spaced), fc.boolean(), gap).map(([chosen, trailing, end]) => {
    const texts = chosen.filter(Boolean).map((parts) => parts.join(''));
    return `${open}${texts.join(',')}${trailing && texts.length > 0 ? ',' : ''}${end}${close}`;
  });
}
const list = (...items) => container('[]', items.map(fc.constant));
const object = (fields) =>
  container(
    '{}',
    Object.entries(fields).map(([key, value]) => fc.tuple(gap, value).map((parts) => `"${key}":${parts.join('')}`)),
  );
const settings = fc
  .tuple(
    gap,
    object({
      servers: object({ other: list('1.50'), dory: object({ command: fc.constant('"theirs"') }) }),
      permissions: object({ allow: list('"a"', '"open"', '"\\u00e9 // ]"') }),
      hooks: object({ Start: list('{"hooks":[{"command":"x"}]}'), Stop: list() }),
      last: fc.constant('null'),
    }),
    gap,
  )
  .map((parts) => parts.join(''));

t.test('any JSON, however laid out, takes the entries, and comes back byte for byte', async (t) => {
  const holds = (original) => {
    const { text, again, undo } = setUp(JSON_FILE, original);
    const { servers, permissions, hooks } = parsed(text);
    return (
      isDeepStrictEqual([servers.dory, hooks.Start.at(-1)], [SERVER, { hooks: [HANDLER] }]) &&
      permissions.allow.includes('recall') &&
      again() === text &&
      undo() === original
    );
  };
  t.doesNotThrow(() => fc.assert(fc.property(settings, holds), { numRuns: 1500 }));
});

t.test('after a client has rewritten the whole file, the same settings come back', async (t) => {
  const holds = (original, indent) => {
    const { text, again, undo } = setUp(JSON_FILE, original);
    const rewritten = JSON.stringify({ first: 1, ...parsed(text), counter: 2 }, null, indent);
    const expected = { first: 1, ...parsed(original), counter: 2 };
    return again(rewritten) === rewritten && isDeepStrictEqual(parsed(undo(rewritten)), expected);
  };
  t.doesNotThrow(() => fc.assert(fc.property(settings, fc.constantFrom(0, 2), holds), { numRuns: 300 }));
});

t.test('a JSON file without settings comes back as it was', async (t) => {
  for (const original of ['', '\n', ' \r\n', '// nothing yet', '/* later */\n', '{}', '{ }\n', '{\n}']) {
    const { text, undo } = setUp(JSON_FILE, original);
    t.same([parsed(text).servers.dory, undo()], [SERVER, original]);
  }
});

t.test('what the person put beside and inside the entries stays', async (t) => {
  const { text, again, undo } = setUp(JSON_FILE, '{\n\t"a": 1 // one\n}\n');
  t.match(text, '"a": 1, // one\n\t"servers": {\n\t\t"dory": {');
  const edited = text
    .replace('"dory": {', '// mine\n\t\t"dory": { "timeout": 9,')
    .replace('"timeout": 5\n\t\t\t\t\t}', '"timeout": 30 }, {"command": "theirs"}')
    .replace('"serve"', '"serve", "--read-only"')
    .replace('"open"', '"open", "Bash(ls)"');
  t.equal(again(edited), edited, 'and is no drift');
  t.same(parsed(undo(edited)), {
    a: 1,
    servers: {},
    permissions: { allow: ['Bash(ls)'] },
    hooks: { Start: [{ hooks: [{ command: 'theirs' }] }] },
  });
  t.match(undo(edited), '// mine');
  t.equal(parsed(again(edited.replace('"/h/bin/dory"', '"/gone"'))).servers.dory.timeout, 9, 'a repair keeps it too');
});

t.test('removing an entry does not pull its neighbour into a comment', async (t) => {
  const { undo } = setUp(JSON_FILE, '{"servers":{}}');
  t.same(parsed(undo('{"servers":{ // mine\n"dory":{}, "other":1}}')), { servers: { other: 1 } });
});

t.test('JSON of the wrong shape or grammar is refused by its line', async (t) => {
  t.throws(() => setUp(JSON_FILE, '{\n"servers": []\n}'), /x.json, line 2: servers should hold an object/);
  t.throws(() => setUp(JSON_FILE, '{"hooks":\n\n{"Start": {}}}'), /line 3: hooks.Start should hold a list/);
  t.throws(() => setUp(JSON_FILE, '[]'), /line 1: the file should hold an object/);
  t.throws(() => setUp([new JsonEditor('x.json', 'strict'), EDITS], '{"a":1,\n}'), /line 2: this is not JSON/);
});

const TOMLS = [
  '',
  'model = "o" # no final newline',
  '# c\r\nmodel = "o"\r\n\r\n  [mcp_servers.other]\r\n  command = "x"\r\n\r\n\r\n',
  'big = 9007199254740993\nnote = """\n[mcp_servers.dory]\ncommand = "no"\n"""\nrows = [\n[1],\n]\n',
  '[mcp_servers]\nother = { command = "x" }\n',
  '[ mcp_servers . "dory" ] # by hand\ncommand = "dory"\n\n[mcp_servers.dory.env]\nA = "1"\n\n# next\n[tui]\nx = 1\n',
];

t.test('TOML takes the table, and comes back byte for byte', async (t) => {
  for (const original of TOMLS) {
    const { text, again, undo } = setUp(TOML_FILE, original);
    t.same(parseToml(text, { integersAsBigInt: true }).mcp_servers.dory, SERVER);
    t.same([again(), undo()], [text, original]);
  }
});

t.test("tables added after Dory's stay, and those below its key go with it", async (t) => {
  const { text, again, undo } = setUp(TOML_FILE, 'a = 1\n');
  const theirs = '\n# mine\n[tui]\nx = 1\n';
  const edited = `${text}${theirs}\n[mcp_servers.dory.tools.remember_this]\napproval_mode = "approve"\n`;
  t.same([again(edited), undo(edited)], [edited, `a = 1\n${theirs}`]);
});

t.test('TOML that does not parse, or that holds the servers inline, is refused by its line', async (t) => {
  t.throws(() => setUp(TOML_FILE, 'a = 1\nb = \n'), /x.toml, line 2: this is not TOML/);
  t.throws(() => setUp(TOML_FILE, 'a = 1\nmcp_servers = { x = { command = "y" } }\n'), /line 2: .* inline/);
  t.throws(() => setUp(TOML_FILE, '[mcp_servers]\ndory = { command = "y" }\n'), /line 2: .* inline/);
});

t.test('any Markdown takes the block, and comes back byte for byte', async (t) => {
  const markdown = fc
    .array(fc.constantFrom('a', ' ', '\n', '\r\n', 'see <!-- dory:end --> '))
    .map((all) => all.join(''));
  const holds = (original) => {
    const { text, again, undo } = setUp(MARKDOWN_FILE, original);
    return text.includes('dory_recall') && again() === text && undo() === original;
  };
  t.doesNotThrow(() => fc.assert(fc.property(markdown, holds), { numRuns: 1000 }));
  const { text, undo } = setUp(MARKDOWN_FILE, '# Mine\n');
  t.equal(undo(`Top\n${text}\nBelow\n`), 'Top\n# Mine\n\nBelow\n');
  t.throws(() => undo(text.replace('<!-- dory:end -->', 'Mine')), /x.md, line 3: <!-- dory:start --> has lost/);
});
