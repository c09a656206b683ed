#!/usr/bin/env node
// The hook runs before every prompt, so it has a small bundle of its own.
const [verb, next] = process.argv.slice(2);
require(
  verb === 'hook' && next !== '--help' && next !== '-h' ? '../dist/bundles/hook.cjs' : '../dist/bundles/dory.cjs',
);
