import { runCommandLine } from './run.ts';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => {});
// Without a listener this signal opens Node's debugger, which would show a passphrase or a shell's login to any program.
process.on('SIGUSR1', () => {});

void runCommandLine(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
