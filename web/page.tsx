import { type JSX, render } from 'preact';
import { ignoreSecondClicks, keepFocusNearby } from './input.ts';
import { logIn, login } from './login.ts';
import { Shell } from './shell.tsx';

function Locked(): JSX.Element {
  return (
    <main class="locked">
      <h1>This page is locked</h1>
      <p>
        A link works once, and its login is short. For a new one, run <code>dory app</code>
      </p>
    </main>
  );
}

// Replacing the whole page takes every memory off the screen.
login.addEventListener('ended', () => render(<Locked />, document.body));

ignoreSecondClicks();
keepFocusNearby();

async function open(): Promise<void> {
  render((await logIn()) ? <Shell /> : <Locked />, document.body);
}

// A new link pasted into this tab changes only the fragment.
addEventListener('hashchange', open);
void open();
