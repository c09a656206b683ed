#!/usr/bin/env node
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

// The hook runs before every prompt, so it has a small bundle of its own. doryd.cjs comes here to load its bundle too.
const [verb, next] = process.argv.slice(2);
const folder = `${__dirname}/../dist/bundles`;
const isHook = verb === 'hook' && next !== '--help' && next !== '-h';
const bundle = `${folder}/${require.main !== module ? 'doryd' : isHook ? 'hook' : 'dory'}`;

// Compiled ahead of time by scripts/bundle.js. Another version of Node ignores that and compiles the source.
new Script(
  `(function (require, __dirname, __filename, module, exports) {${readFileSync(`${bundle}.cjs`, 'utf8')}\n})`,
  {
    filename: `${bundle}.cjs`,
    cachedData: readFileSync(`${bundle}.cache`),
  },
).runInThisContext()(require, folder);
