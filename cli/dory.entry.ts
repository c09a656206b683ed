import { runCommandLine } from './run.ts';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => {});

void runCommandLine(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
